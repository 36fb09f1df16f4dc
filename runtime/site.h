/* Finds the place in the library's code at which a run crashed, from the unwinder's tables and with no symbols. */
#ifndef HOLDFAST_SITE_H
#define HOLDFAST_SITE_H

#include "run.h"

/* The innermost address on the stack that is in the library's code, or 0. On a ruined stack this may itself crash. */
uintptr_t holdfast_innermost_site(void);
/* The same whichever function of a recursion used up the stack. */
uintptr_t holdfast_recursing_site(void);

#endif
