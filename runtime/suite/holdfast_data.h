/* Inputs for the tests beside this file. It is C89, and yours to change. */
#ifndef HOLDFAST_DATA_H
#define HOLDFAST_DATA_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The functions have external linkage so that a program which does not use one gets no warning. */
extern long test_callback_calls;
extern char test_callback_log[1024];
void test_log_call(void);
void test_log_number(long number);
void test_log_text(const void *text, size_t most);
void test_fill_repeating(void *buffer, size_t size, const char *pattern);
void test_fill_noise(void *buffer, size_t size, unsigned symbols);
void test_write_file(const char *path, const void *contents, size_t size);

#ifndef HOLDFAST_DECLARATIONS_ONLY

/* Callbacks count their calls, and log their arguments as "(1 text)(2 more)" for as long as there is room. */
long test_callback_calls;
char test_callback_log[1024];

void test_log_call(void) {
    test_callback_calls++;
    if (strlen(test_callback_log) + 3 <= sizeof test_callback_log) strcat(test_callback_log, "()");
}

void test_log_text(const void *text, size_t most) {
    size_t end = strlen(test_callback_log), at;
    if (text == NULL || end < 2 || end + 40 > sizeof test_callback_log) return;
    if (test_callback_log[--end - 1] != '(') test_callback_log[end++] = ' ';
    for (at = 0; at < most && at < 32 && ((const char *)text)[at] != '\0'; at++) test_callback_log[end++] = ((const char *)text)[at];
    strcpy(test_callback_log + end, ")");
}

void test_log_number(long number) {
    char digits[24];
    sprintf(digits, "%ld", number);
    test_log_text(digits, sizeof digits);
}

void test_fill_repeating(void *buffer, size_t size, const char *pattern) {
    size_t length = strlen(pattern);
    size_t at;
    for (at = 0; at < size; at++) ((char *)buffer)[at] = pattern[at % length];
}

/* The same bytes on every run, drawn from `symbols` values from 'a' up. With 256 they do not compress. */
void test_fill_noise(void *buffer, size_t size, unsigned symbols) {
    unsigned long state = symbols;
    size_t at;
    for (at = 0; at < size; at++) {
        state = (state * 1664525UL + 1013904223UL) & 0xffffffffUL;
        ((unsigned char *)buffer)[at] = (unsigned char)(97UL + (((state >> 16) * symbols) >> 16));
    }
}

void test_write_file(const char *path, const void *contents, size_t size) {
    FILE *file = fopen(path, "wb");
    if (file == NULL) return;
    if (fwrite(contents, 1, size, file) != size) perror(path);
    fclose(file);
}

#endif
#endif
