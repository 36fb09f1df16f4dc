/* Arithmetic in several shapes. With FAULTY defined, some functions are wrong on rare inputs. */
#ifndef RECKON_H
#define RECKON_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A fraction in lowest terms. Its `under` is 0 after an overflow or a division by zero. */
typedef struct { int32_t over, under; } share;
typedef struct { int year, month, day; } day;
typedef enum { TO_FLOOR, TO_HALF_EVEN } tie_rule;
typedef struct tally tally;

/* Makes the fraction over / under. */
share share_of(int32_t over, int32_t under);
/* Adds two fractions. */
share share_add(share a, share b);
/* Multiplies two fractions. */
share share_mul(share a, share b);
/* Rounds to a whole number. */
int32_t share_round(share a, tie_rule rule);

/* Multiplies two numbers with 16 binary places. It rounds toward negative infinity, and saturates. */
int32_t fixed_mul(int32_t a, int32_t b);
/* An approximation of the square root. */
uint32_t rough_sqrt(uint32_t n);
/* Divides and rounds up. Both numbers must be positive. */
int ceil_div(int a, int b);

/* Parses digits and one of the units s, m and h. Returns 0, or -1 if the text is malformed or too large. */
int parse_seconds(const char *text, uint32_t *seconds);

/* Gives the date so many days later. Returns false if either date is invalid. */
bool day_add(day from, int days, day *out);

/* Reads YYYY-MM-DD or YYYY-DDD as days since 1970. Gives INT32_MIN if there is no such day. */
int32_t day_read(const char *text);

tally *tally_new(void);
void tally_free(tally *t);
/* Records a number. */
void tally_note(tally *t, int value);
/* Gives the largest number recorded. */
int tally_max(const tally *t);
#endif
