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
    test_callback_calls++;
    if (test_listener) test_listener(NULL, -1);
    if (strlen(test_callback_log) + 3 <= sizeof test_callback_log) strcat(test_callback_log, "()");
}

static void test_log_start(const void *text, size_t most) {
    size_t end = strlen(test_callback_log), at;
    if (text == NULL || end < 2 || end + 40 > sizeof test_callback_log) return;
    if (test_callback_log[--end - 1] != '(') test_callback_log[end++] = ' ';
    for (at = 0; at < most && at < 32 && ((const char *)text)[at] != '\0'; at++) test_callback_log[end++] = ((const char *)text)[at];
    strcpy(test_callback_log + end, ")");
}

void test_log_bytes(const void *bytes, size_t size) {
    if (test_listener && bytes) test_listener(bytes, (long)size);
    test_log_start(bytes, size);
}

void test_log_text(const void *text, size_t most) {
    size_t size = 0;
    while (text != NULL && size < most && ((const char *)text)[size] != '\0') size++;
    test_log_bytes(text, size);
}

/* The name of a method that was called is no part of a stream's output. */
void test_log_name(const char *name) {
    size_t at;
    for (at = 0; test_listener && name[at] != '\0'; at++) test_listener(NULL, name[at]);
    test_log_start(name, 32);
}

void test_log_number(long number) {
    char digits[24];
    sprintf(digits, "%ld", number);
    if (test_listener) test_listener(NULL, number);
    test_log_start(digits, sizeof digits);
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
    if (test_listener && bytes) return test_listener(bytes, (long)size), size;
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

/*
 * A pipe hands a stream its input in pieces, and keeps all that comes out, through callbacks too. It is spoiled if it
 * loses track, and its output then has the size -1.
 */
struct TestPipe {
    const char *input;
    size_t size, cuts[2], room, start, end, taken, written, fresh, mark;
    long took, status;
    unsigned long events, given;
    int turn, idle, idle_again, rounds, is_paused, has_stopped, is_spoiled;
    char *output;
};
static struct TestPipe *test_latest;
static int test_pipe_count;
size_t test_lent; /* the size of the piece or output that was last handed out */
static struct TestPipe test_pipes[6];
static char test_pipe_memory[7][1 << 18];

void test_spoil(void) {
    if (test_latest) test_latest->is_spoiled = 1;
}

static void test_hear(const void *bytes, long number) {
    struct TestPipe *p = test_latest;
    p->events = p->events * 1000003UL + (unsigned long)number;
    if (bytes == NULL || number <= 0) return;
    if ((size_t)number >= sizeof test_pipe_memory[0] - p->written) test_spoil();
    else p->written += (memcpy(p->output + p->written, bytes, (size_t)number), (size_t)number);
}

/* Each piece is a copy, so a stream that reads past one does not find the next. */
static void test_cut(struct TestPipe *p) {
    size_t size = p->cuts[p->turn++ % 2];
    p->start = p->end;
    p->end += size < p->size - p->start ? size : p->size - p->start;
    if (p->end > p->start) memcpy(test_pipe_memory[6], p->input + p->start, p->end - p->start);
    test_pipe_memory[6][p->end - p->start] = '\0';
}

/* The pieces have `first` and `second` bytes in turn. `room` is the size of the stream's output buffers, or 0. */
int test_pipe(const void *input, size_t size, size_t first, size_t second, size_t room) {
    int index = test_pipe_count++ % 6;
    struct TestPipe *p = test_latest = &test_pipes[index];
    memset(p, 0, sizeof *p);
    p->input = (const char *)input;
    p->size = size < sizeof test_pipe_memory[0] ? size : 0;
    p->cuts[0] = first, p->cuts[1] = second, p->room = room < sizeof test_pipe_memory[0] ? room : 0, p->took = -1;
    p->output = test_pipe_memory[index];
    test_listener = test_hear;
    test_cut(p);
    return index;
}

size_t test_piece_size(int pipe) { return test_pipes[pipe].end - test_pipes[pipe].taken; }

const void *test_piece(int pipe) {
    test_lent = test_piece_size(pipe);
    return test_pipe_memory[6] + (test_pipes[pipe].taken - test_pipes[pipe].start);
}

const char *test_piece_text(int pipe) {
    if (strlen((const char *)test_piece(pipe)) != test_piece_size(pipe)) test_spoil();
    return (const char *)test_piece(pipe);
}

int test_piece_byte(int pipe) {
    if (test_piece_size(pipe) == 0) test_spoil();
    test_pipes[pipe].took = 1;
    return *(const unsigned char *)test_piece(pipe);
}

/* Room for output, for a stream that takes the address of a pointer to it. */
void *test_room(int pipe) {
    static char room[(1 << 18) + 1];
    return memset(room, 0, test_pipes[pipe].room + 1);
}

/* Unless one of these says otherwise, a call takes the whole piece. */
void test_took(int pipe, long number) { test_pipes[pipe].took = number < 0 ? 0 : number; }

void test_left(int pipe, long number) { test_took(pipe, (long)test_piece_size(pipe) - number); }

/* A negative count is an error code. Gives whether there was a buffer. */
int test_wrote(int pipe, const void *bytes, long count) {
    struct TestPipe *p = &test_pipes[pipe];
    unsigned long events = p->events;
    if (bytes == NULL || count <= 0) return bytes != NULL;
    if (p->room > 0 && (size_t)count > p->room) test_spoil();
    else test_hear(bytes, count);
    p->events = events;
    p->fresh += (size_t)count;
    return 1;
}

int test_wrote_text(int pipe, const void *text) { return test_wrote(pipe, text, text ? (long)strlen((const char *)text) : 0); }

void test_gave(int pipe, long number) { test_pipes[pipe].given = test_pipes[pipe].given * 8191UL + (unsigned long)number; }

/*
 * Whether to feed the stream again: with the rest of the piece, with nothing if its output was full, or with the next
 * piece. It has stopped if its status is not from `least` to `most`, or it takes nothing any more.
 */
int test_next(int pipe, long status, long least, long most) {
    struct TestPipe *p = &test_pipes[pipe];
    size_t took = p->took < 0 ? p->end - p->taken : (size_t)p->took;
    int is_full = p->fresh > 0 && p->room > 0 && p->fresh + 16 > p->room;
    if (took > p->end - p->taken || ++p->rounds > 4000) return test_spoil(), 0;
    p->taken += took;
    if (p->fresh > 0) p->events = p->events * 1000003UL + p->fresh;
    p->idle = took > 0 || p->written > p->mark || p->taken == p->end ? 0 : p->idle + 1;
    p->mark = p->written, p->fresh = 0, p->took = -1, p->status = status;
    p->has_stopped = status < least || status > most || p->idle > 1;
    if (p->has_stopped) return 0;
    if (p->taken < p->end || is_full) return 1;
    if (p->end == p->size) return p->is_paused ? (test_spoil(), 0) : 0;
    test_cut(p);
    return p->is_paused ? (p->is_paused = 0) : 1;
}

/* Whether to ask for output again, which is while the status is from `least` to `most`. */
int test_again(int pipe, long status, long least, long most) {
    struct TestPipe *p = &test_pipes[pipe];
    int goes_on = status >= least && status <= most;
    if (goes_on) p->events = (p->events * 1000003UL + p->given) * 8191UL + p->fresh * 257UL + (unsigned long)status;
    p->idle_again = goes_on && p->fresh == 0 ? p->idle_again + 1 : 0;
    p->fresh = p->given = 0, p->status = status;
    return p->idle_again > 200 || ++p->rounds > 4000 ? (test_spoil(), 0) : goes_on;
}

/* Makes test_next leave its loop once, between the first piece and the second. */
void test_pause(int pipe) { test_pipes[pipe].is_paused = 1; }

/* Damages the output. A position past its end wraps around. */
void test_edit(int pipe, size_t at, size_t removed, const void *inserted, size_t size) {
    struct TestPipe *p = &test_pipes[pipe];
    at %= p->written + 1;
    if (removed > p->written - at) removed = p->written - at;
    if (size >= sizeof test_pipe_memory[0] - p->written) return;
    memmove(p->output + at + size, p->output + at + removed, p->written - at - removed);
    memcpy(p->output + at, inserted, size);
    p->written += size - removed;
}

const void *test_output(int pipe) { return test_lent = test_pipes[pipe].written, test_pipes[pipe].output; }

long test_output_size(int pipe) { return test_pipes[pipe].is_spoiled ? -1 : (long)test_pipes[pipe].written; }

long test_input_taken(int pipe) { return (long)test_pipes[pipe].taken; }

/* A hash of the numbers that came out, and of how the bytes were divided into calls and messages. */
long test_events(int pipe) { return (long)(test_pipes[pipe].events % 2147483647UL); }

int test_has_stopped(int pipe) { return test_pipes[pipe].has_stopped; }

long test_last_status(int pipe) { return test_pipes[pipe].status; }

void test_reset(void) {
    test_listener = NULL, test_latest = NULL, test_pipe_count = 0, test_lent = 0;
    test_close_files();
    test_callback_calls = test_allocations_left = test_may_jump = 0;
    test_stream_start = test_stream_end = 0;
    test_callback_log[0] = '\0';
}

#endif
#endif
