/*
 * A wrong result hides where two values are equal or one apart, and no edge shows that. So each such outcome of each
 * comparison counts as a state, and so does each step nearer to a constant, as in libFuzzer's value profile.
 */
#include "states.h"

#include "report.h"

enum { STATES = 1 << 16 };

static bool is_met[STATES];
static uint32_t met[STATES];
static size_t met_count;
static uint8_t current_step;
static uint64_t salt;

void holdfast_begin_states(uint8_t step, unsigned thunk) {
    current_step = step;
    salt = (uint64_t)(thunk * 40503) << 48;
}

void holdfast_note_state(uint64_t state) {
    uint16_t hash = (state * 0x9e3779b97f4a7c15 + salt) >> 48;
    if (is_met[hash] || met_count == STATES) return;
    is_met[hash] = true;
    met[met_count++] = current_step << 16 | hash;
}

static unsigned bits_of(uint64_t value) { return 64 - __builtin_clzll(value | 1); }

void holdfast_note_comparison(const void *site, uint64_t a, uint64_t b, size_t width, bool is_constant) {
    unsigned unused = 64 - 8 * width;
    int64_t gap = (int64_t)((a - b) << unused) >> unused, other = (int64_t)(b << unused) >> unused;
    uint64_t distance = gap < 0 ? -(uint64_t)gap : (uint64_t)gap, size = other < 0 ? -(uint64_t)other : (uint64_t)other;
    unsigned outcome;
    if (distance <= 1) outcome = gap + 1 + (is_constant ? 0 : size < 2 ? 3 : size < 16 ? 6 : size < 256 ? 9 : 12);
    else if (is_constant && size >= LEAST_SOUGHT && distance < size / 2) outcome = 16 + 2 * bits_of(distance) + (gap < 0);
    else return;
    /* Counted from this function, the site is the same wherever the program is loaded. */
    if (holdfast_in_library) holdfast_note_state(((uintptr_t)site - (uintptr_t)holdfast_note_state) << 32 | outcome);
}

void holdfast_report_states(void) {
    size_t count = met_count;
    for (; met_count > 0; met_count--) is_met[(uint16_t)met[met_count - 1]] = false;
    holdfast_fact(F_STATES, 0, met, count * sizeof *met);
}
