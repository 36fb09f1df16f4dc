/* Tells apart the states that a sequence meets, more finely than its edges do. */
#ifndef HOLDFAST_STATES_H
#define HOLDFAST_STATES_H

#include "run.h"

/* Of a smaller constant, only the neighbours count. */
enum { LEAST_SOUGHT = 32 };

/* Call it as each step begins. What two functions meet in a helper that they share counts for each. */
void holdfast_begin_states(uint8_t step, unsigned thunk);
/* `site` is the address of the comparison. With `is_constant`, `b` is one that the code holds. */
void holdfast_note_comparison(const void *site, uint64_t a, uint64_t b, size_t width, bool is_constant);
void holdfast_note_state(uint64_t state);
/* Writes the states to the report, each with the index of the first step that met it in its upper half, and forgets them. */
void holdfast_report_states(void);

#endif
