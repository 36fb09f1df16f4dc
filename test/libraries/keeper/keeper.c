#include "keeper.h"

#include <stdlib.h>

#ifdef FAULTY
#define SLIP(condition) (condition)
#else
#define SLIP(condition) 0
#endif

struct scale {
    int weights[32], count, sum, is_summed;
};

scale *scale_new(void) { return calloc(1, sizeof(scale)); }
void scale_free(scale *s) { free(s); }

int scale_put(scale *s, unsigned char weight) {
    if (s->count == 32) return -1;
    s->weights[s->count++] = weight;
    s->is_summed = 0;
    return 0;
}

void scale_wear(scale *s) {
    for (int at = 0; at < s->count; at++) s->weights[at] /= 2;
    s->is_summed = 0;
}

void scale_level(scale *s) {
    for (int at = 0; at < s->count; at++) s->weights[at] = 1;
    if (!SLIP(s->count > 1)) s->is_summed = 0;
}

int scale_heft(scale *s) {
    if (!s->is_summed) {
        s->sum = 0;
        for (int at = 0; at < s->count; at++) s->sum += s->weights[at];
    }
    s->is_summed = 1;
    return s->sum;
}

struct draft {
    char text[64];
    int length, starts[64], depth;
};

draft *draft_new(void) { return calloc(1, sizeof(draft)); }
void draft_free(draft *d) { free(d); }

static int put(draft *d, char letter) {
    if (d->length == 63) return -1;
    d->text[d->length++] = letter;
    d->text[d->length] = '\0';
    return 0;
}

int draft_add(draft *d, unsigned letter) { return put(d, (char)('a' + letter % 26)); }

int draft_begin(draft *d) {
    if (put(d, '(') != 0) return -1;
    d->starts[d->depth++] = d->length - 1;
    return 0;
}

int draft_cancel(draft *d) {
    if (d->depth == 0) return -1;
    d->length = d->starts[--d->depth];
    if (SLIP(d->length > 2)) d->length++;
    d->text[d->length] = '\0';
    return 0;
}

const char *draft_text(const draft *d) { return d->text; }

struct wheel {
    unsigned tooth, nudges;
};

wheel *wheel_new(void) { return calloc(1, sizeof(wheel)); }
void wheel_free(wheel *w) { free(w); }

void wheel_turn(wheel *w, unsigned teeth) {
    w->tooth = (w->tooth + (SLIP(teeth > 30) ? 0 : teeth) % 1000) % 1000;
    w->nudges++;
}

unsigned wheel_tooth(const wheel *w) { return w->tooth; }
unsigned wheel_nudges(const wheel *w) { return w->nudges; }

struct tray {
    unsigned limit, level;
};

tray *tray_new(unsigned char limit) {
    tray *t = calloc(1, sizeof *t);
    if (t) t->limit = limit;
    return t;
}

void tray_free(tray *t) { free(t); }

void tray_pour(tray *t, unsigned char amount) {
    t->level += amount;
    if (t->level > t->limit && !SLIP(t->limit > 8)) t->level = t->limit;
}

unsigned tray_level(const tray *t) { return t->level; }
