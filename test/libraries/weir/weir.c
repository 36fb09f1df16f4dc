#include "weir.h"

#include <stdlib.h>

#ifdef FAULTY
#define FAULT(when) (when)
#else
#define FAULT(when) 0
#endif

oak_style oak_usual(void) { return (oak_style){',', '"'}; }

struct oak { oak_style style; size_t (*sink)(void *, const char *, size_t); void *user; char held[4096]; size_t count, sent; };

oak *oak_new(const oak_style *style, size_t (*sink)(void *, const char *, size_t), void *user) {
    oak *state = style->mark && style->quote && style->mark != style->quote ? malloc(sizeof *state) : NULL;
    if (state) *state = (oak){.style = *style, .sink = sink, .user = user};
    return state;
}

void oak_free(oak *state) { free(state); }

int oak_one(oak *state, const char *data, size_t len) {
    char quote = state->style.quote;
    if (len > 900 || state->count > 2000) return -1;
    state->held[state->count++] = quote;
    for (size_t at = 0; at < len; at++) {
        if (data[at] == quote && !FAULT(quote == '\'')) state->held[state->count++] = quote;
        state->held[state->count++] = data[at];
    }
    state->held[state->count++] = quote;
    state->held[state->count++] = state->style.mark;
    return 0;
}

int oak_two(oak *state) {
    for (size_t done = 0, took; done < state->count; done += took) {
        if ((took = state->sink(state->user, state->held + done, state->count - done)) == 0) return -1;
        state->sent += FAULT(took == 3) ? state->count - done : took;
    }
    state->count = 0;
    return 0;
}

size_t oak_total(const oak *state) { return state->sent; }

struct pine { oak_style style; size_t (*source)(void *, char *, size_t); void *user; char in[16], word[1024]; size_t at, count, len; };

pine *pine_new(const oak_style *style, size_t (*source)(void *, char *, size_t), void *user) {
    pine *state = malloc(sizeof *state);
    if (state) *state = (pine){.style = *style, .source = source, .user = user};
    return state;
}

void pine_free(pine *state) { free(state); }

static bool has_more(pine *state) {
    if (state->at == state->count) state->at = 0, state->count = state->source(state->user, state->in, sizeof state->in);
    return state->count > 0;
}

int pine_one(pine *state) {
    bool is_quoted = false, has_closed = false;
    for (state->len = 0; has_more(state);) {
        bool is_first = state->at == 0 && state->count == 1;
        char byte = state->in[state->at++];
        bool is_quote = byte == state->style.quote;
        if (byte == state->style.mark && !is_quoted) return 1;
        if (state->len == sizeof state->word) return -1;
        if (!is_quote || (has_closed && !FAULT(is_first))) state->word[state->len++] = byte;
        has_closed = is_quote && is_quoted;
        is_quoted ^= is_quote;
    }
    return state->len > 0;
}

const char *pine_two(const pine *state, size_t *len) { return *len = state->len, state->word; }

struct rowan { char byte, shown[2]; unsigned count; };

rowan *rowan_new(void) { return calloc(1, sizeof(rowan)); }
void rowan_free(rowan *state) { free(state); }

enum rowan_status rowan_one(rowan *state, const char *data, size_t len, size_t *a) {
    for (*a = 0; *a < len;) {
        char byte = data[(*a)++];
        bool ends = state->count > 0 && byte != state->byte;
        if (ends) state->shown[0] = state->byte, state->shown[1] = (char)(state->count + FAULT(state->count > 4 && *a == 1));
        state->count = ends ? 1 : state->count + 1;
        state->byte = byte;
        if (ends) return ROWAN_RUN;
    }
    return ROWAN_MORE;
}

const char *rowan_two(const rowan *state, size_t *len) { return *len = 2, state->shown; }

void spruce_init(spruce *state, size_t (*write)(void *, const void *, size_t)) { state->write = write; }
bool spruce_one(spruce *state, int64_t value) { return state->write(NULL, &value, sizeof value) == sizeof value; }
void teak_init(teak *state, size_t (*read)(void *, void *, size_t)) { state->read = read; }
bool teak_one(teak *state, int64_t *value) { return state->read(NULL, value, sizeof *value) == sizeof *value; }

bool teak_two(teak *state, int16_t *value) {
    int64_t wide;
    if (!teak_one(state, &wide) || wide < INT16_MIN || wide > INT16_MAX + FAULT(1)) return false;
    *value = (int16_t)wide;
    return true;
}
