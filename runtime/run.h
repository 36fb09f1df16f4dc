/*
 * How the code under test is being run, and how such a run ends. The harness's files build on this one in this order, and
 * each uses only those before it: run, fence, report, meters, comparisons, sequence, conditions, interpreter, server.
 */
#ifndef HOLDFAST_RUN_H
#define HOLDFAST_RUN_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ending { CLEAN, CRASH, HANG, EXIT, ESCAPE, EXCESS, MISUSE, LEAK };
enum mode { TRACE = 1, ALONE = 2, DISTURB = 4, SET_KNOWN = 8, SILENT = 16, COMPARE_MODE = 32, LONG_TEXTS = 64 };

extern unsigned holdfast_mode;
/* Whether the library is running, and not the code around it. */
extern bool holdfast_in_library;

/* Ends the process for something that the code under test did. */
_Noreturn void holdfast_end(enum ending ending);
/* Ends the process for a fault of Holdfast's own. */
_Noreturn void holdfast_fault(const char *what);
/* The program may set these, to record either before the process ends. */
extern void (*holdfast_on_end)(enum ending ending), (*holdfast_on_fault)(const char *what);

#endif
