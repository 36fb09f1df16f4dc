#include "meters.h"

#include "ledger.h"
#include "report.h"
#include "states.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/msan_interface.h>
#include <string.h>

enum { MAX_EDGES = 1 << 22, EDGE_BUDGET = 3000000, MEMORY_BUDGET = 128 << 20, BYTES_PER_EDGE = 64 };
/* Above this size, calloc counts on fresh pages being zero. */
enum { LARGEST_FILL = 64 << 10 };
enum { MAX_THUNKS = 1 << 16, RESULT_KINDS = 5 };

static uint32_t edges = 1;
static uint32_t hits[MAX_EDGES], touched[MAX_EDGES];
static uint32_t touched_count, executed;
static size_t allocated;
bool holdfast_is_observing;
long holdfast_blocks;
uint8_t holdfast_filled, holdfast_fill_byte;

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop) {
    if (start == stop || *start != 0) return;
    if (stop - start >= MAX_EDGES - (long)holdfast_edge_count()) holdfast_fault("the library has too many edges");
    while (start < stop) *start++ = edges++;
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
    if (!holdfast_is_observing && hits[*guard]++ == 0) touched[touched_count++] = *guard;
    if ((holdfast_mode & STATES_MODE) && holdfast_in_library) holdfast_note_state(*guard << 3);
    if (++executed > EDGE_BUDGET && holdfast_in_library) holdfast_end(HANG);
}

void __sanitizer_malloc_hook(const volatile void *block, size_t size) {
    holdfast_note_allocation(block, size);
    if (!holdfast_in_library) return;
    holdfast_blocks++;
    if ((allocated += size) > MEMORY_BUDGET) holdfast_end(EXCESS);
#if HAS_MEMORY_SANITIZER
    /* A filled block counts as set. Its bytes stay, since calloc has already cleared them. */
    if (holdfast_filled & FILLS_HEAP) __msan_unpoison(block, size);
#else
    if (size > LARGEST_FILL) return;
    if (holdfast_filled & FILLS_HEAP) memset((void *)block, holdfast_fill_byte, size);
    else if (holdfast_mode & DISTURB) memset((void *)block, 0x5a, size);
#endif
}

void __sanitizer_free_hook(const volatile void *block) {
    holdfast_note_free(block);
    if (holdfast_in_library) holdfast_blocks--;
}

/* Not every decision leaves an edge: `return a > b` has none. So each kind of result of a thunk counts as one too. */
void holdfast_count_result(unsigned thunk, long long result) {
    uint32_t edge = edges + thunk * RESULT_KINDS + (result < -1 ? 0 : result > 1 ? 4 : result + 2);
    if (holdfast_mode & STATES_MODE) holdfast_note_state(edge << 3);
    if (hits[edge] == 0) hits[touched[touched_count++] = edge] = 1;
}

/* For runtime/mutants.h. Each switch that is asked counts as an edge, downward from the last. */
uint32_t holdfast_chosen_mutant;

int holdfast_is_mutant_on(int id) {
    uint32_t edge = MAX_EDGES - 1 - id;
    if ((holdfast_mode & TRACE) && !holdfast_is_observing && hits[edge] == 0) hits[touched[touched_count++] = edge] = 1;
    return (uint32_t)id == holdfast_chosen_mutant;
}

size_t holdfast_edge_count(void) { return edges + MAX_THUNKS * RESULT_KINDS; }

bool holdfast_is_half_spent(void) { return executed > EDGE_BUDGET / 2 || allocated > MEMORY_BUDGET / 2; }

void holdfast_reset_meters(void) {
    while (touched_count > 0) hits[touched[--touched_count]] = 0;
    executed = 0;
    allocated = 0;
    holdfast_blocks = 0;
    holdfast_clear_ledger();
}

static unsigned bucket(uint32_t count) { return count < 3 ? count - 1 : count < 8 ? 2 : count < 64 ? 3 : 4; }

bool holdfast_is_novel(const uint8_t *known) {
    for (uint32_t at = 0; at < touched_count; at++) if (!(known[touched[at]] & 1 << bucket(hits[touched[at]]))) return true;
    return false;
}

void holdfast_read_meters(uint8_t *known) {
    bool counts = holdfast_report->ending == CLEAN && !(holdfast_mode & TRACE);
    /* Most tests of relations are too long to keep, so what they reach must stay new to the other sequences. */
    uint8_t *reached = holdfast_mode & STATES_MODE ? known + holdfast_edge_count() : known;
    holdfast_report->cost = executed + allocated / BYTES_PER_EDGE;
    /* How often an edge ran is a state of the whole sequence. */
    holdfast_begin_states(UINT8_MAX, MAX_THUNKS - 1);
    for (uint32_t at = 0; at < touched_count; at++) {
        uint32_t edge = touched[at], level = bucket(hits[edge]);
        if (counts && !((known[edge] | reached[edge]) & 1 << level)) {
            reached[edge] |= 1 << level;
            holdfast_report->novel = true;
        }
        if ((holdfast_mode & STATES_MODE) && level >= 3) holdfast_note_state(edge << 3 | level);
        hits[edge] = 0;
        touched[at] = edge << 3 | level;
    }
    holdfast_fact(F_FEATURES, 0, touched, touched_count * sizeof *touched);
    if (holdfast_mode & STATES_MODE) holdfast_report_states();
    touched_count = 0;
}
