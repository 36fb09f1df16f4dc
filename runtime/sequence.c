#include "sequence.h"

#include <sanitizer/allocator_interface.h>

enum { MAX_BLOCKS = 4096 };

struct slot holdfast_slots[SLOTS], *holdfast_step;
holdfast_value holdfast_args[MAX_ARGS];
const uint8_t *holdfast_code, *holdfast_code_end;
bool holdfast_has_jumped;

static void *blocks[MAX_BLOCKS];
size_t holdfast_block_count;

void holdfast_begin_sequence(const uint8_t *code, size_t size) {
    holdfast_code = code;
    holdfast_code_end = code + size;
    holdfast_has_jumped = false;
    holdfast_block_count = 0;
}

void holdfast_free_blocks(size_t kept) {
    for (size_t at = kept; at < holdfast_block_count; at++) {
        if (!__sanitizer_get_ownership(blocks[at])) holdfast_end(MISUSE);
        free(blocks[at]);
    }
    holdfast_block_count = kept;
}

void holdfast_finish_sequence(void) {
    test_reset();
    holdfast_free_blocks(0);
}

void *holdfast_block(size_t size, int fill) {
    if (holdfast_block_count == MAX_BLOCKS) holdfast_end(EXCESS);
    return blocks[holdfast_block_count++] = memset(malloc(size), fill, size);
}

char *holdfast_keep(const char *text) { return strcpy(holdfast_block(strlen(text) + 1, 0), text); }

void *holdfast_lend(const char *text, size_t size) {
    if (strlen(text) < size) test_spoil();
    holdfast_in_library = false;
    char *copy = holdfast_keep(text);
    holdfast_in_library = true;
    return copy;
}

const char *holdfast_perform(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result) {
    test_may_jump = 1;
    if (setjmp(test_jump) == 0) return holdfast_catch(thunk, args, result);
    holdfast_has_jumped = true;
    return "longjmp"; /* JUMP in src/program/observation.ts */
}

bool holdfast_is_block(const void *pointer) {
    for (size_t at = 0; at < holdfast_block_count; at++) if (blocks[at] == pointer) return true;
    return false;
}
