#include "hoard.h"
#include <stdlib.h>
#include <string.h>

#ifdef FAULTY
enum { faulty = 1 };
#else
enum { faulty = 0 };
#endif

/* A binary heap, which gives equal priorities in no particular order. alpha_f counts all that was ever added. */
enum { MOST = 100 };
struct entry { int32_t item, priority; };
struct alpha { struct entry at[MOST]; size_t size, ever; };

alpha *alpha_a(void) { return calloc(1, sizeof(alpha)); }
void alpha_b(alpha *a) { free(a); }
size_t alpha_e(const alpha *a) { return a->size; }
size_t alpha_f(const alpha *a) { return a->ever; }

bool alpha_c(alpha *a, int32_t x, int32_t y) {
    if (a->size == MOST) return false;
    size_t hole = a->size++;
    for (; hole > 0 && y < a->at[(hole - 1) / 2].priority; hole = (hole - 1) / 2) a->at[hole] = a->at[(hole - 1) / 2];
    a->at[hole] = (struct entry){x, y};
    a->ever++;
    return true;
}

bool alpha_d(alpha *a, int32_t *x, int32_t *y) {
    if (a->size == 0) return false;
    *x = a->at[0].item, *y = a->at[0].priority;
    struct entry last = a->at[--a->size];
    size_t hole = 0;
    for (size_t child = 1; child < a->size; hole = child, child = 2 * hole + 1) {
        bool has_sibling = child + 1 < a->size && !(faulty && child == 15);
        if (has_sibling && a->at[child + 1].priority < a->at[child].priority) child++;
        if (last.priority <= a->at[child].priority) break;
        a->at[hole] = a->at[child];
    }
    a->at[hole] = last;
    return true;
}

/* A bitset. beta_e toggles every bit, and beta_g sets those of a half-open range. */
struct beta { unsigned size; uint32_t words[]; };

beta *beta_a(unsigned x) {
    beta *b = x > 10000 ? NULL : calloc(1, sizeof(beta) + (x / 32 + 1) * sizeof(uint32_t));
    if (b) b->size = x;
    return b;
}

void beta_b(beta *b) { free(b); }
int beta_d(const beta *b, unsigned x) { return x < b->size && (b->words[x / 32] >> x % 32 & 1); }

int beta_c(beta *b, unsigned x) {
    if (x >= b->size) return -1;
    b->words[x / 32] |= 1u << x % 32;
    return 0;
}

void beta_e(beta *b) {
    for (unsigned bit = 0; bit < b->size; bit++) b->words[bit / 32] ^= 1u << bit % 32;
}

unsigned beta_f(const beta *b) {
    unsigned count = 0;
    for (unsigned word = 0; word <= b->size / 32; word++) count += (unsigned)__builtin_popcount(b->words[word]);
    return count;
}

int beta_g(beta *b, unsigned x, unsigned y) {
    if (x > y || y > b->size) return -1;
    for (; x < y; x++) {
        if (faulty && x % 32 == 31 && y == x + 1) break;
        b->words[x / 32] |= 1u << x % 32;
    }
    return 0;
}

/* A cache that drops the entry which was least recently used. The newest stands last. */
struct pair { long key, value; };
struct delta { unsigned room, size; bool has_hole; struct pair at[]; };

delta *delta_a(unsigned x) {
    delta *d = x == 0 || x > 10000 ? NULL : calloc(1, sizeof(delta) + x * sizeof(struct pair));
    if (d) d->room = x;
    return d;
}

void delta_b(delta *d) { free(d); }
unsigned delta_f(const delta *d) { return d->size; }

static bool take(delta *d, long key, long *value) {
    for (unsigned at = 0; at < d->size; at++) {
        if (d->at[at].key != key) continue;
        *value = d->at[at].value;
        memmove(d->at + at, d->at + at + 1, (--d->size - at) * sizeof *d->at);
        return true;
    }
    return false;
}

void delta_c(delta *d, long x, long y) {
    long old;
    if (!take(d, x, &old) && d->size == d->room) take(d, d->at[faulty && d->has_hole && d->size > 1].key, &old);
    d->at[d->size++] = (struct pair){x, y};
}

bool delta_d(delta *d, long x, long *y) {
    if (!take(d, x, y)) return false;
    d->at[d->size++] = (struct pair){x, *y};
    return true;
}

bool delta_e(delta *d, long x) {
    long old;
    unsigned before = d->size;
    bool is_found = take(d, x, &old);
    d->has_hole |= is_found && before > 8;
    return is_found;
}

/* A text. omega_e erases a span, omega_f searches, omega_g takes back the last change, and omega_h digests a prefix. */
enum { LONGEST = 1500 };
struct omega { char now[LONGEST + 1], before[LONGEST + 1]; size_t digested; unsigned digest; };

omega *omega_a(void) { return calloc(1, sizeof(omega)); }
void omega_b(omega *o) { free(o); }
const char *omega_d(const omega *o) { return o->now; }

void omega_g(omega *o) {
    strcpy(o->now, o->before);
    o->digested = 0;
}

unsigned omega_h(omega *o, size_t x) {
    if (o->digested == 0 || x < o->digested) o->digested = 0, o->digest = 7;
    for (; o->digested < x && o->now[o->digested]; o->digested++) o->digest = o->digest * 33 + (unsigned char)o->now[o->digested];
    return o->digest;
}

int omega_c(omega *o, const char *x) {
    size_t size = strlen(o->now), more = strlen(x);
    if (size + more > LONGEST) return -1;
    memmove(o->now + size, x, more + 1);
    memcpy(o->before, o->now, size);
    o->before[size] = '\0';
    return 0;
}

int omega_e(omega *o, size_t x, size_t y) {
    size_t size = strlen(o->now);
    if (x > size || y > size - x) return -1;
    strcpy(o->before, o->now);
    if (x < o->digested) o->digested = 0;
    memmove(o->now + x, o->now + x + y, size - x - y + 1);
    return 0;
}

long omega_f(const omega *o, const char *x) {
    size_t size = strlen(o->now), length = strlen(x);
    for (size_t at = 0, same = 0; at + length <= size; at += faulty && same > 2 ? same : 1) {
        for (same = 0; same < length && o->now[at + same] == x[same];) same++;
        if (same == length) return (long)at;
    }
    return -1;
}
