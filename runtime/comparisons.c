/* Notes the values that the library compares, so that the search can put one in place of the other. */
#include "harness.h"

enum { MOST_PAIRS = 1024, LONGEST = 32, TABLE = 1 << 13 };

static uint32_t seen[TABLE], count;

void holdfast_forget_comparisons(void) {
    if (count > 0) memset(seen, 0, sizeof seen);
    count = 0;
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
    if (a != b && holdfast_is_input(a, width)) note(F_NUMBERS, &a, width, &b, width);
}

#define COMPARE(bytes, type)                                                                                  \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type value) {                                  \
        if (__builtin_expect(holdfast_mode & COMPARE_MODE, 0)) numbers(value, constant, bytes);               \
    }                                                                                                         \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b) {                                                   \
        if (__builtin_expect(holdfast_mode & COMPARE_MODE, 0) && (a > 255 || b > 255)) numbers(a, b, bytes), numbers(b, a, bytes); \
    }

COMPARE(1, uint8_t)
COMPARE(2, uint16_t)
COMPARE(4, uint32_t)
COMPARE(8, uint64_t)

/* `cases` holds their count, their width in bits, and then the values. */
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    if (__builtin_expect(!(holdfast_mode & COMPARE_MODE), 1) || !holdfast_is_input(value, cases[1] / 8)) return;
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
