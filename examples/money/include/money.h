/* Amounts of money as whole cents, to try Holdfast on. It has one bug on purpose: see README.md. */
#ifndef MONEY_H
#define MONEY_H

#include <stdbool.h>
#include <stddef.h>

/* Writes an amount as text, such as "12.50" or "-3.07". Returns its length, or -1 if it does not fit. */
int money_format(int cents, char *buffer, size_t size);

/* Reads an amount as money_format writes it. Returns true on success, and false for any other text. */
bool money_parse(const char *text, int *cents);

/* Adds two amounts. Returns true on success, and false if the sum is too large for an int. */
bool money_add(int first, int second, int *sum);

/* Returns one person's share of a bill, or 0 if there is no such person. Those who come first pay the odd cents. */
int money_share(int cents, int people, int person);

#endif
