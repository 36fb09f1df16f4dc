/* What the generated half of the harness gives to the fixed half. */
#ifndef HOLDFAST_THUNKS_H
#define HOLDFAST_THUNKS_H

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
extern void *const holdfast_callbacks[];

#endif
