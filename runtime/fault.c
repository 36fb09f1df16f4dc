#include "fault.h"

#include "ledger.h"
#include "report.h"
#include "sequence.h"
#include "site.h"

#include <signal.h>
#include <ucontext.h>

/* In the order of FAULT_KINDS in src/program/fault.ts. */
enum kind { OVERRUN, WILD, NULL_USE, STALE, BAD_FREE, UNSET, DIVISION, ARITHMETIC, EXHAUSTION, STOP, OTHER };
enum owner { NOBODY, CALLER, LIBRARY };
enum access { UNKNOWN, READ, WRITE };
enum { NO_SLOT = 0xffff, NULL_PAGES = 1 << 16, STACK_REACH = 1 << 16, SMALLEST_GAP = 16, LONGEST_TEXT = 400 };

/* A fault is taken for a null pointer if nothing else speaks, since the fence ends a run so for a null path. */
static struct __attribute__((packed)) {
    uint32_t site;
    uint8_t kind, access, owner, freed_at, has_block;
    uint16_t slot;
    uint32_t size;
    int64_t reach;
    char texts[2 * (LONGEST_TEXT + 1)]; /* a failed assertion, and its function, each ended by a zero */
} fault = {.kind = NULL_USE, .freed_at = NO_STEP, .slot = NO_SLOT};
static size_t text_size;

static bool has(const char *text, const char *part) { return strstr(text, part) != NULL; }

/* Whether it is made of a byte that fresh memory is filled with. Its low bytes may have had an offset added. */
static bool is_fill(uintptr_t value) { return value >> 24 == 0xbebebebebe || value >> 24 == 0x5a5a5a5a5a || value >> 24 == 0xa5a5a5a5a5; }

#if HAS_MEMORY_SANITIZER
/* It does not tell what is freed. So it is given only sequences in which AddressSanitizer has found no such step. */
int __asan_address_is_poisoned(const volatile void *address) { return 0; }
void *__asan_region_is_poisoned(void *start, size_t size) { return NULL; }

static void on_unset_use(void) {
    fault.kind = UNSET;
    holdfast_end(CRASH);
}

__attribute__((constructor)) static void watch_reports(void) { __sanitizer_set_death_callback(on_unset_use); }
#else
static uint16_t slot_of(const struct block *block) {
    const struct slot *end = &holdfast_slots[(holdfast_report->at + 1) * (MAX_ARGS + 1)];
    for (const struct slot *slot = &holdfast_slots[block->step * (MAX_ARGS + 1)]; slot < end; slot++)
        if ((uintptr_t)slot->value.p == block->start || (uintptr_t)slot->cell == block->start) return slot - holdfast_slots;
    return NO_SLOT;
}

static void blame(const struct block *block, uintptr_t start, size_t size) {
    fault.owner = block->in_library && holdfast_slots[block->step * (MAX_ARGS + 1)].is_call ? LIBRARY : CALLER;
    fault.has_block = true;
    fault.slot = slot_of(block);
    fault.size = block->size;
    fault.reach = start - block->start + (start < block->start ? 0 : size);
}

static const struct block *block_around(uintptr_t address) {
    const struct block *block = holdfast_block_below(address);
    return block && address - block->start <= block->size ? block : NULL;
}

/*
 * The block that an access ran out of. Blocks lie close, so a far access lands beside a stranger: it must begin within a
 * few elements of a live block, and not as near to another.
 */
static const struct block *block_beside(uintptr_t address, size_t width) {
    const struct block *below = holdfast_block_below(address), *above = holdfast_block_above(address);
    size_t past = below && holdfast_freeing_step(below) == NO_STEP ? address - below->start : SIZE_MAX;
    size_t before = above && holdfast_freeing_step(above) == NO_STEP ? above->start - address : SIZE_MAX;
    if (past != SIZE_MAX && past <= below->size) return below;
    bool is_past = past != SIZE_MAX && past - below->size < SMALLEST_GAP + below->size / 8;
    bool is_before = before <= (width < SMALLEST_GAP ? width : SMALLEST_GAP);
    return is_past == is_before ? NULL : is_past ? below : above;
}

/* Of a copy, the sanitizer tells the size and the first bad byte, but not where it began. */
static struct { uintptr_t to, from; size_t size; } copy;

void *__real___asan_memcpy(void *, const void *, size_t), *__real___asan_memmove(void *, const void *, size_t), *__real___asan_memset(void *, int, size_t);
static void note_copy(void *to, const void *from, size_t size) { copy.to = (uintptr_t)to, copy.from = (uintptr_t)from, copy.size = size; }
void *__wrap___asan_memcpy(void *to, const void *from, size_t size) { return note_copy(to, from, size), __real___asan_memcpy(to, from, size); }
void *__wrap___asan_memmove(void *to, const void *from, size_t size) { return note_copy(to, from, size), __real___asan_memmove(to, from, size); }
void *__wrap___asan_memset(void *to, int byte, size_t size) { return note_copy(to, NULL, size), __real___asan_memset(to, byte, size); }

static void describe_heap_access(uintptr_t address, size_t size) {
    uintptr_t copied = fault.access == WRITE ? copy.to : copy.from;
    bool is_copy = size == copy.size && address - copied < size;
    const struct block *block = fault.kind == STALE ? block_around(address) : block_beside(is_copy ? copied : address, size);
    if (!block && fault.kind == OVERRUN) fault.kind = WILD;
    if (!block) return;
    if (fault.kind == STALE) fault.freed_at = holdfast_freeing_step(block);
    bool is_one_value = size <= 16 && (size & (size - 1)) == 0 && address % size == 0;
    if (is_copy || is_one_value) return blame(block, is_copy ? copied : address, size);
    /* Another function of the C library made it. It began no earlier than the block, so it reached at least this far. */
    blame(block, address, 1);
    if (fault.reach > 0 && fault.reach < (int64_t)size) fault.reach = size;
}

static void describe_free(enum kind kind) {
    const struct block *block = block_around(holdfast_last_freed());
    fault.kind = kind;
    if (!block || (kind == STALE) != (block->start == holdfast_last_freed())) return;
    blame(block, holdfast_last_freed(), 0);
    if (kind == STALE) fault.freed_at = holdfast_freeing_step(block);
}

/* Called before a report is printed, which would cost far more than the run. The sanitizer holds locks that __asan_locate_address needs. */
void __asan_on_error(void) {
    const char *name = __asan_get_report_description();
    uintptr_t address = (uintptr_t)__asan_get_report_address();
    size_t size = __asan_get_report_access_size();
    if (size > 0) fault.access = __asan_get_report_access_type() ? WRITE : READ;
    fault.kind = has(name, "use-after") ? STALE : has(name, "buffer-") || has(name, "container-") ? OVERRUN : OTHER;
    if (has(name, "double-free")) describe_free(STALE);
    else if (has(name, "bad-free") || has(name, "mismatch")) describe_free(BAD_FREE);
    else if (has(name, "too-big") || has(name, "out-of-memory") || has(name, "alloc-overflow") || has(name, "array-overflow")) fault.kind = EXHAUSTION;
    else if (has(name, "negative-size")) fault.kind = WILD;
    else if (has(name, "heap-") && size > 0) describe_heap_access(address, size);
    else if (has(name, "unknown-crash") && size > 0) {
        fault.kind = address < NULL_PAGES ? NULL_USE : is_fill(address) ? UNSET : OVERRUN;
        if (fault.kind == OVERRUN) describe_heap_access(address, size);
    } else if (fault.kind != OTHER) fault.owner = LIBRARY; /* A sequence keeps nothing on the stack or in globals. */
    holdfast_end(CRASH);
}

void __ubsan_get_current_report_data(const char **name, const char **message, const char **file, unsigned *line, unsigned *column, char **address);

void __ubsan_on_report(void) {
    const char *name, *message, *file;
    unsigned line, column;
    char *unused;
    __ubsan_get_current_report_data(&name, &message, &file, &line, &column, &unused);
    const char *digits = strstr(message, "address 0x");
    uintptr_t address = digits ? strtoull(digits + strlen("address "), NULL, 16) : 0;
    const struct block *block = digits ? block_around(address) : NULL;
    if (has(message, "tore to ") || has(message, "oad of ")) fault.access = has(message, "tore to ") ? WRITE : READ;
    if (has(name, "null") || (digits && address < NULL_PAGES)) fault.kind = NULL_USE;
    else if (is_fill(address) || has(message, "of value 190,") || has(message, "of value 3200171710,")) fault.kind = UNSET; /* 0xbe, as a bool or an enum */
    else if (has(name, "divide-by-zero")) fault.kind = DIVISION;
    else if (has(name, "out-of-bounds") || has(name, "object-size")) fault.kind = OVERRUN, fault.owner = LIBRARY; /* The size is in the library's code. */
    else if (block && holdfast_freeing_step(block) != NO_STEP) fault.kind = STALE, blame(block, address, 0), fault.freed_at = holdfast_freeing_step(block);
    else if (has(name, "unreachable") || has(name, "missing-return") || has(name, "dynamic-type")) fault.kind = OTHER;
    else if (digits && address >> 47 != 0) fault.kind = WILD;
    else if (fault.kind = ARITHMETIC, block) blame(block, address, 0);
    holdfast_end(CRASH);
}
#endif

static void add_text(const char *text) {
    size_t length = strnlen(text, LONGEST_TEXT);
    memcpy(fault.texts + text_size, text, length);
    text_size += length + 1;
}

void __wrap___assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    fault.kind = STOP;
    add_text(condition);
    add_text(function ? function : "");
    holdfast_end(CRASH);
}

/* std::__glibcxx_assert_fail. Such an assertion is not the library's own: it stands for the bad access that would follow. */
void __wrap__ZSt21__glibcxx_assert_failPKciS0_S0_(const char *file, int line, const char *function, const char *condition) {
    const char *text = condition ? condition : "";
    fault.kind = has(text, "size") || has(text, "empty") || has(text, "_M_len") ? OVERRUN : has(text, "nullptr") || has(text, "pointer()") ? NULL_USE : OTHER;
    if (fault.kind == OVERRUN) fault.owner = LIBRARY;
    holdfast_end(CRASH);
}

static void describe_bad_address(const siginfo_t *signal, const mcontext_t *machine) {
    uintptr_t address = (uintptr_t)signal->si_addr;
#if defined(__x86_64__)
    uintptr_t stack = machine->gregs[REG_RSP], code = machine->gregs[REG_RIP];
    /* The processor does not tell an address that no process could have. It, or its shadow, is still in a register. */
    if (signal->si_code == SI_KERNEL) {
        fault.kind = WILD;
        for (int at = 0; at < REG_RSP; at++) if (is_fill(machine->gregs[at]) || is_fill((uintptr_t)machine->gregs[at] << 3 | 1ULL << 63)) fault.kind = UNSET;
        return;
    }
    if (address == code) fault.site = *(const uintptr_t *)stack; /* A bad function pointer was called, and has no frame to unwind. */
    else if (address < NULL_PAGES) fault.access = machine->gregs[REG_ERR] & 2 ? WRITE : READ;
#elif defined(__aarch64__)
    uintptr_t stack = machine->sp;
    if (address == machine->pc) fault.site = machine->regs[30];
#else
    uintptr_t stack = 0;
#endif
    fault.kind = address < NULL_PAGES ? NULL_USE : address - stack + STACK_REACH < 2 * STACK_REACH ? EXHAUSTION : is_fill(address) ? UNSET : WILD;
}

void holdfast_report_crash(void) {
    const siginfo_t *signal = holdfast_signal;
    if (signal && (signal->si_signo == SIGSEGV || signal->si_signo == SIGBUS)) describe_bad_address(signal, &((ucontext_t *)holdfast_signal_context)->uc_mcontext);
    else if (signal) fault.kind = signal->si_signo == SIGFPE ? DIVISION : STOP;
    size_t size = sizeof fault - sizeof fault.texts + text_size, before = holdfast_report->size;
    holdfast_fact(F_FAULT, 0, &fault, size);
    if (fault.site != 0 || holdfast_report->size == before) return;
    /* The site comes last, since looking for it may crash. */
    uint32_t site = signal && fault.kind == EXHAUSTION ? holdfast_recursing_site() : holdfast_innermost_site();
    memcpy((char *)holdfast_report + holdfast_report->size - size, &site, sizeof site);
}
