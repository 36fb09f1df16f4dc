/* Notes the values that the library compares, so that the search can put one in place of the other. */
#ifndef HOLDFAST_COMPARISONS_H
#define HOLDFAST_COMPARISONS_H

#include "run.h"

/* Call these as a sequence begins, and as each of its steps does. */
void holdfast_forget_comparisons(void);
void holdfast_begin_comparing(void);
/* The sequence's own inputs. The bytes must stay where they are until it ends. */
void holdfast_note_number(uint64_t value);
void holdfast_note_bytes(const void *start, size_t size);

#endif
