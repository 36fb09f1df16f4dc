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

struct rope {
    int places[8];
    unsigned tied, loose;
};

rope *rope_new(void) { return calloc(1, sizeof(rope)); }
void rope_free(rope *r) { free(r); }

rope *rope_clone(const rope *r) {
    rope *copy = malloc(sizeof *copy);
    if (!copy) return NULL;
    *copy = *r;
#ifdef FAULTY
    copy->loose = 0;
#endif
    return copy;
}

void rope_insert(rope *r, unsigned char pos) {
    for (int id = 0; id < 8; id++)
        if (r->places[id] > pos || (r->places[id] == pos && (r->loose >> id & 1))) r->places[id]++;
}

int rope_tie(rope *r, unsigned char pos, bool loose, int *id) {
    for (int slot = 0; slot < 8; slot++) {
        if (r->tied >> slot & 1) continue;
        r->tied |= 1u << slot;
        r->loose |= (unsigned)loose << slot;
        r->places[slot] = pos;
        *id = slot;
        return 0;
    }
    return -1;
}

int rope_knot(const rope *r, int id) { return id >= 0 && id < 8 && (r->tied >> id & 1) ? r->places[id] : -1; }

int rope_cut(rope *r, int id) {
    if (rope_knot(r, id) < 0) return -1;
    r->tied &= ~(1u << id);
#ifndef FAULTY
    r->loose &= ~(1u << id);
#endif
    return 0;
}

struct rack {
    bool has[256];
    unsigned holds[256];
    int size, held;
};

rack *rack_new(void) { return calloc(1, sizeof(rack)); }
void rack_free(rack *r) { free(r); }
int rack_size(const rack *r) { return r->size; }
int rack_held(const rack *r) { return r->held; }

int rack_add(rack *r, unsigned char key) {
    if (r->has[key]) return -1;
    r->has[key] = true;
    r->size++;
    return 0;
}

int rack_hold(rack *r, unsigned char key) {
    if (!r->has[key]) return -1;
    if (r->holds[key]++ == 0) r->held++;
    return 0;
}

int rack_remove(rack *r, unsigned char key) {
    if (!r->has[key]) return -1;
#ifdef FAULTY
    if (r->holds[key] == 1) r->held--;
#else
    if (r->holds[key] > 0) r->held--;
#endif
    r->has[key] = false;
    r->holds[key] = 0;
    r->size--;
    return 0;
}

void rack_iter_init(rack_iter *iter, const rack *r) { *iter = (rack_iter){r, 0}; }

bool rack_iter_next(rack_iter *iter, int *key) {
    while (iter->at < 256 && !iter->of->has[iter->at]) iter->at++;
    if (iter->at == 256) return false;
    *key = iter->at++;
    return true;
}
