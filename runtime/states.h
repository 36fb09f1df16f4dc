/* Tells apart the states that a sequence meets, more finely than its edges do. */
#ifndef HOLDFAST_STATES_H
#define HOLDFAST_STATES_H

#include "run.h"

/* Of a smaller constant, only the neighbours count. */
enum { LEAST_SOUGHT = 32 };

/* `site` is the address of the comparison. With `is_constant`, `b` is one that the code holds. */
void holdfast_note_comparison(const void *site, uint64_t a, uint64_t b, size_t width, bool is_constant);
void holdfast_note_state(uint64_t state);
/* Writes the states to the report, and forgets them. */
void holdfast_report_states(void);

#endif
