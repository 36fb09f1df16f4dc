/* Which step allocated each heap block of a sequence, and which freed it. Lists only grow, and are read after a crash or a leak. */
#ifndef HOLDFAST_LEDGER_H
#define HOLDFAST_LEDGER_H

#include "run.h"

enum { NO_STEP = 0xff };

struct block {
    uintptr_t start;
    uint32_t size;
    uint8_t step;
    bool in_library;
};

void holdfast_clear_ledger(void);
void holdfast_note_allocation(const volatile void *start, size_t size);
void holdfast_note_free(const volatile void *start);

/* The block that starts at or below the address and nearest to it, or the one that starts above it. It may be freed, or NULL. */
const struct block *holdfast_block_below(uintptr_t address), *holdfast_block_above(uintptr_t address);
/* The address that was last given to `free`, even if the sanitizer refused it. */
uintptr_t holdfast_last_freed(void);
/* Both give NO_STEP if there is none. The leaking step is the one that made the library's oldest live block. */
uint8_t holdfast_freeing_step(const struct block *block), holdfast_leaking_step(void);

#endif
