#include "money.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_digit(char letter) {
    return isdigit((unsigned char)letter);
}

static bool narrow(long long wide, int *cents) {
    if (wide < INT_MIN || wide > INT_MAX) return false;
    *cents = (int)wide;
    return true;
}

int money_format(int cents, char *buffer, size_t size) {
    int length = snprintf(buffer, size, "%d.%02d", cents / 100, abs(cents % 100));
    return (size_t)length < size ? length : -1;
}

bool money_parse(const char *text, int *cents) {
    bool is_negative = *text == '-';
    if (is_negative) text++;
    if (!is_digit(*text)) return false;

    long long whole = 0;
    for (; is_digit(*text); text++) {
        whole = 10 * whole + (*text - '0');
        if (whole > INT_MAX) return false;
    }
    if (text[0] != '.' || !is_digit(text[1]) || !is_digit(text[2]) || text[3] != '\0') return false;

    long long amount = 100 * whole + 10 * (text[1] - '0') + (text[2] - '0');
    return narrow(is_negative ? -amount : amount, cents);
}

bool money_add(int first, int second, int *sum) {
    return narrow((long long)first + second, sum);
}

int money_share(int cents, int people, int person) {
    if (person < 0 || person >= people) return 0;
    int odd_cent = cents < 0 ? -1 : 1;
    return cents / people + (person < abs(cents % people) ? odd_cent : 0);
}
