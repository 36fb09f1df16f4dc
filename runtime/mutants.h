/*
 * Opens each mutated file. It includes nothing, since the file may yet define feature macros.
 * HOLDFAST_MUTANT names the switch that is on. If HOLDFAST_REACHED names a file, each switch that is asked sets its byte in it.
 */
#ifndef HOLDFAST_MUTANTS_H
#define HOLDFAST_MUTANTS_H
#ifdef __cplusplus
extern "C" {
#endif

/* Only the harness defines this. */
__attribute__((weak)) int holdfast_is_mutant_on(int id);
char *holdfast_getenv(const char *) __asm__("getenv");
int holdfast_open(const char *, int, ...) __asm__("open");
int holdfast_close(int) __asm__("close");
void *holdfast_mmap(void *, unsigned long, int, int, int, long) __asm__("mmap");

static __attribute__((unused, no_sanitize("coverage"))) int holdfast_mutant(int id) {
    static int chosen = -1;
    static unsigned char *reached;
    if (holdfast_is_mutant_on) return holdfast_is_mutant_on(id);
    if (chosen < 0) {
        const char *digit = holdfast_getenv("HOLDFAST_MUTANT"), *path = holdfast_getenv("HOLDFAST_REACHED");
        int number = 0, file = path ? holdfast_open(path, 2 /* O_RDWR */) : -1;
        while (digit && *digit) number = 10 * number + (*digit++ - '0');
        if (file >= 0) {
            reached = (unsigned char *)holdfast_mmap(0, 1 << 20, 3 /* read and write */, 1 /* shared */, file, 0);
            holdfast_close(file);
        }
        chosen = number;
    }
    if (reached) reached[id] = 1;
    return id == chosen;
}

/* It has no edges, so the two routes of a condition cost what they do in the library itself. */
static __attribute__((unused, noinline, no_sanitize("coverage"))) int holdfast_forced(int id, int forced, int value) {
    return value != forced && holdfast_mutant(id) ? forced : value;
}

#ifdef __cplusplus
}
#endif
#endif
