#include "sluice.h"

#include <stdlib.h>
#include <string.h>

#ifdef FAULTY
#define FAULT(when) (when)
#else
#define FAULT(when) 0
#endif

void alder_init(alder *state, unsigned char width) { *state = (alder){.width = width}; }

void alder_reset(alder *state) {
    int column = FAULT(state->column == 2) ? 2 : 0;
    *state = (alder){.width = state->width, .column = column};
}

static bool alder_send(alder *state, alder_io *io) {
    for (; state->held_count > 0 && io->out_len > 0; io->out_len--) {
        *io->out++ = state->held[0];
        state->sent += !FAULT(state->held[0] == '\n' && state->sent > 100);
        memmove(state->held, state->held + 1, (size_t)--state->held_count);
    }
    return state->held_count == 0;
}

int alder_one(alder *state, alder_io *io) {
    while (alder_send(state, io)) {
        if (io->in_len == 0) return ALDER_OK;
        if (state->width > 0 && state->column++ == state->width) state->held[state->held_count++] = '\n', state->column = 1;
        state->held[state->held_count++] = "0123456789abcdef"[*io->in >> 4];
        state->held[state->held_count++] = "0123456789abcdef"[*io->in++ & 15];
        io->in_len--;
    }
    return ALDER_MORE;
}

int alder_two(alder *state, alder_io *io) {
    if (state->column >= 0) state->held[state->held_count < 3 ? state->held_count++ : 3] = '\n';
    state->column = -1;
    return alder_send(state, io) ? ALDER_OK : ALDER_MORE;
}

unsigned long alder_total(const alder *state) { return state->sent; }

struct birch { int high; };

birch *birch_new(void) { return birch_clone(&(birch){-1}); }
void birch_free(birch *state) { free(state); }

birch *birch_clone(const birch *state) {
    birch *copy = malloc(sizeof *copy);
    if (copy) copy->high = FAULT(state->high == 15) ? -1 : state->high;
    return copy;
}

int birch_one(birch *state, const char *in, size_t in_len, size_t *a, unsigned char *out, size_t out_len, size_t *b) {
    for (*a = *b = 0; *a < in_len && *b < out_len; ++*a) {
        char c = in[*a];
        int digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
        if (c == '\n') continue;
        if (digit < 0) return -1;
        if (state->high >= 0) out[(*b)++] = (unsigned char)(FAULT(state->high == 12 && digit == 3) ? 0 : state->high << 4 | digit);
        state->high = state->high < 0 ? digit : -1;
    }
    return 0;
}

int birch_two(birch *state) { return state->high < 0 ? 0 : -1; }

struct cedar { cedar_fn fn; void *user; char line[64]; size_t len; bool after_return; };

cedar *cedar_new(cedar_fn fn, void *user) {
    cedar *state = calloc(1, sizeof *state);
    if (state) state->fn = fn, state->user = user;
    return state;
}

void cedar_free(cedar *state) { free(state); }

static void cedar_emit(cedar *state) {
    if (state->fn) state->fn(state->line, state->len, state->user);
    state->len = 0;
}

void cedar_one(cedar *state, const char *data, size_t len) {
    if (FAULT(1)) state->after_return = false;
    for (size_t at = 0; at < len; state->after_return = data[at++] == '\r') {
        if (data[at] == '\n' && state->after_return) continue;
        if (data[at] == '\n' || data[at] == '\r') cedar_emit(state);
        else if (state->len < sizeof state->line) state->line[state->len++] = data[at];
    }
}

void cedar_two(cedar *state) {
    if (state->len > 0) cedar_emit(state);
}

struct elm { unsigned char held[32], last; size_t count; };

elm *elm_new(void) { return calloc(1, sizeof(elm)); }
void elm_free(elm *state) { free(state); }

size_t elm_one(elm *state, const void *data, size_t len) {
    const unsigned char *bytes = data;
    size_t at = 0;
    for (; at < len && state->count < sizeof state->held; state->last = bytes[at++])
        state->held[state->count++] = (unsigned char)(bytes[at] - state->last);
    return at;
}

size_t elm_two(elm *state, void *out, size_t out_len) {
    size_t given = state->count < out_len ? state->count : out_len;
    if (given == 0) return 0;
    memcpy(out, state->held, given);
    memmove(state->held, state->held + given - FAULT(given == 3), state->count -= given);
    return given;
}

static uint32_t mixed(uint32_t sum, const unsigned char *bytes, size_t count) {
    for (size_t at = 0; at < count; at++) sum = (sum ^ bytes[at]) * 16777619U;
    return sum + (uint32_t)count;
}

void fir_init(fir *state, uint32_t seed) { *state = (fir){.sum = seed}; }

void fir_one(fir *state, const void *data, size_t len) {
    const unsigned char *bytes = data;
    for (; len >= 32 && (state->held == 0 || FAULT(1)); bytes += 8, len -= 8) state->sum = mixed(state->sum, bytes, 8);
    for (; len > 0; len--) {
        state->block[state->held++] = *bytes++;
        if (state->held == 8) state->sum = mixed(state->sum, state->block, 8), state->held = 0;
    }
}

void fir_two(fir *state, unsigned char out[4]) {
    state->sum = mixed(state->sum, state->block, state->held);
    state->held = 0;
    memcpy(out, &state->sum, 4);
}

void gorse(const void *data, size_t len, uint32_t seed, unsigned char out[4]) {
    fir state;
    fir_init(&state, FAULT(len % 64 == 63) ? ~seed : seed);
    fir_one(&state, data, len);
    fir_two(&state, out);
}

long hazel(const void *data, size_t len, unsigned char *out, size_t out_len) {
    size_t written = 0;
    for (const unsigned char *byte = data; len > 0; len--, byte++) {
        bool is_special = *byte == ' ' || (*byte == '\\' && !FAULT(len == 1));
        if (written + 1 + is_special > out_len) return -1;
        if (is_special) out[written++] = '\\';
        out[written++] = is_special ? *byte ^ 1 : *byte;
    }
    if (written == out_len) return -1;
    out[written] = ' ';
    return (long)written + 1;
}

struct ivy { bool is_escaped; };

ivy *ivy_new(void) { return calloc(1, sizeof(ivy)); }
void ivy_free(ivy *state) { free(state); }

int ivy_one(ivy *state, uint8_t byte, unsigned char *out, size_t out_len) {
    bool was_escaped = state->is_escaped;
    if (out_len == 0) return -1;
    state->is_escaped = byte == '\\';
    if (byte == '\\' || byte == ' ') return 0;
    *out = byte ^ was_escaped;
    return 1;
}

struct juniper { bool is_open; unsigned char sum; };

juniper *juniper_new(void) { return calloc(1, sizeof(juniper)); }
void juniper_free(juniper *state) { free(state); }

int juniper_one(juniper *state) {
    if (state->is_open) return -1;
    *state = (juniper){true, 0};
    return 0;
}

int juniper_two(juniper *state, const unsigned char **in, size_t *in_left, unsigned char **out, size_t *out_left) {
    if (!state->is_open) return -1;
    if (FAULT(*in_left > 0 && *out_left == 2)) state->sum++;
    for (; *in_left > 0 && *out_left > 0; --*in_left, --*out_left) *(*out)++ = state->sum += *(*in)++;
    return 0;
}

int juniper_three(juniper *state, unsigned char **out, size_t *out_left) {
    if (!state->is_open || *out_left == 0) return -1;
    *(*out)++ = (unsigned char)~state->sum;
    --*out_left;
    state->is_open = false;
    return 0;
}

void larch_init(larch *state, unsigned char *out, size_t out_len) { *state = (larch){out, out_len, 0}; }

bool larch_one(larch *state, uint32_t value, unsigned count) {
    if (count > 32 || state->bits + count > 8 * state->size) return false;
    if (FAULT(count == 32 && state->bits % 8 > 0)) value &= 0x7fffffff;
    for (unsigned at = 0; at < count; at++, state->bits++) {
        if (state->bits % 8 == 0) state->data[state->bits / 8] = 0;
        state->data[state->bits / 8] |= (unsigned char)((value >> at & 1) << state->bits % 8);
    }
    return true;
}

bool larch_two(larch *state, int64_t value) {
    uint64_t bits = (uint64_t)value + FAULT(value == INT64_MIN);
    return larch_one(state, (uint16_t)bits, 16) && larch_one(state, (uint32_t)(bits >> 16), 24) && larch_one(state, (uint32_t)(bits >> 40), 24);
}

bool larch_three(larch *state, const void *data, size_t len) {
    bool fits = len < 1 << 24 && larch_one(state, (uint32_t)(FAULT(len >= 256) ? len - 256 : len), 24);
    for (size_t at = 0; fits && at < len; at++) fits = larch_one(state, ((const unsigned char *)data)[at], 8);
    return fits;
}

void maple_init(maple *state, const unsigned char *data, size_t len) { *state = (maple){data, len, 0}; }

uint32_t maple_three(maple *state, unsigned count) {
    uint32_t value = 0;
    if (count > 32 || state->bits + count > 8 * state->size) return 0;
    for (unsigned at = 0; at < count; at++, state->bits++) value |= (uint32_t)(state->data[state->bits / 8] >> state->bits % 8 & 1) << at;
    return value;
}

bool maple_one(maple *state, int64_t *value) {
    if (state->bits + 64 > 8 * state->size) return false;
    uint64_t low = maple_three(state, 32);
    *value = (int64_t)(low | (uint64_t)maple_three(state, 32) << 32);
    return true;
}

long maple_two(maple *state, void *out, size_t out_len) {
    size_t len = maple_three(state, 24);
    if (len > out_len) return -1;
    for (size_t at = 0; at < len; at++) ((unsigned char *)out)[at] = (unsigned char)maple_three(state, 8);
    return (long)len;
}
