#include "ledger.h"

#include "report.h"

#include <sanitizer/allocator_interface.h>

enum { ROOM = 1 << 16 };

static struct block blocks[ROOM];
/* `blocks_before` tells a block from a later one at the same address. */
static struct { uintptr_t start; uint32_t blocks_before; uint8_t step; } frees[ROOM];
static uint32_t block_count, free_count;
static uintptr_t last_freed;

void holdfast_clear_ledger(void) { block_count = free_count = 0; }

/* The library's threads may race here. That can lose an entry, but not write out of bounds. */
void holdfast_note_allocation(const volatile void *start, size_t size) {
    uint32_t at = block_count;
    if (at >= ROOM || !holdfast_report) return;
    blocks[at] = (struct block){(uintptr_t)start, size, holdfast_report->at, holdfast_in_library};
    block_count = at + 1;
}

void holdfast_note_free(const volatile void *start) {
    uint32_t at = free_count;
    last_freed = (uintptr_t)start;
    if (at >= ROOM || !holdfast_report) return;
    frees[at].start = last_freed, frees[at].blocks_before = block_count, frees[at].step = holdfast_report->at;
    free_count = at + 1;
}

uintptr_t holdfast_last_freed(void) { return last_freed; }

const struct block *holdfast_block_below(uintptr_t address) {
    const struct block *best = NULL;
    for (const struct block *each = blocks; each < blocks + block_count; each++)
        if (each->start <= address && (!best || each->start >= best->start)) best = each;
    return best;
}

const struct block *holdfast_block_above(uintptr_t address) {
    const struct block *best = NULL;
    for (const struct block *each = blocks; each < blocks + block_count; each++)
        if (each->start > address && (!best || each->start <= best->start)) best = each;
    return best;
}

uint8_t holdfast_freeing_step(const struct block *block) {
    for (uint32_t at = 0; at < free_count; at++)
        if (frees[at].start == block->start && frees[at].blocks_before > block - blocks) return frees[at].step;
    return NO_STEP;
}

uint8_t holdfast_leaking_step(void) {
    for (const struct block *each = blocks; each < blocks + block_count; each++)
        if (each->in_library && __sanitizer_get_ownership((void *)each->start) && holdfast_freeing_step(each) == NO_STEP) return each->step;
    return NO_STEP;
}
