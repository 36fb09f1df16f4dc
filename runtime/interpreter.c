/* Runs one encoded sequence. Each buffer is a heap block of its own, so AddressSanitizer guards both its ends. */
#include "harness.h"

#include <errno.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

enum { SLOTS = MAX_STEPS * (MAX_ARGS + 1), MAX_BLOCKS = 4096, MAX_DEPTH = 256, LONGEST_TEXT = 1024, NONE = 0xff, NO_SLOT = 0xffff };
enum argument { A_VALUE, A_BYTES, A_REPEAT, A_NOISE, A_SPACE, A_POINTERS, A_CELL, A_CALLBACK, A_REF, A_REST };
enum shape { S_NOTHING, S_SIGNED, S_UNSIGNED, S_FLOAT, S_POINTER, S_TEXT, S_STRUCT };
enum condition { C_END, C_NUMBER, C_PARAM, C_CONTENT, C_CAPACITY, C_NOT, C_OR, C_AND, C_BIT_OR, C_BIT_AND, C_EQUAL, C_UNEQUAL,
                 C_LESS, C_AT_MOST, C_MORE, C_AT_LEAST, C_ADD, C_SUBTRACT, C_MULTIPLY, C_DIVIDE, C_REMAINDER };

/* A step's result is in its first slot, and its arguments are in those that follow. */
static struct slot {
    holdfast_value value;
    enum shape shape;
    bool usable, writable;
    uint32_t capacity; /* in bytes */
    void *cell;
    uint8_t width;
    struct slot *source;
} slots[SLOTS];

static const uint8_t *code;
static void *blocks[MAX_BLOCKS];
static struct slot *pointers[SLOTS], *step;
static size_t block_count, pointer_count, arg_count;
static bool runnable;

#define TAKE(type) ({ type taken; __builtin_memcpy(&taken, code, sizeof taken); code += sizeof taken; taken; })

static int fill_byte(void) { return holdfast_mode & DISTURB ? 0xa5 : 0; }

static void *block(size_t size, int fill) {
    if (block_count == MAX_BLOCKS) holdfast_end(EXCESS);
    return blocks[block_count++] = memset(malloc(size), fill, size);
}

static bool is_own(const void *pointer) {
    for (size_t at = 0; at < block_count; at++) if (blocks[at] == pointer) return true;
    return false;
}

static holdfast_value load(const void *cell, enum shape shape, size_t width) {
    holdfast_value value = {0};
    memcpy(&value, cell, width);
    if (shape == S_FLOAT && width == sizeof(float)) value.f = *(const float *)cell;
    if (shape == S_SIGNED) value.i = (long long)((unsigned long long)value.i << (64 - 8 * width)) >> (64 - 8 * width);
    return value;
}

static struct slot *earlier(void) {
    struct slot *source = &slots[TAKE(uint16_t)];
    bool is_pointer = source->shape == S_POINTER || source->shape == S_TEXT;
    if (!source->usable || (is_pointer && __asan_address_is_poisoned(source->value.p))) runnable = false;
    return source;
}

static holdfast_value bytes(enum argument kind, struct slot *slot) {
    uint32_t size = slot->capacity = TAKE(uint32_t);
    bool is_terminated = TAKE(uint8_t);
    slot->writable = TAKE(uint8_t);
    char *buffer = block(size + is_terminated, kind == A_SPACE ? fill_byte() : 0);
    if (kind == A_NOISE) test_fill_noise(buffer, size, TAKE(uint16_t));
    if (kind == A_BYTES) memcpy(buffer, code, size), code += size;
    if (kind == A_REPEAT) test_fill_repeating(buffer, size, (const char *)code), code += strlen((const char *)code) + 1;
    slot->usable = true;
    return slot->value = (holdfast_value){.p = buffer};
}

static holdfast_value argument(struct slot *slot) {
    enum argument kind = TAKE(uint8_t);
    struct slot inner = {0};
    switch (kind) {
    case A_VALUE:
        return TAKE(holdfast_value);
    case A_CALLBACK:
        return (holdfast_value){.p = holdfast_callbacks[TAKE(uint16_t)]};
    case A_REST: {
        uint32_t total = TAKE(uint32_t);
        return (holdfast_value){.i = (long long)(total - (unsigned long long)earlier()->value.i)};
    }
    case A_REF: {
        bool only_heap = TAKE(uint8_t);
        struct slot *source = slot->source = earlier();
        if (runnable && only_heap && (!__sanitizer_get_ownership(source->value.p) || is_own(source->value.p))) runnable = false;
        slot->capacity = source->capacity;
        return source->value;
    }
    case A_POINTERS: {
        size_t count = TAKE(uint16_t);
        void **items = block(slot->capacity = count * sizeof *items, 0);
        for (size_t at = 0; at < count; at++) items[at] = argument(&inner).p;
        return (holdfast_value){.p = items};
    }
    case A_CELL: {
        slot->shape = TAKE(uint8_t);
        slot->capacity = slot->width = TAKE(uint8_t);
        slot->value = argument(&inner);
        slot->cell = memcpy(block(slot->width, 0), &slot->value, slot->width);
        if (slot->shape == S_FLOAT && slot->width == sizeof(float)) *(float *)slot->cell = (float)slot->value.f;
        return (holdfast_value){.p = slot->cell};
    }
    default:
        if (kind > A_SPACE) holdfast_fault("unknown argument");
        return bytes(kind, slot);
    }
}

static long long combine(enum condition operator, long long left, long long right) {
    unsigned long long a = left, b = right;
    switch (operator) {
    case C_OR: return left || right;
    case C_AND: return left && right;
    case C_BIT_OR: return left | right;
    case C_BIT_AND: return left & right;
    case C_EQUAL: return left == right;
    case C_UNEQUAL: return left != right;
    case C_LESS: return left < right;
    case C_AT_MOST: return left <= right;
    case C_MORE: return left > right;
    case C_AT_LEAST: return left >= right;
    case C_ADD: return a + b;
    case C_SUBTRACT: return a - b;
    case C_MULTIPLY: return a * b;
    case C_DIVIDE: return right == 0 ? 0 : right == -1 ? (long long)-a : left / right;
    case C_REMAINDER: return right == 0 || right == -1 ? 0 : left % right;
    default: holdfast_fault("unknown operator");
    }
}

/* Evaluates conditions in postfix form. Each leaves one value on the stack, and all must be true. */
static bool conditions_hold(const holdfast_value *args) {
    long long stack[MAX_DEPTH];
    size_t depth = 0;
    for (enum condition kind; (kind = TAKE(uint8_t)) != C_END;) {
        if (depth == MAX_DEPTH) holdfast_fault("a function has too many conditions");
        if (kind == C_NUMBER) stack[depth++] = TAKE(long long);
        else if (kind == C_PARAM) stack[depth++] = args[TAKE(uint8_t)].i;
        else if (kind == C_CONTENT) stack[depth++] = step[1 + TAKE(uint8_t)].value.i;
        else if (kind == C_CAPACITY) stack[depth++] = step[1 + TAKE(uint8_t)].capacity;
        else if (kind == C_NOT) stack[depth - 1] = !stack[depth - 1];
        else depth--, stack[depth - 1] = combine(kind, stack[depth - 1], stack[depth]);
    }
    while (depth > 0) if (!stack[--depth]) return false;
    return true;
}

static void observe_text(struct slot *slot) {
    struct { uint32_t length; char start[LONGEST_TEXT]; } text;
    holdfast_report->reading = true;
    slot->capacity = text.length = strlen(slot->value.p);
    holdfast_report->reading = false;
    size_t shown = text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT;
    memcpy(text.start, slot->value.p, shown);
    holdfast_fact(F_TEXT, slot - slots, &text, sizeof text.length + shown);
}

static void observe(struct slot *slot) {
    slot->usable = slot->shape != S_NOTHING;
    if (slot->shape == S_NOTHING || slot->shape == S_STRUCT) return;
    if (slot->shape <= S_FLOAT) return holdfast_fact(F_INT + (slot->shape - S_SIGNED), slot - slots, &slot->value, sizeof slot->value);
    if (!(slot->usable = slot->value.p != NULL)) return holdfast_fact(F_NULL, slot - slots, NULL, 0);
    uint16_t same = NO_SLOT;
    for (size_t at = pointer_count; at-- > 0;) if (pointers[at]->usable && pointers[at]->value.p == slot->value.p) same = pointers[at] - slots;
    pointers[pointer_count++] = slot;
    if (slot->shape == S_TEXT) observe_text(slot);
    else holdfast_fact(F_POINTER, slot - slots, &same, sizeof same);
}

static void note_freed(uint8_t index) {
    for (size_t at = 0; at < pointer_count; at++) {
        if (!pointers[at]->usable || !__asan_address_is_poisoned(pointers[at]->value.p)) continue;
        pointers[at]->usable = false;
        holdfast_fact(F_FREED, pointers[at] - slots, &index, sizeof index);
    }
}

static void observe_buffers(size_t steps) {
    for (struct slot *slot = slots; slot < slots + steps * (MAX_ARGS + 1); slot++) {
        if (!slot->writable || __asan_address_is_poisoned(slot->value.p)) continue;
        const uint8_t *buffer = slot->value.p;
        size_t size = slot->capacity;
        while (size > 0 && buffer[size - 1] == fill_byte()) size--;
        holdfast_fact(F_BYTES, slot - slots, buffer, size);
    }
    holdfast_fact(F_CALLBACKS, 0, &test_callback_calls, sizeof test_callback_calls);
    holdfast_fact(F_CALLBACK_LOG, 0, test_callback_log, strlen(test_callback_log));
}

void holdfast_path_used(const char *path) {
    for (size_t at = 1; at <= arg_count; at++) {
        struct slot *slot = &step[at];
        if (!slot->usable) continue;
        /* The library may open a copy of the name, or the name with something added. */
        bool is_start = slot->capacity >= 4 && strlen(path) >= slot->capacity && memcmp(path, slot->value.p, slot->capacity) == 0;
        if (slot->value.p == path || is_start) holdfast_fact(F_OPENED, slot - slots, NULL, 0);
    }
}

static __attribute__((noinline)) void soil_stack(void) {
    char room[1 << 15];
    memset(room, 0x5a, sizeof room);
    __asm__ volatile("" : : "r"(room) : "memory");
}

static void run_step(uint8_t index) {
    holdfast_value args[MAX_ARGS];
    step = memset(&slots[index * (MAX_ARGS + 1)], 0, (MAX_ARGS + 1) * sizeof *slots);
    runnable = true;
    const struct holdfast_thunk *thunk = &holdfast_thunks[TAKE(uint16_t)];
    arg_count = TAKE(uint8_t);
    for (size_t at = 0; at < arg_count; at++) args[at] = argument(&step[1 + at]);
    if (!conditions_hold(args)) runnable = false;
    step->shape = TAKE(uint8_t);
    uint8_t initialised = TAKE(uint8_t);
    long long success = initialised == NONE ? 0 : TAKE(long long);
    unsigned limit = TAKE(uint16_t);
    long long again = limit == 0 ? 0 : TAKE(long long);
    if (!runnable) {
        memset(step, 0, (MAX_ARGS + 1) * sizeof *slots);
        holdfast_report->skipped |= 1ULL << index;
        return;
    }

    if (step->shape == S_STRUCT) step->value.p = block(thunk->size, 0);
    long before = holdfast_blocks;
    if (holdfast_mode & DISTURB) soil_stack();
    holdfast_in_library = true;
    for (unsigned round = 1;; round++) {
        thunk->call(args, &step->value);
        if (round >= limit || step->value.i != again) break;
    }
    holdfast_in_library = false;

    if (initialised != NONE && step->value.i != success && step[1 + initialised].source) step[1 + initialised].source->usable = false;
    if (thunk->is_call && (step->shape == S_SIGNED || step->shape == S_UNSIGNED)) holdfast_count_result(thunk - holdfast_thunks, step->value.i);
    note_freed(index);
    observe(step);
    for (struct slot *slot = step + 1; slot <= step + arg_count; slot++) {
        if (!slot->cell) continue;
        slot->value = load(slot->cell, slot->shape, slot->width);
        slot->capacity = 0;
        observe(slot);
    }
    holdfast_fact(F_GROWTH, index, &(int32_t){holdfast_blocks - before}, sizeof(int32_t));
}

void holdfast_interpret(const uint8_t *sequence) {
    code = sequence;
    block_count = pointer_count = 0;
    test_callback_calls = 0;
    test_callback_log[0] = '\0';
    errno = 0;
    uint8_t body = TAKE(uint8_t), total = TAKE(uint8_t);
    if (total > MAX_STEPS) holdfast_fault("a sequence is too long");
    for (uint8_t index = 0; index < total; index++) {
        holdfast_report->at = index;
        run_step(index);
        if (index + 1 == body && (holdfast_mode & TRACE)) observe_buffers(body);
    }
    for (size_t at = 0; at < block_count; at++) {
        if (!__sanitizer_get_ownership(blocks[at])) holdfast_end(MISUSE);
        free(blocks[at]);
    }
}
