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
const char *test_take_log(void);
void test_log_call(void);
void test_log_name(const char *name);
void test_log_number(long number);
void test_log_text(const void *text, size_t most);
void test_log_bytes(const void *bytes, size_t size);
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
int test_pipe(const void *input, size_t size, size_t first, size_t second, size_t room);
extern size_t test_lent;
void test_spoil(void);
void test_attach(int pipe);
void test_look(int pipe, long status, long least, long most);
const void *test_piece(int pipe);
const char *test_piece_text(int pipe);
int test_piece_byte(int pipe);
size_t test_piece_size(int pipe);
void *test_room(int pipe);
void test_took(int pipe, long number);
void test_left(int pipe, long number);
int test_wrote(int pipe, const void *bytes, long count);
int test_wrote_text(int pipe, const void *text);
void test_gave(int pipe, long number);
int test_next(int pipe, long status, long least, long most);
int test_again(int pipe, long status, long least, long most);
void test_pause(int pipe);
void test_edit(int pipe, size_t at, size_t removed, const void *inserted, size_t size);
const void *test_output(int pipe);
long test_output_size(int pipe);
long test_input_taken(int pipe);
long test_events(int pipe);
int test_has_stopped(int pipe);
long test_last_status(int pipe);
void test_reset(void);

/* A line that ends in "for NAME" matters only to a program that uses NAME. */
#ifndef HOLDFAST_DECLARATIONS_ONLY

/* While a pipe is open, this tells it the bytes that a callback was given or, with NULL, a number. */
static void (*test_listener)(const void *bytes, long number);

/* Callbacks count their calls, and log their arguments as "(1 text)(2 more)" for as long as there is room. */
long test_callback_calls;
char test_callback_log[1024];

/* Gives the log so far, and starts a new one. */
const char *test_take_log(void) {
    static char taken[sizeof test_callback_log];
    strcpy(taken, test_callback_log);
    test_callback_log[0] = '\0';
    return taken;
}

void test_log_call(void) {
    test_callback_calls++; /* for test_callback_calls */
    if (test_listener) test_listener(NULL, -1); /* for test_pipe */
    if (strlen(test_callback_log) + 3 <= sizeof test_callback_log) strcat(test_callback_log, "()"); /* for test_callback_log, test_take_log */
}

static void test_log_start(const void *text, size_t most) {
    size_t end = strlen(test_callback_log), at;
    if (text == NULL || end < 2 || end + 40 > sizeof test_callback_log) return;
    if (test_callback_log[--end - 1] != '(') test_callback_log[end++] = ' ';
    for (at = 0; at < most && at < 32 && ((const char *)text)[at] != '\0'; at++) test_callback_log[end++] = ((const char *)text)[at];
    strcpy(test_callback_log + end, ")");
}

void test_log_bytes(const void *bytes, size_t size) {
    if (test_listener && bytes) test_listener(bytes, (long)size); /* for test_pipe */
    test_log_start(bytes, size); /* for test_callback_log, test_take_log */
}

void test_log_text(const void *text, size_t most) {
    if (test_listener && text) test_listener(text, (long)strlen((const char *)text)); /* for test_pipe */
    test_log_start(text, most); /* for test_callback_log, test_take_log */
}

/* The name of a method that was called is no part of a stream's output. */
void test_log_name(const char *name) {
    test_log_start(name, 32); /* for test_callback_log, test_take_log */
    while (test_listener && *name != '\0') test_listener(NULL, *name++); /* for test_pipe */
}

void test_log_number(long number) {
    char digits[24]; /* for test_callback_log, test_take_log */
    test_log_start(digits, (size_t)sprintf(digits, "%ld", number)); /* for test_callback_log, test_take_log */
    if (test_listener) test_listener(NULL, number); /* for test_pipe */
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

/* While a pipe is attached, this cuts short what a callback takes or, given a buffer, fills that. */
static size_t (*test_valve)(void *buffer, size_t size);

size_t test_collect(const void *bytes, size_t size) {
    if (test_valve) size = test_valve(NULL, size); /* for test_attach */
    if (test_listener && bytes) return test_listener(bytes, (long)size), size; /* for test_pipe */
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
    if (test_valve) return test_valve(buffer, size); /* for test_attach */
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

/* A pipe hands a stream its input in pieces, and keeps what comes out. If it loses track, that has the size -1. */
static struct TestPipe {
    const char *input;
    size_t size, cuts[2], room, start, end, taken, written, fresh, mark;
    long took, status;
    unsigned long events, given; /* for test_events */
    int turn, idle, idle_again, rounds, is_paused, is_deaf, has_stopped, is_spoiled;
    char output[1 << 18];
} test_pipes[6], *test_latest;
static int test_pipe_count;
static char test_piece_copy[1 << 18];

/* The size of the piece or output that was last handed out. */
size_t test_lent;

void test_spoil(void) {
    if (test_latest) test_latest->is_spoiled = 1;
}

static void test_store(const void *bytes, size_t size) {
    struct TestPipe *p = test_latest;
    if (size >= sizeof p->output - p->written) p->is_spoiled = 1;
    else p->written += (memcpy(p->output + p->written, bytes, size), size);
}

static void test_hear(const void *bytes, long number) {
    test_latest->events = test_latest->events * 1000003UL + (unsigned long)number; /* for test_events */
    if (bytes != NULL && number > 0) test_store(bytes, (size_t)number);
}

/* Each piece is a copy, so a stream that reads past one does not find the next. */
static void test_cut(struct TestPipe *p) {
    size_t size = p->cuts[p->turn++ % 2];
    p->start = p->end;
    p->end += size < p->size - p->start ? size : p->size - p->start;
    if (p->end > p->start) memcpy(test_piece_copy, p->input + p->start, p->end - p->start);
    test_piece_copy[p->end - p->start] = '\0';
}

/* The pieces have `first` and `second` bytes in turn. `room` is the size of the stream's output buffers, or 0. */
int test_pipe(const void *input, size_t size, size_t first, size_t second, size_t room) {
    struct TestPipe *p = test_latest = &test_pipes[test_pipe_count++ % 6];
    memset(p, 0, (size_t)(p->output - (char *)p));
    p->input = (const char *)input, p->size = size < sizeof p->output ? size : 0;
    p->cuts[0] = first, p->cuts[1] = second, p->room = room < sizeof p->output ? room : 0, p->took = -1;
    test_listener = test_hear; /* for test_log_call, test_collect */
    test_valve = NULL; /* for test_attach */
    test_cut(p);
    return (int)(p - test_pipes);
}

static size_t test_pass(void *buffer, size_t size) {
    struct TestPipe *p = test_latest;
    if (buffer == NULL) return size < p->room ? size : p->room;
    if (p->taken == p->end) test_cut(p);
    if (size > p->end - p->taken) size = p->end - p->taken;
    if (size > 0) memcpy(buffer, p->input + p->taken, size);
    p->taken += size;
    return size;
}

/* From here on a callback that reads gets one piece at a time, and one that writes takes no more than the room. */
void test_attach(int pipe) { test_latest = &test_pipes[pipe], test_valve = test_pass; }

size_t test_piece_size(int pipe) { return test_pipes[pipe].end - test_pipes[pipe].taken; }

const void *test_piece(int pipe) {
    test_lent = test_piece_size(pipe); /* for test_lent */
    return test_piece_copy + (test_pipes[pipe].taken - test_pipes[pipe].start);
}

const char *test_piece_text(int pipe) {
    if (strlen((const char *)test_piece(pipe)) != test_piece_size(pipe)) test_pipes[pipe].is_spoiled = 1;
    return (const char *)test_piece(pipe);
}

int test_piece_byte(int pipe) {
    if (test_piece_size(pipe) == 0) test_pipes[pipe].is_spoiled = 1;
    test_pipes[pipe].took = 1;
    return *(const unsigned char *)test_piece(pipe);
}

/* Room for output, for a stream that takes the address of a pointer to it. */
void *test_room(int pipe) {
    static char room[(1 << 18) + 1];
    return memset(room, 0, test_pipes[pipe].room + 1);
}

/* Unless it is told otherwise, a pipe assumes that a call takes the whole piece. */
void test_took(int pipe, long number) { test_pipes[pipe].took = number < 0 ? 0 : number; }

void test_left(int pipe, long number) { test_took(pipe, (long)test_piece_size(pipe) - number); }

/* What is seen in the rest of this round counts only if the status is from `least` to `most`, and so tells of an item. */
void test_look(int pipe, long status, long least, long most) { test_pipes[pipe].is_deaf = status < least || status > most; }

/* A negative count is an error code. Gives whether there was a buffer. */
int test_wrote(int pipe, const void *bytes, long count) {
    struct TestPipe *p = &test_pipes[pipe];
    if (p->is_deaf) return 0; /* for test_look */
    if (bytes == NULL || count <= 0) return bytes != NULL;
    if (p->room > 0 && (size_t)count > p->room) p->is_spoiled = 1;
    else test_store(bytes, (size_t)count);
    p->fresh += (size_t)count;
    return 1;
}

int test_wrote_text(int pipe, const void *text) { return test_wrote(pipe, text, text ? (long)strlen((const char *)text) : 0); }

void test_gave(int pipe, long number) {
    if (test_pipes[pipe].is_deaf) return; /* for test_look */
    test_pipes[pipe].given = test_pipes[pipe].given * 8191UL + (unsigned long)number; /* for test_events */
}

static void test_end_round(struct TestPipe *p, int counts) {
    if (counts) p->events = (p->events * 1000003UL + p->given) * 8191UL + p->fresh;
    p->given = 0;
}

/* Whether to feed the stream again. It has stopped if its status is not from `least` to `most`, or it has stalled. */
int test_next(int pipe, long status, long least, long most) {
    struct TestPipe *p = &test_pipes[pipe];
    size_t took = p->took < 0 ? p->end - p->taken : (size_t)p->took;
    int is_full = p->fresh > 0 && p->room > 0 && p->fresh + 16 > p->room;
    if (took > p->end - p->taken || ++p->rounds > 4000) return p->is_spoiled = 1, 0;
    test_end_round(p, p->fresh > 0 || p->given > 0); /* for test_events */
    p->taken += took;
    p->idle = took > 0 || p->written > p->mark || p->taken == p->end ? 0 : p->idle + 1;
    p->mark = p->written, p->fresh = 0, p->is_deaf = 0, p->took = -1, p->status = status;
    p->has_stopped = status < least || status > most || p->idle > 1;
    if (p->has_stopped || p->taken < p->end || is_full) return !p->has_stopped;
    if (p->is_paused && p->end == p->size) p->is_spoiled = 1; /* for test_pause */
    if (p->end == p->size) return 0;
    test_cut(p);
    if (p->is_paused) return p->is_paused = 0; /* for test_pause */
    return 1;
}

/* Whether to ask for output again, which is while the status is from `least` to `most`. */
int test_again(int pipe, long status, long least, long most) {
    struct TestPipe *p = &test_pipes[pipe];
    int goes_on = status >= least && status <= most;
    p->given += (unsigned long)status << 16, test_end_round(p, goes_on); /* for test_events */
    p->idle_again = goes_on && p->fresh == 0 ? p->idle_again + 1 : 0;
    p->fresh = 0, p->is_deaf = 0, p->status = status;
    return p->idle_again > 200 || ++p->rounds > 4000 ? (p->is_spoiled = 1, 0) : goes_on;
}

/* Makes test_next leave its loop once, between the first piece and the second. */
void test_pause(int pipe) { test_pipes[pipe].is_paused = 1; }

/* Damages the output. A position past its end wraps around. */
void test_edit(int pipe, size_t at, size_t removed, const void *inserted, size_t size) {
    struct TestPipe *p = &test_pipes[pipe];
    at %= p->written + 1;
    if (removed > p->written - at) removed = p->written - at;
    if (size >= sizeof p->output - p->written) return;
    memmove(p->output + at + size, p->output + at + removed, p->written - at - removed);
    memcpy(p->output + at, inserted, size);
    p->written += size - removed;
}

const void *test_output(int pipe) {
    test_lent = test_pipes[pipe].written; /* for test_lent */
    return test_pipes[pipe].output;
}

long test_output_size(int pipe) { return test_pipes[pipe].is_spoiled ? -1 : (long)test_pipes[pipe].written; }

long test_input_taken(int pipe) { return (long)test_pipes[pipe].taken; }

/* A hash of the numbers that came out, and of how the bytes were divided into calls and messages. */
long test_events(int pipe) { return (long)(test_pipes[pipe].events % 2147483647UL); }

int test_has_stopped(int pipe) { return test_pipes[pipe].has_stopped; }

long test_last_status(int pipe) { return test_pipes[pipe].status; }

void test_reset(void) {
    test_listener = NULL, test_valve = NULL, test_latest = NULL, test_pipe_count = 0, test_lent = 0;
    test_close_files();
    test_callback_calls = test_allocations_left = test_may_jump = 0;
    test_stream_start = test_stream_end = 0;
    test_callback_log[0] = '\0';
}

#endif
#endif
