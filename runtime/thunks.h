/* What the generated half of the harness gives to the fixed half. */
#ifndef HOLDFAST_THUNKS_H
#define HOLDFAST_THUNKS_H

#ifdef __cplusplus
extern "C" {
#endif

#define HOLDFAST_DECLARATIONS_ONLY
#include "suite/holdfast_compare.h"
#include "suite/holdfast_data.h"

typedef union {
    long long i;
    double f;
    void *p;
} holdfast_value;

/* Performs one operation. When the result is a struct, `result->p` already points to `size` zeroed bytes. */
struct holdfast_thunk {
    void (*call)(holdfast_value *args, holdfast_value *result);
    size_t size;
    int is_call; /* of one of the library's functions */
};

extern const struct holdfast_thunk holdfast_thunks[];
/* Callbacks, and the functions that turn a pointer to a class into one to its base. */
extern void *const holdfast_callbacks[];
extern const size_t holdfast_thunk_count, holdfast_callback_count;
/* Performs a thunk. Gives NULL, or the name of the type that it threw. */
const char *holdfast_catch(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result);

/* What the fixed half gives in return: a copy of a string that lasts as long as the sequence. It ends at a zero. */
void *holdfast_lend(const char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
