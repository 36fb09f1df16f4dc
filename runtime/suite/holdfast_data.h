/* Inputs for the tests beside this file. It is C89, and yours to change. */
#ifndef HOLDFAST_DATA_H
#define HOLDFAST_DATA_H

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without POSIX, tests run in the current folder, and those that need a file descriptor get none. */
#if !defined(TEST_NO_POSIX) && (defined(__unix__) || defined(__APPLE__) || defined(__MINGW32__))
#define TEST_HAS_POSIX
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>
#endif
#ifdef _WIN32
#define TEST_TEMPORARY_VARIABLE "TEMP"
#define TEST_MAKE_FOLDER(name) (_mktemp(name) != NULL && mkdir(name) == 0)
#else
#define TEST_TEMPORARY_VARIABLE "TMPDIR"
#define TEST_MAKE_FOLDER(name) (mkdtemp(name) != NULL)
#endif

/* The functions have external linkage so that a program which does not use one gets no warning. */
extern long test_callback_calls;
extern char test_callback_log[1024];
void test_log_call(void);
void test_log_number(long number);
void test_log_text(const void *text, size_t most);
void test_fill_repeating(void *buffer, size_t size, const char *pattern);
void test_fill_noise(void *buffer, size_t size, unsigned symbols);
void test_write_file(const char *path, const void *contents, size_t size);
const char *test_read_file(const char *path);
int test_hash_file(const char *path);
int test_open_file(const char *path);
void test_supply(const void *contents, size_t size);
void *test_heap_copy(const char *text);
size_t test_collect(const void *bytes, size_t size);
size_t test_feed(void *buffer, size_t size);
void test_fail_allocation(int nth);
int test_may_allocate(void);
extern jmp_buf test_jump;
extern int test_may_jump;
void test_leave(void);
void test_reset(void);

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

/* The start of a file, with what open streams still hold of it. NULL if it is missing or is no text. */
const char *test_read_file(const char *path) {
    static char contents[1024];
    FILE *file = fopen(path, "rb");
    size_t size;
    if (file == NULL) return NULL;
    fflush(NULL);
    size = fread(contents, 1, sizeof contents - 1, file);
    fclose(file);
    contents[size] = '\0';
    return strlen(contents) == size ? contents : NULL;
}

/* A hash of the whole file, text or not. -1 if it is missing. */
int test_hash_file(const char *path) {
    FILE *file = fopen(path, "rb");
    unsigned long hash = 1;
    int byte;
    if (file == NULL) return -1;
    fflush(NULL);
    while ((byte = getc(file)) != EOF) hash = (hash * 257UL + (unsigned long)byte) & 0x7fffffffUL;
    fclose(file);
    return (int)hash;
}

#ifdef TEST_HAS_POSIX
/* A descriptor for reading and writing. If the library does not close it, the end of the test does. */
static int test_descriptors[16], test_descriptor_count;

int test_open_file(const char *path) {
    int descriptor = test_descriptor_count < 16 ? open(path, O_RDWR | O_CREAT, 0600) : -1;
    if (descriptor >= 0) test_descriptors[test_descriptor_count++] = descriptor;
    return descriptor;
}

static void test_close_files(void) {
    while (test_descriptor_count > 0) close(test_descriptors[--test_descriptor_count]);
}
#else
int test_open_file(const char *path) { return (void)path, -1; }
static void test_close_files(void) {}
#endif

/* One stream for all callbacks. What a test supplies, or the library writes, is what the library then reads. */
static char test_stream[1 << 17];
static size_t test_stream_start, test_stream_end;

size_t test_collect(const void *bytes, size_t size) {
    if (size > sizeof test_stream - test_stream_end) size = sizeof test_stream - test_stream_end;
    if (size > 0) memcpy(test_stream + test_stream_end, bytes, size);
    test_stream_end += size;
    return size;
}

void test_supply(const void *contents, size_t size) { test_collect(contents, size); }

/* An item that the library may free. */
void *test_heap_copy(const char *text) {
    char *copy = (char *)malloc(strlen(text) + 1);
    return copy ? strcpy(copy, text) : copy;
}

/* Past the end of the stream it gives zeros, and does not count them. */
size_t test_feed(void *buffer, size_t size) {
    size_t given = size < test_stream_end - test_stream_start ? size : test_stream_end - test_stream_start;
    if (size > 0) memcpy(memset(buffer, 0, size), test_stream + test_stream_start, given);
    test_stream_start += given;
    return given;
}

/* Makes the allocator callbacks fail once, at their nth call from now. */
static int test_allocations_left;

void test_fail_allocation(int nth) { test_allocations_left = nth; }

int test_may_allocate(void) { return test_allocations_left <= 0 || --test_allocations_left > 0; }

/* An error callback that must not return leaves by this. Only a call inside CHECK_JUMPS is expected to. */
jmp_buf test_jump;
int test_may_jump;

void test_leave(void) {
    if (test_may_jump) longjmp(test_jump, 1);
    fputs("the library called its error callback\n", stderr);
    exit(2);
}

void test_reset(void) {
    test_close_files();
    test_callback_calls = test_allocations_left = test_may_jump = 0;
    test_stream_start = test_stream_end = 0;
    test_callback_log[0] = '\0';
}

#endif
#endif
