#include "site.h"

#include <stdlib.h>
#include <unwind.h>

enum { MAX_FUNCTIONS = 1 << 18, MOST_FRAMES = 96, FRAMES_OF_LEAVES = 32, IS_ENTRY = 1 };

/* The library's functions are those with edge counters. That leaves out callbacks, and the C++ standard library's templates. */
static uintptr_t functions[MAX_FUNCTIONS];
static size_t function_count;

static int by_address(const void *a, const void *b) {
    return (*(const uintptr_t *)a > *(const uintptr_t *)b) - (*(const uintptr_t *)a < *(const uintptr_t *)b);
}

/* The compiler's table has an address and a word of flags for each edge. */
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *stop) {
    if (function_count > 0) return;
    for (; start < stop && function_count < MAX_FUNCTIONS; start += 2) if (start[1] & IS_ENTRY) functions[function_count++] = start[0];
    qsort(functions, function_count, sizeof *functions, by_address);
}

struct walk {
    bool is_recursing;
    int depth;
    uintptr_t site;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *state) {
    struct walk *walk = state;
    uintptr_t function = _Unwind_GetRegionStart(frame), address = _Unwind_GetIP(frame);
    bool is_library = bsearch(&function, functions, function_count, sizeof *functions, by_address);
    bool is_in_cycle = walk->is_recursing && walk->depth >= FRAMES_OF_LEAVES;
    if (is_library && (walk->site == 0 || (is_in_cycle && address < walk->site))) walk->site = address;
    /* The frames at the top of a full stack are whatever happened not to fit, so they count only if there are no more. */
    if (++walk->depth == FRAMES_OF_LEAVES && walk->is_recursing) walk->site = 0;
    return walk->depth == MOST_FRAMES || (walk->site != 0 && !walk->is_recursing) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static uintptr_t find_site(bool is_recursing) {
    struct walk walk = {is_recursing};
    _Unwind_Backtrace(visit, &walk);
    return walk.site;
}

uintptr_t holdfast_innermost_site(void) { return find_site(false); }
uintptr_t holdfast_recursing_site(void) { return find_site(true); }
