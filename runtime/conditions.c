#include "conditions.h"

#include "meters.h"
#include "sequence.h"

#include <errno.h>

enum node { N_INT, N_FLOAT, N_TEXT, N_PARAM, N_CONTENT, N_CAPACITY, N_SLOT, N_OLD, N_CALL, N_NOT,
            N_STRLEN, N_SAME_TEXT, N_SAME_BYTES, N_CONTAINS, N_TERMINATED, N_DIGEST, N_NEAR,
            N_OR, N_AND, N_BIT_OR, N_BIT_AND, N_EQUAL, N_UNEQUAL, N_LESS, N_AT_MOST, N_MORE, N_AT_LEAST,
            N_ADD, N_SUBTRACT, N_MULTIPLY, N_DIVIDE, N_REMAINDER };
enum { MAX_OLD = 255, MAX_CLAIMS = 32 };

/* A term of shape S_NOTHING has no value, as when it needs a freed object. A claim that rests on one is not judged. */
struct term {
    enum shape shape;
    holdfast_value value;
};

static const struct term UNDEFINED = {S_NOTHING};
static struct term olds[MAX_OLD];

static struct term integer(long long value) { return (struct term){S_SIGNED, {.i = value}}; }
static struct term real(double value) { return (struct term){S_FLOAT, {.f = value}}; }
static double as_real(struct term term) { return term.shape == S_FLOAT ? term.value.f : term.shape == S_UNSIGNED ? (double)(unsigned long long)term.value.i : (double)term.value.i; }
static bool is_true(struct term term) { return term.shape == S_FLOAT ? term.value.f != 0 : term.value.i != 0; }
static bool is_pointer(struct term term) { return term.shape >= S_POINTER; }

static bool has_bytes(struct term term, long long size) {
    return size == 0 || (size > 0 && size < 1 << 28 && term.value.p && !__asan_region_is_poisoned(term.value.p, size));
}

static bool is_text(struct term term) {
    for (const char *at = term.value.p; at && !__asan_address_is_poisoned(at); at++) if (*at == '\0') return true;
    return false;
}

static struct term of_slot(const struct slot *slot) {
    if (!slot->has_run) return UNDEFINED;
    if (slot->kept) return (struct term){S_TEXT, {.p = slot->kept}};
    return (struct term){slot->shape == S_NOTHING && slot->usable ? S_POINTER : slot->shape, slot->value};
}

static struct term builtin(enum node name, const struct term *args) {
    struct term a = args[0], b = args[1];
    switch (name) {
    case N_STRLEN: return is_text(a) ? integer(strlen(a.value.p)) : UNDEFINED;
    case N_SAME_TEXT: return (!a.value.p || is_text(a)) && (!b.value.p || is_text(b)) ? integer(test_same_text(a.value.p, b.value.p)) : UNDEFINED;
    case N_SAME_BYTES: return has_bytes(a, args[2].value.i) && has_bytes(b, args[2].value.i) ? integer(test_same_bytes(a.value.p, b.value.p, args[2].value.i)) : UNDEFINED;
    case N_CONTAINS: return is_text(a) && is_text(b) ? integer(test_contains(a.value.p, b.value.p)) : UNDEFINED;
    case N_TERMINATED: return a.value.p && has_bytes(a, b.value.i) ? integer(test_terminated(a.value.p, b.value.i)) : UNDEFINED;
    case N_DIGEST: return has_bytes(a, b.value.i) ? integer(test_digest(a.value.p, b.value.i)) : UNDEFINED;
    default: return integer(test_is_near(as_real(a), as_real(b)));
    }
}

static struct term combine_reals(enum node operator, double a, double b) {
    switch (operator) {
    case N_EQUAL: return integer(test_same_number(a, b));
    case N_UNEQUAL: return integer(!test_same_number(a, b));
    case N_ADD: return real(a + b);
    case N_SUBTRACT: return real(a - b);
    case N_MULTIPLY: return real(a * b);
    case N_DIVIDE: return b == 0 ? UNDEFINED : real(a / b);
    default: break;
    }
    if (a != a || b != b) return UNDEFINED;
    return integer(operator == N_LESS ? a < b : operator == N_AT_MOST ? a <= b : operator == N_MORE ? a > b : a >= b);
}

static long long combine(enum node operator, long long left, long long right) {
    unsigned long long a = left, b = right;
    switch (operator) {
    case N_BIT_OR: return left | right;
    case N_BIT_AND: return left & right;
    case N_EQUAL: return left == right;
    case N_UNEQUAL: return left != right;
    case N_LESS: return left < right;
    case N_AT_MOST: return left <= right;
    case N_MORE: return left > right;
    case N_AT_LEAST: return left >= right;
    case N_ADD: return a + b;
    case N_SUBTRACT: return a - b;
    case N_MULTIPLY: return a * b;
    case N_DIVIDE: return right == 0 ? 0 : right == -1 ? (long long)-a : left / right;
    case N_REMAINDER: return right == 0 || right == -1 ? 0 : left % right;
    default: holdfast_fault("unknown operator");
    }
}

static struct term evaluate(bool is_wanted);

/* An observer's edges are not the sequence's, and a crash in it counts as one while reading. */
static struct term call(bool is_wanted) {
    const struct holdfast_thunk *thunk = TAKE_THUNK();
    struct term result = {TAKE_SHAPE()};
    holdfast_value args[MAX_ARGS];
    for (size_t at = 0, count = TAKE_BELOW(uint8_t, MAX_ARGS + 1); at < count; at++) {
        bool wants_real = TAKE(uint8_t);
        struct term arg = evaluate(is_wanted);
        if (arg.shape == S_NOTHING || (is_pointer(arg) && !has_bytes(arg, 1))) is_wanted = false;
        args[at] = wants_real ? real(as_real(arg)).value : arg.value;
    }
    if (!is_wanted) return UNDEFINED;
    int error = errno;
    holdfast_report->reading = holdfast_in_library = holdfast_is_observing = true;
    if (holdfast_perform(thunk, args, &result.value)) result = UNDEFINED;
    holdfast_report->reading = holdfast_in_library = holdfast_is_observing = false;
    errno = error;
    return result;
}

/* False and anything is false, and true or anything is true, even where the other side has no value. */
static struct term logic(bool deciding, bool is_wanted) {
    struct term left = evaluate(is_wanted);
    bool is_decided = left.shape != S_NOTHING && is_true(left) == deciding;
    struct term right = evaluate(is_wanted && !is_decided);
    if (is_decided || (right.shape != S_NOTHING && is_true(right) == deciding)) return integer(deciding);
    return left.shape == S_NOTHING || right.shape == S_NOTHING ? UNDEFINED : integer(!deciding);
}

/* Always reads one whole expression. If its value is not wanted, it calls nothing. */
static struct term evaluate(bool is_wanted) {
    enum node node = TAKE(uint8_t);
    switch (node) {
    case N_INT: return integer(TAKE(long long));
    case N_FLOAT: return real(TAKE(double));
    case N_TEXT: return (struct term){S_TEXT, {.p = (void *)TAKE_TEXT()}};
    case N_PARAM: {
        holdfast_value value = holdfast_args[TAKE_BELOW(uint8_t, MAX_ARGS)];
        return (struct term){TAKE_SHAPE(), value};
    }
    case N_CONTENT: {
        const struct slot *slot = &holdfast_step[TAKE_BELOW(uint8_t, MAX_ARGS + 1)];
        return (struct term){slot->shape, slot->value};
    }
    case N_CAPACITY: return integer(holdfast_step[TAKE_BELOW(uint8_t, MAX_ARGS + 1)].capacity);
    case N_SLOT: return of_slot(&holdfast_slots[TAKE_BELOW(uint16_t, SLOTS)]);
    case N_OLD: return olds[TAKE_BELOW(uint8_t, MAX_OLD)];
    case N_CALL: return call(is_wanted);
    case N_OR:
    case N_AND: return logic(node == N_OR, is_wanted);
    default: break;
    }
    struct term args[3] = {0};
    size_t count = node == N_NOT || node == N_STRLEN ? 1 : node == N_SAME_BYTES ? 3 : 2;
    for (size_t at = 0; at < count; at++) if ((args[at] = evaluate(is_wanted)).shape == S_NOTHING) is_wanted = false;
    if (!is_wanted) return UNDEFINED;
    if (node == N_NOT) return integer(!is_true(args[0]));
    if (node < N_OR) return builtin(node, args);
    if (args[0].shape == S_FLOAT || args[1].shape == S_FLOAT) return combine_reals(node, as_real(args[0]), as_real(args[1]));
    return integer(combine(node, args[0].value.i, args[1].value.i));
}

bool holdfast_conditions_hold(bool is_wanted) {
    for (size_t count = TAKE(uint16_t); count > 0; count--) {
        struct term term = evaluate(is_wanted);
        if (term.shape != S_NOTHING && !is_true(term)) is_wanted = false;
    }
    return is_wanted;
}

void holdfast_remember(bool is_wanted) {
    for (size_t at = 0, count = TAKE(uint8_t); at < count; at++) {
        struct term *old = &olds[at];
        *old = evaluate(is_wanted);
        if (is_wanted && old->shape == S_TEXT && old->value.p) *old = is_text(*old) ? (struct term){S_TEXT, {.p = holdfast_keep(old->value.p)}} : UNDEFINED;
    }
}

void holdfast_judge(enum fact kind, unsigned index, bool is_wanted) {
    struct { uint32_t held, broken; } verdicts = {0, 0};
    size_t count = TAKE(uint8_t);
    if (count > MAX_CLAIMS) holdfast_fault("a step has too many claims");
    for (size_t at = 0; at < count; at++) {
        struct term given = evaluate(is_wanted);
        bool applies = is_wanted && given.shape != S_NOTHING && is_true(given);
        struct term claim = evaluate(applies);
        if (applies && claim.shape != S_NOTHING) *(is_true(claim) ? &verdicts.held : &verdicts.broken) |= 1U << at;
    }
    if (verdicts.held | verdicts.broken) holdfast_fact(kind, index, &verdicts, sizeof verdicts);
}
