#include "interpreter.h"

#include "comparisons.h"
#include "conditions.h"
#include "meters.h"
#include "report.h"
#include "sequence.h"
#include "states.h"

#include <errno.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/msan_interface.h>

#ifndef LARGEST_BLOCK
#define LARGEST_BLOCK (1 << 26)
#endif
enum { LONGEST_TEXT = 1024, LONGEST_COMPARED = 1 << 16, NONE = 0xff, NO_SLOT = 0xffff };
/* AddressSanitizer fills each new block with this byte. A longer stretch of it is room for items, and no field. */
enum { UNSET_BYTE = 0xbe, LONGEST_FIELDS = 24 };
enum { ADDRESS_BITS = 48 };
enum argument { A_VALUE, A_BYTES, A_REPEAT, A_NOISE, A_SPACE, A_POINTERS, A_CELL, A_CALLBACK, A_REF, A_REST };
enum use { IF_LIVE, IF_ON_HEAP, EVEN_IF_FREED, EVEN_IF_NULL };
enum loop_kind { L_WHILE_SAME, L_PLAIN, L_NUMBERS, L_KEYS, L_BEGIN, L_END };

struct loop {
    unsigned limit; /* 0 for a single call */
    enum loop_kind kind;
    long long operand; /* the result to go on with, or the position of the argument that counts */
    const uint8_t *conditions;
};

/* Where a loop of several steps begins. Each round takes back what the one before it allocated and reported. */
static struct beginning {
    const uint8_t *code;
    size_t pointer_count, block_count, report_size;
    uint8_t index;
} beginnings[MAX_STEPS];
static size_t depth;
static enum loop_kind last_kind;

static struct slot *pointers[SLOTS];
static size_t pointer_count, arg_count;
static struct __attribute__((packed)) fill { uint8_t filled, byte, step; } fill;
static bool runnable, has_checks, is_abandoned;

/* While it is set, AddressSanitizer keeps local arrays off the stack, where no fill reaches them. */
extern int __asan_option_detect_stack_use_after_return __attribute__((weak));

static bool is_comparing(void) { return holdfast_mode & COMPARE_MODE; }
static int fill_byte(void) { return holdfast_mode & DISTURB ? 0xa5 : 0; }

static holdfast_value load(const void *cell, enum shape shape, size_t width) {
    holdfast_value value = {0};
    memcpy(&value, cell, width);
    if (shape == S_FLOAT && width == sizeof(float)) value.f = *(const float *)cell;
    if (shape == S_SIGNED) value.i = (long long)((unsigned long long)value.i << (64 - 8 * width)) >> (64 - 8 * width);
    return value;
}

static struct slot *earlier(enum use use) {
    struct slot *source = &holdfast_slots[TAKE_BELOW(uint16_t, SLOTS)];
    if (use == EVEN_IF_FREED && source->is_freed) return source;
    if (use == EVEN_IF_NULL && source->has_run && !source->value.p) return source;
    bool is_pointer = source->shape == S_POINTER || source->shape == S_TEXT;
    if (!source->usable || (is_pointer && __asan_address_is_poisoned(source->value.p))) runnable = false;
    return source;
}

static holdfast_value bytes(enum argument kind, struct slot *slot) {
    uint32_t size = slot->capacity = TAKE_BELOW(uint32_t, LARGEST_BLOCK);
    bool is_terminated = TAKE(uint8_t);
    slot->writable = TAKE(uint8_t);
    char *buffer = holdfast_block(size + is_terminated, kind == A_SPACE ? fill_byte() : 0);
    if (kind == A_NOISE) test_fill_noise(buffer, size, TAKE(uint16_t));
    if (kind == A_BYTES) memcpy(buffer, TAKE_BYTES(size), size);
    if (kind == A_BYTES && is_comparing()) holdfast_note_bytes(holdfast_code - size, size);
    if (kind == A_REPEAT) {
        const char *pattern = TAKE_TEXT();
        WELL_FORMED(*pattern != '\0' || size == 0);
        test_fill_repeating(buffer, size, pattern);
    }
    slot->usable = true;
    return slot->value = (holdfast_value){.p = buffer};
}

static holdfast_value argument(struct slot *slot) {
    enum argument kind = TAKE(uint8_t);
    struct slot inner = {0};
    switch (kind) {
    case A_VALUE: {
        holdfast_value value = TAKE(holdfast_value);
        if (is_comparing()) holdfast_note_number(value.i);
        return value;
    }
    case A_CALLBACK:
        return (holdfast_value){.p = holdfast_callbacks[TAKE_BELOW(uint16_t, holdfast_callback_count)]};
    case A_REST: {
        uint32_t total = TAKE(uint32_t);
        return (holdfast_value){.i = (long long)(total - (unsigned long long)earlier(IF_LIVE)->value.i)};
    }
    case A_REF: {
        enum use use = TAKE(uint8_t);
        struct slot *source = slot->source = earlier(use);
        if (runnable && use == IF_ON_HEAP && (!__sanitizer_get_ownership(source->value.p) || holdfast_is_block(source->value.p))) runnable = false;
        slot->capacity = source->capacity;
        uint16_t to_base = TAKE(uint16_t);
        WELL_FORMED(to_base == NO_SLOT || to_base < holdfast_callback_count);
        if (to_base == NO_SLOT || !runnable) return source->value;
        return (holdfast_value){.p = ((void *(*)(void *))holdfast_callbacks[to_base])(source->value.p)};
    }
    case A_POINTERS: {
        size_t count = TAKE(uint16_t);
        void **items = holdfast_block(slot->capacity = count * sizeof *items, 0);
        for (size_t at = 0; at < count; at++) items[at] = argument(&inner).p;
        return slot->value = (holdfast_value){.p = items};
    }
    case A_CELL: {
        slot->shape = TAKE_SHAPE();
        slot->capacity = slot->width = TAKE_BELOW(uint8_t, sizeof slot->value + 1);
        WELL_FORMED(slot->width > 0);
        slot->value = argument(&inner);
        slot->cell = memcpy(holdfast_block(slot->width, 0), &slot->value, slot->width);
        if (slot->shape == S_FLOAT && slot->width == sizeof(float)) *(float *)slot->cell = (float)slot->value.f;
        return (holdfast_value){.p = slot->cell};
    }
    default:
        if (kind > A_SPACE) holdfast_fault("unknown argument");
        return bytes(kind, slot);
    }
}

static void observe_text(struct slot *slot) {
    static struct { uint32_t length; char start[LONGEST_COMPARED]; } text;
    holdfast_report->reading = true;
    slot->capacity = text.length = strlen(slot->value.p);
    holdfast_report->reading = false;
    if (has_checks) slot->kept = holdfast_keep(slot->value.p);
    size_t most = holdfast_mode & LONG_TEXTS ? LONGEST_COMPARED : LONGEST_TEXT;
    size_t shown = text.length < most ? text.length : most;
    memcpy(text.start, slot->value.p, shown);
    holdfast_fact(F_TEXT, slot - holdfast_slots, &text, sizeof text.length + shown);
}

static bool is_unset(const uint8_t *byte) {
#if HAS_MEMORY_SANITIZER
    return __msan_test_shadow(byte, 1) == 0;
#else
    return *byte == UNSET_BYTE;
#endif
}

static void fill_fields(uint8_t *object) {
    size_t size = __sanitizer_get_ownership(object) ? __sanitizer_get_allocated_size(object) : 0;
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && is_unset(object + end);) end++;
        if (end - start <= LONGEST_FIELDS) memset(object + start, fill.byte, end - start);
    }
}

static void observe(struct slot *slot) {
    slot->usable = slot->shape != S_NOTHING;
    if (slot->shape == S_NOTHING || slot->shape == S_STRUCT) return;
    if (slot->shape <= S_FLOAT) return holdfast_fact(F_INT + (slot->shape - S_SIGNED), slot - holdfast_slots, &slot->value, sizeof slot->value);
    if (!(slot->usable = slot->value.p != NULL)) return holdfast_fact(F_NULL, slot - holdfast_slots, NULL, 0);
    /* A value that no address can have, such as one that was never set, has no shadow to look at. No step may use it. */
    if ((uintptr_t)slot->value.p >> ADDRESS_BITS && slot->shape != S_TEXT) slot->usable = false;
    uint16_t same = NO_SLOT;
    for (size_t at = pointer_count; at-- > 0;) if (pointers[at]->usable && pointers[at]->value.p == slot->value.p) same = pointers[at] - holdfast_slots;
    pointers[pointer_count++] = slot;
    if ((holdfast_filled & FILLS_FIELDS) && slot->shape == S_POINTER && same == NO_SLOT) fill_fields(slot->value.p);
    if (slot->shape == S_TEXT) observe_text(slot);
    else holdfast_fact(F_POINTER, slot - holdfast_slots, &same, sizeof same);
    if (has_checks && slot->shape == S_POINTER && __sanitizer_get_ownership(slot->value.p)) slot->capacity = __sanitizer_get_allocated_size(slot->value.p);
    /* What a pipe lends is as long as the pipe says. */
    else if (has_checks && slot->shape == S_POINTER && !holdfast_step->is_call) slot->capacity = test_lent;
}

static void note_freed(uint8_t index) {
    for (size_t at = 0; at < pointer_count; at++) {
        if (!pointers[at]->usable || !__asan_address_is_poisoned(pointers[at]->value.p)) continue;
        pointers[at]->usable = false;
        pointers[at]->is_freed = true;
        holdfast_fact(F_FREED, pointers[at] - holdfast_slots, &index, sizeof index);
    }
}

static void observe_buffers(size_t steps) {
    for (struct slot *slot = holdfast_slots; slot < holdfast_slots + steps * (MAX_ARGS + 1); slot++) {
        if (!slot->writable || __asan_address_is_poisoned(slot->value.p)) continue;
        const uint8_t *buffer = slot->value.p;
        size_t size = slot->capacity;
        while (size > 0 && buffer[size - 1] == fill_byte()) size--;
        holdfast_fact(F_BYTES, slot - holdfast_slots, buffer, size);
    }
    char collected[LONGEST_TEXT];
    holdfast_fact(F_COLLECTED, 0, collected, test_feed(collected, sizeof collected));
    holdfast_fact(F_CALLBACKS, 0, &test_callback_calls, sizeof test_callback_calls);
    holdfast_fact(F_CALLBACK_LOG, 0, test_callback_log, strlen(test_callback_log));
}

void holdfast_path_used(const char *path) {
    for (size_t at = 1; at <= arg_count; at++) {
        struct slot *slot = &holdfast_step[at];
        if (!slot->usable) continue;
        /* The library may open a copy of the name, or the name with something added. */
        bool is_start = slot->capacity >= 4 && strlen(path) >= slot->capacity && memcmp(path, slot->value.p, slot->capacity) == 0;
        if (slot->value.p == path || is_start) holdfast_fact(F_OPENED, slot - holdfast_slots, NULL, 0);
    }
}

static __attribute__((noinline)) void fill_stack(int byte) {
    char room[1 << 15];
    memset(room, byte, sizeof room);
    __asm__ volatile("" : : "r"(room) : "memory");
}

/*
 * Prepares a loop's next round, if there is one. A loop that would break a precondition, or work until that counts as a
 * hang, is abandoned: it and the steps after it count as skipped, since no program with this loop would be fair.
 */
static bool goes_on(const struct loop *loop, unsigned round) {
    if (round >= loop->limit || (loop->kind == L_WHILE_SAME && holdfast_step->value.i != loop->operand)) return false;
    if (loop->kind == L_NUMBERS) holdfast_args[loop->operand].i = round;
    if (loop->kind == L_KEYS) {
        char key[16];
        snprintf(key, sizeof key, "k%04u", round);
        holdfast_args[loop->operand].p = holdfast_keep(key);
    }
    const uint8_t *rest = holdfast_code;
    holdfast_code = loop->conditions;
    is_abandoned = !holdfast_conditions_hold(true) || (loop->kind != L_WHILE_SAME && holdfast_is_half_spent());
    holdfast_code = rest;
    return !is_abandoned;
}

static void skip(uint8_t index) {
    holdfast_report->skipped[index / 8] |= 1 << index % 8;
    test_spoil();
}

/* Whether it made exactly one call. */
static bool run_step(uint8_t index, bool is_cleanup) {
    holdfast_step = memset(&holdfast_slots[index * (MAX_ARGS + 1)], 0, (MAX_ARGS + 1) * sizeof *holdfast_slots);
    runnable = is_cleanup || !(holdfast_has_jumped || is_abandoned); /* After a jump, objects are good only for destroying. */
    if (is_comparing()) holdfast_begin_comparing();
    const struct holdfast_thunk *thunk = TAKE_THUNK();
    holdfast_step->is_call = thunk->is_call;
    holdfast_begin_states(index, thunk - holdfast_thunks);
    arg_count = TAKE_BELOW(uint8_t, MAX_ARGS + 1);
    for (size_t at = 0; at < arg_count; at++) holdfast_args[at] = argument(&holdfast_step[1 + at]);
    struct loop loop = {TAKE(uint16_t)};
    if (loop.limit > 0) loop.kind = TAKE_BELOW(uint8_t, L_END + 1), loop.operand = TAKE(long long);
    last_kind = loop.kind;
    WELL_FORMED(loop.kind < L_NUMBERS || (unsigned long long)loop.operand < arg_count);
    loop.conditions = holdfast_code;
    runnable = holdfast_conditions_hold(runnable);
    holdfast_remember(runnable);
    holdfast_step->shape = TAKE_SHAPE();
    uint8_t initialised = TAKE(uint8_t);
    WELL_FORMED(initialised == NONE || initialised < arg_count);
    long long success = initialised == NONE ? 0 : TAKE(long long);
    if (!runnable) {
        memset(holdfast_step, 0, (MAX_ARGS + 1) * sizeof *holdfast_slots);
        skip(index);
        return false;
    }

    if (holdfast_step->shape == S_STRUCT) holdfast_step->value.p = holdfast_block(thunk->size, 0);
    long before = holdfast_blocks;
    holdfast_filled = fill.step == NONE || fill.step == index ? fill.filled : 0;
    if (fill.filled) fill_stack(holdfast_filled & FILLS_STACK ? fill.byte : 0);
    else if (holdfast_mode & DISTURB) fill_stack(0x5a);
    const char *thrown;
    unsigned round = 0;
    do {
        holdfast_in_library = true;
        thrown = holdfast_perform(thunk, holdfast_args, &holdfast_step->value);
        holdfast_in_library = false;
    } while (!thrown && goes_on(&loop, ++round));
    if (is_abandoned && !is_cleanup) skip(index);
    if (thrown) {
        if (initialised != NONE && holdfast_step[1 + initialised].source) holdfast_step[1 + initialised].source->usable = false;
        /* A test of a repeated call could not say in which round it throws, so the step counts as skipped. */
        if (loop.limit > 0) skip(index);
        note_freed(index);
        holdfast_fact(F_THROWN, index, thrown, strlen(thrown));
        return false;
    }

    if (initialised != NONE && holdfast_step->value.i != success && holdfast_step[1 + initialised].source) holdfast_step[1 + initialised].source->usable = false;
    if (thunk->is_call && (holdfast_step->shape == S_SIGNED || holdfast_step->shape == S_UNSIGNED)) holdfast_count_result(thunk - holdfast_thunks, holdfast_step->value.i);
    note_freed(index);
    observe(holdfast_step);
    for (struct slot *slot = holdfast_step + 1; slot <= holdfast_step + arg_count; slot++) {
        if (!slot->cell) continue;
        slot->value = load(slot->cell, slot->shape, slot->width);
        slot->capacity = 0;
        observe(slot);
    }
    holdfast_fact(F_GROWTH, index, &(int32_t){holdfast_blocks - before}, sizeof(int32_t));
    for (size_t at = 0; at <= arg_count; at++) holdfast_step[at].has_run = true;
    return loop.limit == 0;
}

/* Begins or ends a loop of several steps, if the step at `index` does. Gives the index after which the run goes on. */
static uint8_t follow_loop(uint8_t index) {
    if (last_kind == L_BEGIN) beginnings[depth++] = (struct beginning){holdfast_code, pointer_count, holdfast_block_count, holdfast_report->size, index};
    if (last_kind != L_END || depth == 0) return index;
    if (!holdfast_step->value.i) return depth--, index;
    const struct beginning *beginning = &beginnings[depth - 1];
    holdfast_free_blocks(beginning->block_count);
    holdfast_code = beginning->code;
    pointer_count = beginning->pointer_count;
    holdfast_report->size = beginning->report_size;
    return beginning->index;
}

void holdfast_interpret(const uint8_t *code, size_t size) {
    holdfast_begin_sequence(code, size);
    holdfast_forget_comparisons();
    pointer_count = depth = 0;
    is_abandoned = false;
    errno = 0;
    uint8_t body = TAKE(uint8_t), total = TAKE(uint8_t);
    has_checks = TAKE(uint8_t);
    holdfast_chosen_mutant = TAKE(uint32_t);
    fill = TAKE(struct fill);
    holdfast_filled = 0, holdfast_fill_byte = fill.byte;
    if (holdfast_mode & DEAD_STACK) __asan_option_detect_stack_use_after_return = !fill.filled;
    if (total > MAX_STEPS) holdfast_fault("a sequence is too long");
    for (uint8_t index = 0; index < total; index++) {
        holdfast_report->at = index;
        holdfast_judge(F_PROMISES, index, run_step(index, index >= body));
        holdfast_judge(F_CHECKS, index, holdfast_step->has_run);
        index = follow_loop(index);
        if (index + 1 == body && (holdfast_mode & TRACE)) observe_buffers(body);
    }
    holdfast_finish_sequence();
}
