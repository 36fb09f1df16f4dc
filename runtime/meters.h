/* Counts the edges that a sequence executes and the memory that it takes. */
#ifndef HOLDFAST_METERS_H
#define HOLDFAST_METERS_H

#include "run.h"

extern uint32_t holdfast_chosen_mutant;
/* What fresh memory is to hold during the running step, as `Fill` in src/program/sequence.ts says. */
enum filled { FILLS_HEAP = 1, FILLS_STACK = 2, FILLS_FIELDS = 4 };
extern uint8_t holdfast_filled, holdfast_fill_byte;
/* Set during an observer call, whose edges are not the sequence's. */
extern bool holdfast_is_observing;
/* How many more blocks the library has allocated than freed. */
extern long holdfast_blocks;

size_t holdfast_edge_count(void);
void holdfast_count_result(unsigned thunk, long long result);
/* Whether the sequence has used half of the edges or of the memory that it may. */
bool holdfast_is_half_spent(void);
void holdfast_reset_meters(void);
/* `known` has a bit for each bucket of each edge that a clean run has reached, and then as many again for STATES_MODE. */
bool holdfast_is_novel(const uint8_t *known);
/* Writes the counts to the report, and adds those of a clean run to `known`. */
void holdfast_read_meters(uint8_t *known);

#endif
