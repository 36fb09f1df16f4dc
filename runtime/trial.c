/*
 * Runs one program from a model, and logs to standard output what it did, a line for each event:
 *   c SITE            a call of the library returned          r SITE CLASS WHOLE REAL HEX   its result
 *   a N HOLDS         an assertion was judged                 v N CLASS WHOLE REAL HEX      the value that it is about
 *   l LINE IN_HELPER  the program gave up                     e ENDING                      it ended, as in run.h
 *   k WAY             a varied case begins                    x 0 1                         a literal was varied
 * The argument says how: `plain` with the sanitizers' reports, `fenced`, `disturbed`, or `varied`.
 */
#include "fence.h"

#include "suite/holdfast_data.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trial.h"

/* CASES is how many varied runs each way gets. */
enum { LOG_DESCRIPTOR = 200, MOST_LINES = 20000, LONGEST_TEXT = 200, CASES = 4, TEXT_ROOM = 1 << 16 };
/* Each way is tried twice: with an assertion's own literals left alone, and varied like the others. */
enum way { SHIFT, SCALE, SCATTER, LETTERS, LENGTHS, WAYS };

static int log_file, lines, way = -1, variant;
static bool varies_claims;

static void say(const char *line) {
    if (write(log_file, line, strlen(line)) < 0) _exit(1);
}

void holdfast_log(char what, int subject, int holds) {
    char line[48];
    snprintf(line, sizeof line, "%c %d %d\n", what, subject, holds);
    if (what != 'c' || ++lines < MOST_LINES) say(line);
}

void holdfast_log_value(char what, int subject, int type_class, long whole, double real, const char *text) {
    char line[128 + 2 * LONGEST_TEXT];
    if (what == 'r' && (way >= 0 || lines >= MOST_LINES)) return;
    int end = snprintf(line, sizeof line, "%c %d %d %ld %.17g %s", what, subject, type_class, whole, real, text ? "x" : "");
    for (int at = 0; text && text[at] && at < LONGEST_TEXT; at++) end += sprintf(line + end, "%02x", (unsigned char)text[at]);
    strcpy(line + end, "\n");
    say(line);
}

static void on_end(enum ending ending) {
    holdfast_log('e', ending, 0);
    _exit(0);
}

/* Inside the fence a sanitizer could not start the process that names the lines of its report. */
void __asan_on_error(void) {
    if (holdfast_in_library) holdfast_end(CRASH);
}
void __ubsan_on_report(void) { __asan_on_error(); }

void holdfast_leave(const char *file, int line) {
    holdfast_log('l', line, !strcmp(file, "prelude.c"));
    _exit(0);
}

static bool varies(enum way first, enum way last, int is_claim) {
    bool does = way >= (int)first && way <= (int)last && (!is_claim || varies_claims);
    if (does && !is_claim) holdfast_log('x', 0, 1);
    return does;
}

/* Equal literals stay equal. Zero, and one unless all is scaled, stay as they are, being more often options than data. */
long holdfast_vary_whole(long value, int is_claim) {
    if (value == 0 || (value == 1 && way != SCALE) || !varies(SHIFT, SCATTER, is_claim)) return value;
    if (way == SCATTER) return 2 + (unsigned long)(value * 7 + variant * 13) % (2 * labs(value) + 3);
    return way == SHIFT ? value + (variant % 2 ? -variant : variant + 1) * (value > 4 || variant % 2 == 0) : value * (variant + 2);
}

double holdfast_vary_real(double value, int is_claim) {
    if (value == 0 || !varies(SHIFT, SCATTER, is_claim)) return value;
    return way == SHIFT ? value + variant + 1 : value * (way == SCALE ? variant + 2 : 1.0 / (2 << variant));
}

char *holdfast_vary_text(const char *value, int is_claim) {
    static char room[TEXT_ROOM];
    static size_t used;
    size_t length = strlen(value);
    if (length == 0 || used + length + CASES + 1 > sizeof room || !varies(LETTERS, LENGTHS, is_claim)) return (char *)value;
    char *text = strcpy(room + used, value);
    used += length + CASES + 1;
    if (way == LENGTHS) memset(text + length, text[length - 1], variant + 1);
    for (char *at = text; way == LETTERS && *at; at++)
        if ((*at | 32) >= 'a' && (*at | 32) <= 'z') *at = (*at & ~31) + ((*at & 31) + variant * 5) % 26 + 1;
    return text;
}

static _Noreturn void run_fenced(void) {
    holdfast_enter_fence();
    holdfast_in_library = true;
    holdfast_program();
    holdfast_in_library = false;
    holdfast_end(holdfast_tidy_world());
}

int main(int count, char **arguments) {
    const char *how = count > 1 ? arguments[1] : "";
    log_file = fcntl(STDOUT_FILENO, F_DUPFD, LOG_DESCRIPTOR);
    holdfast_mode = TRACE | (strcmp(how, "disturbed") ? 0 : DISTURB);
    holdfast_on_end = on_end;
    holdfast_prepare_world(NULL);
    for (int at = 0; !strcmp(how, "varied") && at < 2 * WAYS * CASES; at++) {
        way = at / CASES / 2, varies_claims = at / CASES % 2, variant = at % CASES;
        holdfast_log('k', at / CASES, 0);
        if (fork() == 0) ualarm(200000, 0), run_fenced();
        wait(NULL);
    }
    if (way >= 0) _exit(0);
    if (strcmp(how, "plain")) run_fenced();
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    holdfast_program();
    holdfast_log('e', CLEAN, 0);
    return 0;
}
