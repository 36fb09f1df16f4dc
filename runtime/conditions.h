/* Evaluates the expressions of contracts, which come in prefix form. src/exec/harness/encode-expression.ts writes them. */
#ifndef HOLDFAST_CONDITIONS_H
#define HOLDFAST_CONDITIONS_H

#include "report.h"

/* Each reads its part of a step's code, and evaluates it only if that is wanted. */
bool holdfast_conditions_hold(bool is_wanted);
/* Keeps the values that `old(...)` stands for. */
void holdfast_remember(bool is_wanted);
/* Reports which of the step's claims held, and which were broken. */
void holdfast_judge(enum fact kind, unsigned index, bool is_wanted);

#endif
