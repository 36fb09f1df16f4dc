#include "comparisons.h"

#include "meters.h"
#include "report.h"
#include "states.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

enum { MOST_PAIRS = 1024, LONGEST = 32, TABLE = 1 << 13, MOST_INPUTS = 1024, MOST_SEARCHES = 20000 };

static uint32_t seen[TABLE], count;
static uint64_t input_numbers[MOST_INPUTS];
static struct { const void *start; size_t size; } literals[MOST_INPUTS];
static size_t number_count, literal_count, searches;

void holdfast_forget_comparisons(void) {
    if (count > 0) memset(seen, 0, sizeof seen);
    count = number_count = literal_count = 0;
}

void holdfast_begin_comparing(void) { searches = 0; }

void holdfast_note_number(uint64_t value) {
    if (number_count < MOST_INPUTS) input_numbers[number_count++] = value;
}

void holdfast_note_bytes(const void *start, size_t size) {
    if (literal_count < MOST_INPUTS) literals[literal_count].start = start, literals[literal_count++].size = size;
}

/*
 * Whether the value is an argument of a step so far, or stands in its bytes in either order. Zeros are everywhere in bytes.
 * Inlined, it would slow every comparison that the library makes.
 */
static __attribute__((noinline)) bool is_input(uint64_t value, size_t width) {
    uint64_t mask = width >= 8 ? ~0ULL : (1ULL << 8 * width) - 1;
    size_t size = value > 0xffffffff ? 8 : value > 0xffff ? 4 : value > 0xff ? 2 : 1;
    uint64_t swapped = __builtin_bswap64(value) >> (64 - 8 * size);
    if (!holdfast_in_library || searches++ > MOST_SEARCHES) return false;
    holdfast_in_library = false;
    bool is_found = false;
    for (size_t at = 0; at < number_count && !is_found; at++) is_found = (input_numbers[at] & mask) == value;
    for (size_t at = 0; at < literal_count && !is_found && value != 0; at++)
        is_found = memmem(literals[at].start, literals[at].size, &value, size) || (size > 1 && memmem(literals[at].start, literals[at].size, &swapped, size));
    holdfast_in_library = true;
    return is_found;
}

/* The payload is the size of the first operand, and then both. The subject is the index of the step. */
static void note(enum fact kind, const void *a, size_t a_size, const void *b, size_t b_size) {
    uint8_t pair[1 + 2 * LONGEST] = {a_size};
    uint32_t hash = holdfast_report->at + 1;
    if (count == MOST_PAIRS || !holdfast_in_library || holdfast_is_observing) return;
    for (size_t at = 0; at < a_size + b_size; at++) {
        pair[1 + at] = at < a_size ? ((const uint8_t *)a)[at] : ((const uint8_t *)b)[at - a_size];
        hash = (hash ^ pair[1 + at]) * 16777619;
    }
    if (seen[hash % TABLE] == hash) return;
    seen[hash % TABLE] = hash;
    count++;
    holdfast_fact(kind, holdfast_report->at, pair, 1 + a_size + b_size);
}

/* A comparison matters if one side came from an input. Others would soon fill the report. */
static void numbers(uint64_t a, uint64_t b, size_t width) {
    if (a != b && is_input(a, width)) note(F_NUMBERS, &a, width, &b, width);
}

#define COMPARE(bytes, type)                                                                                  \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type value) {                                  \
        if (__builtin_expect(holdfast_mode & COMPARE_MODE, 0)) numbers(value, constant, bytes);               \
        else if ((holdfast_mode & STATES_MODE) && (constant >= LEAST_SOUGHT || (type)(value - constant + 1) <= 2)) \
            holdfast_note_comparison(__builtin_return_address(0), value, constant, bytes, true); \
    }                                                                                                         \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b) {                                                   \
        if (__builtin_expect(holdfast_mode & COMPARE_MODE, 0) && (a > 255 || b > 255)) numbers(a, b, bytes), numbers(b, a, bytes); \
        else if ((holdfast_mode & STATES_MODE) && (type)(a - b + 1) <= 2)                                     \
            holdfast_note_comparison(__builtin_return_address(0), a, b, bytes, false); \
    }

COMPARE(1, uint8_t)
COMPARE(2, uint16_t)
COMPARE(4, uint32_t)
COMPARE(8, uint64_t)

/* `cases` holds their count, their width in bits, and then the values. */
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    if (__builtin_expect(!(holdfast_mode & COMPARE_MODE), 1) || !is_input(value, cases[1] / 8)) return;
    for (uint64_t at = 0; at < cases[0]; at++) if (cases[2 + at] != value) note(F_NUMBERS, &value, cases[1] / 8, &cases[2 + at], cases[1] / 8);
}

static size_t span(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && length < LONGEST && !__asan_address_is_poisoned(text + length) && text[length] != '\0') length++;
    return length;
}

static void texts(const char *a, const char *b, size_t most, int result) {
    if ((holdfast_mode & COMPARE_MODE) && holdfast_in_library && result != 0) note(F_TEXTS, a, span(a, most), b, span(b, most));
}

void __sanitizer_weak_hook_strcmp(void *pc, const char *a, const char *b, int result) { texts(a, b, LONGEST, result); }
void __sanitizer_weak_hook_strcasecmp(void *pc, const char *a, const char *b, int result) { texts(a, b, LONGEST, result); }
void __sanitizer_weak_hook_strncmp(void *pc, const char *a, const char *b, size_t most, int result) { texts(a, b, most, result); }
void __sanitizer_weak_hook_strncasecmp(void *pc, const char *a, const char *b, size_t most, int result) { texts(a, b, most, result); }

void __sanitizer_weak_hook_memcmp(void *pc, const void *a, const void *b, size_t size, int result) {
    if ((holdfast_mode & COMPARE_MODE) && holdfast_in_library && result != 0 && size <= LONGEST) note(F_TEXTS, a, size, b, size);
}
