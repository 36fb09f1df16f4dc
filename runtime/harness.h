/* The fixed half of the harness. src/exec/harness/encode.ts and decode.ts describe the bytes that it reads and writes. */
#ifndef HOLDFAST_HARNESS_H
#define HOLDFAST_HARNESS_H

#define _GNU_SOURCE
#include <sanitizer/asan_interface.h>
#include <stdbool.h>
#include <stdint.h>

#include "thunks.h"

enum { MAX_ARGS = 15, MAX_STEPS = 64, SLOTS = MAX_STEPS * (MAX_ARGS + 1) };
enum ending { CLEAN, CRASH, HANG, EXIT, ESCAPE, EXCESS, MISUSE, LEAK };
enum mode { TRACE = 1, ALONE = 2, DISTURB = 4, SET_KNOWN = 8, SILENT = 16, COMPARE_MODE = 32, LONG_TEXTS = 64 };
enum fact { F_INT, F_UNSIGNED, F_FLOAT, F_NULL, F_POINTER, F_TEXT, F_BYTES, F_FREED, F_OPENED, F_GROWTH, F_CALLBACKS,
            F_CALLBACK_LOG, F_FEATURES, F_PROMISES, F_CHECKS, F_NUMBERS, F_TEXTS, F_THROWN, F_COLLECTED, F_PRINTED };
enum shape { S_NOTHING, S_SIGNED, S_UNSIGNED, S_FLOAT, S_POINTER, S_TEXT, S_STRUCT };

/* A step's result is in its first slot, and its arguments are in those that follow. */
struct slot {
    holdfast_value value;
    enum shape shape;
    bool usable, writable, has_run;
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

/* It lies in memory shared with the parent and is kept up to date, so a crash leaves it true. Facts follow it. */
struct __attribute__((packed)) report {
    uint32_t size;
    uint8_t ending, at, reading, novel;
    uint32_t cost;
    uint64_t skipped;
};

/* server.c */
extern struct report *holdfast_report;
extern unsigned holdfast_mode;
void holdfast_fact(enum fact kind, unsigned subject, const void *payload, size_t size);
_Noreturn void holdfast_end(enum ending ending);
_Noreturn void holdfast_fault(const char *what);

/* conditions.c. Each reads its part of a step, and evaluates it only if that is wanted. */
bool holdfast_conditions_hold(bool is_wanted);
void holdfast_remember(bool is_wanted);
void holdfast_judge(enum fact kind, unsigned index, bool is_wanted);

/* interpreter.c */
extern struct slot holdfast_slots[], *holdfast_step;
extern holdfast_value holdfast_args[MAX_ARGS];
extern const uint8_t *holdfast_code, *holdfast_code_end;
const char *holdfast_perform(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result);
char *holdfast_keep(const char *text);
void holdfast_interpret(const uint8_t *code, size_t size);
void holdfast_path_used(const char *path);
bool holdfast_is_input(uint64_t value, size_t width);

/* comparisons.c */
void holdfast_forget_comparisons(void);

/* meters.c */
extern uint32_t holdfast_chosen_mutant;
extern bool holdfast_in_library, holdfast_is_observing;
extern long holdfast_blocks;
size_t holdfast_edge_count(void);
void holdfast_count_result(unsigned thunk, long long result);
void holdfast_reset_meters(void);
bool holdfast_is_novel(const uint8_t *known);
void holdfast_read_meters(uint8_t *known);

/* fence.c */
extern bool holdfast_has_printed;
void holdfast_prepare_world(void);
/* As the unused third argument of a system call, this lets the server fork and kill past the filter. */
enum { SERVERS_OWN = 0x686f6c64 };
void holdfast_watch_system_calls(void);
void holdfast_enter_fence(void);
enum ending holdfast_tidy_world(void);

#endif
