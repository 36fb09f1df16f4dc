/* Each collection has one fault, which is marked. */
#include "trove.h"
#include <stdlib.h>
#include <string.h>

/* A bitset that can be resized. */
enum { GAMMA_MOST = 5000 };
struct gamma {
    unsigned size;
    bool bits[GAMMA_MOST];
};

gamma_t *gamma_a(unsigned x) {
    gamma_t *g = x <= GAMMA_MOST ? calloc(1, sizeof *g) : NULL;
    if (g) g->size = x;
    return g;
}
void gamma_b(gamma_t *g) { free(g); }
bool gamma_c(gamma_t *g, unsigned x) { return x < g->size && (g->bits[x] = true); }
bool gamma_d(const gamma_t *g, unsigned x) { return x < g->size && g->bits[x]; }
unsigned gamma_e(const gamma_t *g) { return g->size; }
unsigned gamma_f(const gamma_t *g) {
    unsigned count = 0;
    for (const bool *at = g->bits; (at = memchr(at, 1, (size_t)(g->bits + g->size - at))); at++) count++;
    return count;
}
bool gamma_g(gamma_t *g, unsigned x) {
    if (x > GAMMA_MOST) return false;
    /* Fault: only the first 64 of the bits that go are cleared. */
    if (x < g->size) memset(g->bits + x, 0, g->size - x < 64 ? g->size - x : 64);
    g->size = x;
    return true;
}

/* A ring with one function that refuses when it is full, and one that overwrites. */
struct kappa {
    unsigned capacity, head, count, laps;
    int items[];
};

kappa *kappa_a(unsigned x, unsigned y) {
    kappa *k = x > 0 && x <= 4096 && y == 0 ? calloc(1, sizeof *k + x * sizeof(int)) : NULL;
    if (k) k->capacity = x;
    return k;
}
void kappa_b(kappa *k) { free(k); }
bool kappa_c(kappa *k, int x) {
    if (k->count == k->capacity) return false;
    k->items[(k->head + k->count++) % k->capacity] = x;
    return true;
}
bool kappa_d(kappa *k, int *x) {
    if (k->count == 0) return false;
    *x = k->items[k->head];
    k->head = (k->head + 1) % k->capacity;
    k->count--;
    return true;
}
unsigned kappa_e(const kappa *k) { return k->count; }
void kappa_f(kappa *k, int x) {
    if (kappa_c(k, x)) return;
    k->items[k->head] = x;
    /* Fault: the head stays where it is at the end of the storage, unless the ring is tiny. */
    if (k->head + 1 < k->capacity || k->capacity < 5) k->head = (k->head + 1) % k->capacity;
}

/* An interval map, in which 0 stands for no value. */
struct sigma {
    int values[256];
};

sigma *sigma_a(void) { return calloc(1, sizeof(sigma)); }
void sigma_b(sigma *s) { free(s); }
void sigma_c(sigma *s, unsigned char x, unsigned char y, int z) {
    /* Fault: a long range takes in its end. */
    for (int at = x; at < y + (y - x > 40); at++) s->values[at] = z;
}
int sigma_d(const sigma *s, unsigned char x) { return s->values[x]; }
unsigned sigma_e(const sigma *s) {
    unsigned runs = 0;
    for (int at = 0; at < 256; at++) runs += s->values[at] && (at == 0 || s->values[at - 1] != s->values[at]);
    return runs;
}

/* A priority queue whose items can be cancelled by a ticket. */
enum { TAU_MOST = 2000, TAU_FIRST = 1000 };
struct tau {
    unsigned count, issued;
    struct {
        int key;
        unsigned ticket;
    } items[TAU_MOST];
};

tau *tau_a(void) { return calloc(1, sizeof(tau)); }
void tau_b(tau *t) { free(t); }
unsigned tau_c(tau *t, int x) {
    if (t->count == TAU_MOST) return 0;
    unsigned at = t->count++;
    for (; at > 0 && t->items[at - 1].key > x; at--) t->items[at] = t->items[at - 1];
    t->items[at].key = x;
    return t->items[at].ticket = TAU_FIRST + t->issued++;
}
static void tau_drop(tau *t, unsigned at) { memmove(t->items + at, t->items + at + 1, (--t->count - at) * sizeof *t->items); }
bool tau_d(tau *t, int *x) {
    if (t->count == 0) return false;
    *x = t->items[0].key;
    tau_drop(t, 0);
    return true;
}
bool tau_e(tau *t, unsigned x) {
    for (unsigned at = 0; at < t->count; at++)
        if (t->items[at].ticket == x) {
            /* Fault: the twelfth item takes the first one's place. */
            tau_drop(t, at == 11 ? 0 : at);
            return true;
        }
    return false;
}
unsigned tau_f(const tau *t) { return t->count; }

/* A set whose cursor gives the members in a scrambled order. */
struct rho {
    bool members[256];
};
struct rho_w {
    rho set;
    unsigned next, given;
};

rho *rho_a(void) { return calloc(1, sizeof(rho)); }
void rho_b(rho *r) { free(r); }
void rho_c(rho *r, unsigned char x) { r->members[x] = true; }
bool rho_d(const rho *r, unsigned char x) { return r->members[x]; }
rho_w *rho_e(const rho *r) {
    rho_w *w = calloc(1, sizeof *w);
    if (w) w->set = *r;
    return w;
}
bool rho_f(rho_w *w, int *x) {
    /* Fault: it ends after 32 members. */
    while (w->next < 256 && w->given < 32) {
        *x = w->next++ * 77 % 256;
        if (w->set.members[*x]) return ++w->given;
    }
    return false;
}
void rho_w_free(rho_w *w) { free(w); }

/* A vector of items of any one size. */
struct eta {
    size_t width, count;
    char *items;
};

eta *eta_a(size_t x) {
    eta *e = x > 0 && x <= 8 ? calloc(1, sizeof *e) : NULL;
    if (e) e->width = x;
    return e;
}
void eta_b(eta *e) {
    if (e) free(e->items);
    free(e);
}
bool eta_c(eta *e, const void *x) {
    char *items = realloc(e->items, (e->count + 1) * e->width);
    if (!items) return false;
    e->items = items;
    memcpy(items + e->count++ * e->width, x, e->width);
    return true;
}
bool eta_d(const eta *e, size_t x, void *out) { return x < e->count && memcpy(out, e->items + x * e->width, e->width); }
bool eta_e(eta *e, size_t x) {
    if (x >= e->count) return false;
    size_t rest = --e->count - x;
    /* Fault: it moves at most 16 items. */
    memmove(e->items + x * e->width, e->items + (x + 1) * e->width, (rest < 16 ? rest : 16) * e->width);
    return true;
}
size_t eta_f(const eta *e) { return e->count; }
