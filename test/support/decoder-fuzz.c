/*
 * A libFuzzer target for the harness's decoder. Code may forge a pointer, which is a crash of that sequence in the harness
 * too, so a segmentation fault only ends the input. Any report of a sanitizer is a fault of the decoder.
 */
#define LARGEST_BLOCK (1 << 12) /* Filling larger ones would take all the time. */
#include "interpreter.c"
#include "sequence.c"

#include <signal.h>

static sigjmp_buf ended;
static struct report report;
static unsigned long whole;
struct report *holdfast_report = &report;
unsigned holdfast_mode = TRACE;
uint32_t holdfast_chosen_mutant;
bool holdfast_in_library, holdfast_is_observing;
long holdfast_blocks;
uint8_t holdfast_filled, holdfast_fill_byte;

static void give_zero(holdfast_value *args, holdfast_value *result) { (void)args, (void)result; }
static void *same(void *object) { return object; }
const struct holdfast_thunk holdfast_thunks[] = {{give_zero, 8, 1}, {give_zero, 0, 0}};
void *const holdfast_callbacks[] = {same};
const size_t holdfast_thunk_count = 2, holdfast_callback_count = 1;

const char *holdfast_catch(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result) {
    return thunk->call(args, result), NULL;
}
void holdfast_fact(enum fact kind, unsigned subject, const void *payload, size_t size) {
    if (size > 0 && __asan_region_is_poisoned((void *)payload, size)) abort();
}
void holdfast_count_result(unsigned thunk, long long result) {}
bool holdfast_is_half_spent(void) { return true; }
void holdfast_forget_comparisons(void) {}
void holdfast_begin_comparing(void) {}
void holdfast_begin_states(uint8_t step, unsigned thunk) {}
void holdfast_note_number(uint64_t value) {}
void holdfast_note_bytes(const void *start, size_t size) {}
void holdfast_end(enum ending ending) { siglongjmp(ended, 1); }
void holdfast_fault(const char *what) { siglongjmp(ended, 1); }
static void on_segv(int number) { siglongjmp(ended, 1); }
static void tell(void) { printf("%lu whole sequences\n", whole); }

int LLVMFuzzerInitialize(int *count, char ***args) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_segv, .sa_flags = SA_NODEFER}, NULL);
    return atexit(tell);
}

int LLVMFuzzerTestOneInput(const uint8_t *code, size_t size) {
    memset(holdfast_slots, 0, sizeof holdfast_slots);
    memset(holdfast_args, 0, sizeof holdfast_args);
    if (sigsetjmp(ended, 0) == 0) {
        holdfast_interpret(code, size);
        whole += code[1] > 0;
    } else {
        while (holdfast_block_count > 0) free(blocks[--holdfast_block_count]);
    }
    return 0;
}
