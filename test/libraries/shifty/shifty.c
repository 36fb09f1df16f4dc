#include "shifty.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef MENDED
#define FAULT(faulty, sound) sound
#else
#define FAULT(faulty, sound) faulty
#endif

struct span {
    int start, end;
};

span *span_new(void) { return calloc(1, sizeof(span)); }
void span_free(span *s) { free(s); }
int span_start(const span *s) { return s->start; }
int span_end(const span *s) { return s->end; }

static int take(const char **text) { return *(*text)++; }
static void set_ends(span *s, int start, int end) { s->start = start, s->end = end; }

/* The mend settles on gcc's order, and so not on what the witness expects. */
void span_load(span *s, const char *text) {
    if (strlen(text) >= 2) FAULT(set_ends(s, take(&text), take(&text)), set_ends(s, text[1], text[0]));
}

int level_can_rise(int level, int step) {
    if (step <= 0) return 1;
    return FAULT(level + step > level, level <= INT_MAX - step);
}

__attribute__((noinline)) unsigned turn(unsigned *word, unsigned short *halves, unsigned value) {
    *word = value;
    halves[0] = value >> 16;
    halves[1] = value;
    return *word;
}

unsigned word_turn(unsigned word) {
    unsigned room;
    return FAULT(turn(&room, (unsigned short *)&room, word), word << 16 | word >> 16);
}

int fare_for(unsigned char zones) {
    int fare FAULT(, = 0);
    if (zones > 0) fare = 3;
    return fare;
}

void label_write(unsigned char code, unsigned char label[4]) {
    unsigned char made[4] FAULT(, = {0});
    made[0] = 1, made[1] = code, made[3] = 2;
    memcpy(label, made, sizeof made);
}

static const char *chosen(const char *name) { return name; }

const char *gate_name(unsigned char gate) {
    FAULT(, static) char name[] = "gate A";
    name[5] = 'A' + gate % 26;
    return chosen(name);
}

/* Nothing uses the byte past the end, so an optimiser does not read it. */
int ink_count(const char *text) {
    size_t length = strlen(text), at;
    char *copy = strdup(text);
    int count = 0;
    for (at = 0; at < length; at++) count += copy[at] != ' ';
    if (length > 2) {
        char next = copy[length + FAULT(1, 0)];
        (void)next;
    }
    free(copy);
    return count;
}

static int marks_seen;

/* No fill is a mark, and no answer depends on one. */
int mark_scan(const char *text) {
    char *marks = FAULT(malloc(2), calloc(1, 2));
    if (marks[1] == '!') marks_seen++;
    free(marks);
    return (int)strlen(text);
}

const char *made_by(int verbosely) { return verbosely ? "shifty, with " __VERSION__ : "shifty"; }

int is_hasty(void) {
#ifdef __OPTIMIZE__
    return 1;
#else
    return 0;
#endif
}

int lane_of(unsigned char kind) {
    static char kinds[256];
    return (uintptr_t)&kinds[kind] % 7;
}

double third_of(double amount) { return is_hasty() ? amount * 0.333333333 : amount / 3; }

int lucky(unsigned char spread) { return spread + abs(rand() / 2 - rand() / 4); }
