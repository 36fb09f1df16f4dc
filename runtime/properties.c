/* Reports each `assert` of the user's properties as a promise of the running step. See properties/assert.h. */
#include "report.h"

#include <assert.h>

static uint32_t reported;

void holdfast_begin_property(void) { reported = 0; }

void holdfast_assert(int holds, const char *condition, unsigned line) {
    uint32_t bit = 1u << line % 32, verdicts[2] = {holds ? bit : 0, holds ? 0 : bit};
    if (holds && (reported & bit)) return;
    reported |= bit;
    holdfast_fact(F_PROMISES, holdfast_report->at, verdicts, sizeof verdicts);
    if (!holds) __assert_fail(condition, "", line, "");
}
