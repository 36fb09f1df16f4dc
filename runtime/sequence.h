/* The sequence that is being run: its code, its values and its memory. src/exec/harness/encode.ts describes the code. */
#ifndef HOLDFAST_SEQUENCE_H
#define HOLDFAST_SEQUENCE_H

#include "run.h"

#include "thunks.h"

#include <sanitizer/asan_interface.h>

enum { MAX_ARGS = 15, MAX_STEPS = 192, SLOTS = MAX_STEPS * (MAX_ARGS + 1) };
enum shape { S_NOTHING, S_SIGNED, S_UNSIGNED, S_FLOAT, S_POINTER, S_TEXT, S_STRUCT };

/* A step's result is in its first slot, and its arguments are in those that follow. */
struct slot {
    holdfast_value value;
    enum shape shape;
    bool usable, writable, has_run, is_freed;
    bool is_call; /* of a result: whether its step calls the library, and not a helper */
    uint8_t width;
    uint32_t capacity; /* in bytes */
    void *cell;
    char *kept; /* a string as it was when the step gave it */
    struct slot *source;
};

/* These read a sequence's code, and trust none of it. */
#define WELL_FORMED(condition) ((condition) ? (void)0 : holdfast_fault("a sequence is malformed"))
#define TAKE_BYTES(size) ({ size_t wanted = (size); WELL_FORMED(wanted <= (size_t)(holdfast_code_end - holdfast_code)); (holdfast_code += wanted) - wanted; })
#define TAKE(type) ({ type taken; __builtin_memcpy(&taken, TAKE_BYTES(sizeof taken), sizeof taken); taken; })
#define TAKE_BELOW(type, limit) ({ type below = TAKE(type); WELL_FORMED(below < (limit)); below; })
#define TAKE_SHAPE() TAKE_BELOW(uint8_t, S_STRUCT + 1)
#define TAKE_TEXT() ((const char *)TAKE_BYTES(strnlen((const char *)holdfast_code, holdfast_code_end - holdfast_code) + 1))
#define TAKE_THUNK() (&holdfast_thunks[TAKE_BELOW(uint16_t, holdfast_thunk_count)])

extern struct slot holdfast_slots[], *holdfast_step;
extern holdfast_value holdfast_args[MAX_ARGS];
extern const uint8_t *holdfast_code, *holdfast_code_end;
/* Whether the library has left a call of this sequence by longjmp. */
extern bool holdfast_has_jumped;

void holdfast_begin_sequence(const uint8_t *code, size_t size);
extern size_t holdfast_block_count;
/* Frees all but the first of the sequence's blocks. It is misuse if the library has freed one. */
void holdfast_free_blocks(size_t kept);
void holdfast_finish_sequence(void);

/* A heap block that lasts as long as the sequence. Each buffer has its own, so AddressSanitizer guards both its ends. */
void *holdfast_block(size_t size, int fill);
bool holdfast_is_block(const void *pointer);
/* A copy in such a block. */
char *holdfast_keep(const char *text);

/* Gives NULL if the call returned, and else the name of what it threw. */
const char *holdfast_perform(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result);

#endif
