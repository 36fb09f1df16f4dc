/*
 * Reads batches of sequences, and runs them in a forked child. A crash costs one sequence and one more fork.
 * Once it serves, the parent must not allocate: a child's heap would then depend on what its worker ran before.
 */
#include "fault.h"
#include "fence.h"
#include "interpreter.h"
#include "ledger.h"
#include "meters.h"
#include "report.h"
#include "site.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REQUEST_ROOM = 64 << 20, REPLY_ROOM = 256 << 20 };
/* The count of executed edges decides hangs. These catch a child that is blocked, or loops outside the library. */
enum { POLL_EVERY_MS = 10, BLOCKED_POLLS_ALONE = 2, BLOCKED_POLLS = 20, BUSY_POLLS = 300 };
/* Of processor time. Only sequences that take a small part of this without optimisation are run TIMED. */
enum { TIMED_MS = 40 };

static struct {
    volatile uint32_t finished;
    size_t used;
    char fault[128];
    uint8_t reply[];
} *shared;

static uint8_t *known;
static uint8_t *request;

const char *__asan_default_options(void) {
    return "detect_leaks=0:symbolize=0:malloc_context_size=0:quarantine_size_mb=2:max_allocation_size_mb=32:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_stack_use_after_return=0:detect_odr_violation=0:"
           "allocator_release_to_os_interval_ms=-1";
}

const char *__msan_default_options(void) { return "symbolize=0:max_allocation_size_mb=32:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"; }

static void report_ending(enum ending ending) {
    static bool has_ended;
    if (!holdfast_report || has_ended) return;
    has_ended = true;
    holdfast_report->ending = ending;
    if (holdfast_mode & TRACE) holdfast_read_meters(known);
    if (ending == CRASH) holdfast_report_crash();
}

/* A child's standard error is closed to Holdfast, so the parent repeats its fault. */
static void share_fault(const char *what) {
    if (what != shared->fault) strncpy(shared->fault, what, sizeof shared->fault - 1);
}

static uint32_t word(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static void open_report(void) {
    if (shared->used + REPORT_ROOM > REPLY_ROOM) holdfast_fault("the reply is too large");
    holdfast_report = (struct report *)(shared->reply + shared->used);
    *holdfast_report = (struct report){.size = sizeof(struct report), .ending = CRASH};
}

static void close_report(void) {
    shared->used += ((struct report *)(shared->reply + shared->used))->size;
    shared->finished++;
    open_report();
}

static enum ending run_once(const uint8_t *code) {
    open_report();
    holdfast_reset_meters();
    holdfast_interpret(code, word(code - 4));
    enum ending ending = holdfast_tidy_world();
    if (holdfast_has_printed && (holdfast_mode & TRACE)) holdfast_fact(F_PRINTED, 0, "", 0);
    return ending == CLEAN && holdfast_blocks > 0 ? LEAK : ending;
}

static void report_leak(uint8_t step) {
    if (step != NO_STEP) holdfast_fact(F_LEAKED, step, "", 0);
}

static void run(const uint8_t *code) {
    enum ending ending = run_once(code);
    /* New edges count only in a clean run, and the leak may be an allocation that is made once in a process. So try again. */
    if (ending == LEAK && !(holdfast_mode & (ALONE | TRACE)) && holdfast_is_novel(known)) ending = run_once(code);
    holdfast_report->ending = ending;
    holdfast_read_meters(known);
    if (ending == LEAK) report_leak(holdfast_leaking_step());
    uint8_t steps_before_cleanup = code[0], all_steps = code[1];
    bool has_cleanup = all_steps > steps_before_cleanup;
    if (ending != LEAK || !((holdfast_mode & ALONE) || ((holdfast_mode & TRACE) && has_cleanup))) return;
    /* What a library allocates once and keeps is no leak: only growth on a second run is. */
    struct report *first = holdfast_report, second = {0};
    unsigned mode = holdfast_mode;
    holdfast_report = &second;
    holdfast_mode = (mode & ~TRACE) | SILENT;
    holdfast_reset_meters();
    holdfast_interpret(code, word(code - 4));
    if (holdfast_tidy_world() == CLEAN && holdfast_blocks <= 0) first->ending = CLEAN;
    uint8_t step = holdfast_leaking_step();
    holdfast_report = first;
    holdfast_mode = mode;
    report_leak(step); /* It overrules the first run's. */
}

static const uint8_t *sequence_at(uint32_t index) {
    const uint8_t *at = request;
    while (index-- > 0) at += 4 + word(at);
    return at;
}

static void on_time_spent(int number) { holdfast_end(HANG); }

static _Noreturn void child(uint32_t count) {
    holdfast_enter_fence();
    if (holdfast_mode & TIMED) signal(SIGVTALRM, on_time_spent);
    for (const uint8_t *at = sequence_at(shared->finished); shared->finished < count; at += 4 + word(at)) {
        if (holdfast_mode & TIMED) setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = TIMED_MS * 1000}, NULL);
        run(at + 4);
        close_report();
        if (holdfast_mode & ALONE) break;
    }
    holdfast_report->at = UINT8_MAX; /* Tells the parent that this report was never begun. */
    _exit(0);
}

/* How many polls in a row must find the child asleep before it counts as blocked, or 0 if it is awake. Nothing wakes a lone thread. */
static int polls_to_block(pid_t pid) {
    char path[32], status[512] = "", state = 'R';
    int threads = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int file = open(path, O_RDONLY);
    const char *fields = read(file, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
    close(file);
    if (fields) sscanf(fields, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d", &state, &threads);
    return state != 'S' && state != 'T' ? 0 : threads == 1 ? BLOCKED_POLLS_ALONE : BLOCKED_POLLS;
}

/* Returns whether the child had to be killed. */
static bool wait_for(pid_t pid, const sigset_t *child_signal) {
    const struct timespec interval = {0, POLL_EVERY_MS * 1000000L};
    uint32_t seen = shared->finished;
    int blocked = 0, busy = 0;
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (sigtimedwait(child_signal, NULL, &interval) >= 0) continue;
        if (shared->finished != seen) blocked = busy = 0;
        seen = shared->finished;
        int needed = polls_to_block(pid);
        blocked = needed > 0 ? blocked + 1 : 0;
        if ((needed == 0 || blocked < needed) && ++busy < BUSY_POLLS) continue;
        syscall(SYS_kill, pid, SIGKILL, SERVERS_OWN);
        waitpid(pid, NULL, 0);
        return true;
    }
    return false;
}

static void run_batch(uint32_t count, const sigset_t *child_signal) {
    while (shared->finished < count) {
        open_report();
        /* The bare call also skips the sanitizer's fork handlers, which double the cost and guard against threads alone. */
        pid_t pid = syscall(SYS_clone, SIGCHLD, 0, SERVERS_OWN, 0, 0);
        if (pid < 0) holdfast_fault("cannot fork");
        if (pid == 0) child(count);
        bool killed = wait_for(pid, child_signal);
        if (shared->fault[0]) holdfast_fault(shared->fault);
        struct report *last = (struct report *)(shared->reply + shared->used);
        if (last->at == UINT8_MAX || shared->finished == count) continue;
        if (killed) last->ending = HANG;
        close_report();
    }
}

static bool receive(void *into, size_t size) {
    for (ssize_t got; size > 0; size -= got, into = (char *)into + got) {
        if ((got = read(STDIN_FILENO, into, size)) <= 0) return false;
    }
    return true;
}

static void send_all(const void *from, size_t size) {
    for (ssize_t put; size > 0; size -= put, from = (const char *)from + put) {
        if ((put = write(STDOUT_FILENO, from, size)) <= 0) _exit(0);
    }
}

static void *map(size_t size, int sharing) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) holdfast_fault("cannot map memory");
    return memory;
}

int main(void) {
    size_t edges = holdfast_edge_count();
    shared = map(sizeof *shared + REPLY_ROOM, MAP_SHARED);
    known = map(2 * edges, MAP_SHARED);
    request = map(REQUEST_ROOM, MAP_PRIVATE);
    holdfast_on_end = report_ending;
    holdfast_on_fault = share_fault;
    holdfast_prepare_world(holdfast_path_used);
    holdfast_watch_system_calls();
    holdfast_innermost_site(); /* The unwinder sets itself up on first use, which each crash would pay for. */
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);

    for (struct { uint32_t size, mode, count; } head; receive(&head, sizeof head);) {
        if (head.size > REQUEST_ROOM || !receive(request, head.size)) holdfast_fault("a request is cut short or too large");
        holdfast_mode = head.mode;
        shared->finished = shared->used = 0;
        if (head.mode & SET_KNOWN) {
            memset(known, 0, 2 * edges);
            memcpy(known, request, head.size < edges ? head.size : edges);
        }
        run_batch(head.count, &child_signal);
        uint32_t size = shared->used;
        send_all(&size, sizeof size);
        send_all(shared->reply, size);
    }
    _exit(0);
}
