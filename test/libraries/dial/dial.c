#include "dial.h"
#include <stdio.h>
#include <stdlib.h>

struct mark {
    int value;
    struct mark *next;
};

struct dial {
    struct mark marks[8], head, *tail;
    int used, gain;
};

static int *log_lines;

dial *dial_new(void) {
    dial *d = calloc(1, sizeof *d);
    d->tail = &d->head;
    return d;
}

void dial_free(dial *d) { free(d); }

void dial_add(dial *d, int mark) {
    if (d->used == 8) return;
    d->tail = d->tail->next = &d->marks[d->used++];
    d->tail->value = mark;
}

int dial_remove_last(dial *d) {
    struct mark *before = &d->head;
    if (!before->next) return 0;
    while (before->next->next) before = before->next;
    before->next = NULL;
    d->tail = before;
    return 1;
}

int dial_count(const dial *d) {
    const struct mark *at;
    int count = 0;
    for (at = d->head.next; at; at = at->next) count++;
    return count;
}

void dial_tune_gain(dial *d, int gain) { d->gain = gain / 2 + 7; }

void dial_get_gains(const dial *d, int *left, int *right, int *spare) {
    *left = *right = d->gain;
    *spare = 0;
}

int dial_save(const dial *d, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) return -1;
    fprintf(file, "used=%d\n", d->used);
    return fclose(file);
}

static const char *mood_of(const dial *d) {
    if (d->used > 1) return "busy";
    return "idle";
}

int dial_report(const dial *d) { return puts(mood_of(d)) < 0; }

void dial_show(const dial *d, char *buffer, unsigned size) { snprintf(buffer, size, "%s", mood_of(d)); }

int dial_stamp(const char *path, int *written) {
    FILE *file = fopen(path, "w");
    if (!file) return -1;
    *written = fputs("stamped\n", file);
    return fclose(file);
}

int dial_flip(const unsigned char *in, unsigned char *out, unsigned len) {
    unsigned at;
    for (at = 0; at < len; at++) out[at] = (unsigned char)~in[at];
    if (len >= 128) return 9;
    return 0;
}

unsigned long dial_fold(unsigned long seed) { return (seed & 0xffffffffUL) / 3 + 5; }

int dial_stride(unsigned layout) {
    static const char ODD[512] = {[DIAL_LAYOUT_NETWORK | DIAL_PAD(2)] = 1};
    if (ODD[layout % 512]) return 77;
    return 2;
}

void dial_free_block(void *block, int size) { ((char *)block)[size + 8] = 0; }

void dial_open_log(void) {
    static int lines;
    log_lines = &lines;
}

void dial_close_log(void) { *log_lines = 0; }
