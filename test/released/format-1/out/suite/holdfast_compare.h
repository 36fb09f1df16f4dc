/* Comparisons for the tests beside this file. It is C89, and yours to change. */
#ifndef HOLDFAST_COMPARE_H
#define HOLDFAST_COMPARE_H

#include <stdlib.h>
#include <string.h>

int test_same_number(double a, double b);
int test_is_near(double a, double b);
int test_same_text(const void *a, const void *b);
int test_same_bytes(const void *a, const void *b, size_t size);
int test_contains(const void *text, const void *part);
int test_terminated(const void *buffer, size_t size);
long test_digest(const void *bytes, size_t size);
const char *test_keep_text(const char *text);

#ifndef HOLDFAST_DECLARATIONS_ONLY

/* Equal, or both not a number. */
int test_same_number(double a, double b) {
    return (a <= b && a >= b) || (!(a <= 0 || a > 0) && !(b <= 0 || b > 0));
}

/* Equal to about five significant digits, or within a billionth. */
int test_is_near(double a, double b) {
    double tolerance = ((a < 0 ? -a : a) + (b < 0 ? -b : b)) * 5e-6 + 1e-9;
    return test_same_number(a, b) || (tolerance < 1e308 && a - b <= tolerance && b - a <= tolerance);
}

int test_same_text(const void *a, const void *b) {
    return a == NULL || b == NULL ? a == b : strcmp((const char *)a, (const char *)b) == 0;
}

int test_same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || (a != NULL && b != NULL && memcmp(a, b, size) == 0);
}

int test_contains(const void *text, const void *part) {
    return text != NULL && part != NULL && strstr((const char *)text, (const char *)part) != NULL;
}

int test_terminated(const void *buffer, size_t size) {
    return memchr(buffer, 0, size) != NULL;
}

long test_digest(const void *bytes, size_t size) {
    unsigned long digest = 0;
    size_t at;
    for (at = 0; at < size; at++) digest = digest * 31 + ((const unsigned char *)bytes)[at];
    return (long)(digest & 0x7fffffffUL);
}

/* A copy of a string that a later call may change or free. The last 64 copies are kept. */
const char *test_keep_text(const char *text) {
    static char *copies[64];
    static size_t count;
    char **copy = &copies[count++ % 64];
    free(*copy);
    *copy = text == NULL ? NULL : (char *)malloc(strlen(text) + 1);
    return *copy == NULL ? NULL : strcpy(*copy, text);
}

#endif
#endif
