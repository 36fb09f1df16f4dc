/*
 * Linked into a model's unit tests while they are on trial. If HOLDFAST_FENCE is `usual` or `disturbed`, the whole
 * program runs inside fence.c, and prints one line: "fence ENDING STATUS USED_FILES", with an ending of run.h.
 */
#include "fence.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOG_DESCRIPTOR = 200 };

static int log_file, exit_status;
static bool used_files;

static void on_path(const char *path) { (void)path, used_files = true; }

static void on_end(enum ending ending) {
    dprintf(log_file, "fence %d %d %d\n", ending, exit_status, used_files);
    _exit(0);
}

/* Inside the fence a sanitizer could not start the process that names the lines of its report. */
void __asan_on_error(void) {
    if (holdfast_in_library) holdfast_end(CRASH);
}
void __ubsan_on_report(void) { __asan_on_error(); }

static void on_leaving(int status, void *unused) {
    (void)unused;
    exit_status = status;
    holdfast_in_library = false;
    holdfast_end(holdfast_tidy_world());
}

/* This file is linked first. So this runs before the tests' constructors, and after the sanitizer has started its thread, which sleeps. */
__attribute__((constructor)) static void on_starting(void) {
    const char *how = getenv("HOLDFAST_FENCE");
    if (!how) return;
    log_file = fcntl(STDOUT_FILENO, F_DUPFD, LOG_DESCRIPTOR);
    holdfast_mode = TRACE | (strcmp(how, "disturbed") ? 0 : DISTURB);
    holdfast_on_end = on_end;
    holdfast_prepare_world(on_path);
    holdfast_enter_fence();
    on_exit(on_leaving, NULL);
    holdfast_in_library = true;
}
