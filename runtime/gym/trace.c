/*
 * Linked into all that a project builds for the gym.
 * - If HOLDFAST_TRACE names a file, each edge is appended to it as "module<TAB>offset", in the order of first entry.
 * - If HOLDFAST_LAUNCHES names one, the program only appends its path, folder and arguments, each ended by a zero byte
 *   and all by a byte 1, and exits.
 */
#define _GNU_SOURCE
#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_EDGES = 1 << 20 };
static void *edges[MOST_EDGES];
static unsigned count;
static char program[PATH_MAX];
static const char *trace_path;

/* Weak, since a project may link one of its objects into another. A guard starts as zero, and is then set. */
__attribute__((weak)) void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) { (void)start, (void)end; }

__attribute__((weak)) void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
    if (*guard) return;
    *guard = 1;
    unsigned at = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (at < MOST_EDGES) edges[at] = (char *)__builtin_return_address(0) - 1;
}

__attribute__((constructor(101))) static void on_starting(int argc, char **argv) {
    char folder[PATH_MAX];
    const char *launches = getenv("HOLDFAST_LAUNCHES");
    trace_path = getenv("HOLDFAST_TRACE");
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
    FILE *log = launches && getcwd(folder, sizeof folder) ? fopen(launches, "a") : NULL;
    if (!log) return;
    fprintf(log, "%s%c%s%c", program, 0, folder, 0);
    for (int at = 1; at < argc; at++) fprintf(log, "%s%c", argv[at], 0);
    fputc(1, log);
    fclose(log);
    _exit(0);
}

__attribute__((destructor(101))) static void on_ending(void) {
    FILE *log = trace_path ? fopen(trace_path, "a") : NULL;
    for (unsigned at = 0; log && at < count && at < MOST_EDGES; at++) {
        struct link_map *module = _r_debug.r_map, *found = NULL;
        /* The module with the highest base below the address. dladdr would search its symbols too. */
        for (; module; module = module->l_next)
            if (module->l_addr <= (uintptr_t)edges[at] && (!found || module->l_addr > found->l_addr)) found = module;
        if (found) fprintf(log, "%s\t0x%lx\n", *found->l_name ? found->l_name : program, (unsigned long)((uintptr_t)edges[at] - found->l_addr));
    }
    if (log) fclose(log);
}
