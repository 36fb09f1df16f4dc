/*
 * How the code under test is being run, and how such a run ends. The harness's files build on this one in this order, and
 * each uses only those before it: run, fence, report, ledger, states, meters, comparisons, sequence, site, fault,
 * conditions, interpreter, server.
 */
#ifndef HOLDFAST_RUN_H
#define HOLDFAST_RUN_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Else AddressSanitizer is linked. */
#define HAS_MEMORY_SANITIZER __has_feature(memory_sanitizer)

/* In the order of ENDINGS in src/program/observation.ts. */
enum ending {
    CLEAN,
    CRASH,  /* a signal, or a sanitizer's report */
    HANG,   /* too many edges, or too long */
    EXIT,   /* the library ended the process */
    ESCAPE, /* it reached for the network, a device, a process, or a file outside its folder */
    EXCESS, /* it took too much memory, printed too much, or slept */
    MISUSE, /* it freed a buffer of the caller's, or a lock was left held */
    LEAK    /* memory was still allocated after the cleanup */
};

/* The bits of holdfast_mode. */
enum mode {
    TRACE = 1,         /* report what each step gave */
    ALONE = 2,         /* give each sequence a process of its own */
    DISTURB = 4,       /* use another clock, process id, time zone, random source and fill of fresh memory */
    SET_KNOWN = 8,     /* the request holds the coverage that is already known */
    SILENT = 16,       /* report no facts, while a sequence is run again to confirm a leak */
    COMPARE_MODE = 32, /* note the values that the library compares */
    LONG_TEXTS = 64,   /* report more of each text */
    DEAD_STACK = 128,  /* notice a use of a local variable after its function has returned */
    TIMED = 256,       /* the library counts no edges, so a sequence that takes long has hung */
    STATES_MODE = 512  /* report the states that the sequence meets */
};

extern unsigned holdfast_mode;
/* Whether the library is running, and not the code around it. */
extern bool holdfast_in_library;
/* The siginfo_t and ucontext_t of the signal that ends the run, if one does. */
extern void *holdfast_signal, *holdfast_signal_context;

/* Ends the process for something that the code under test did. */
_Noreturn void holdfast_end(enum ending ending);
/* Ends the process for a fault of Holdfast's own. */
_Noreturn void holdfast_fault(const char *what);
/* The program may set these, to record either before the process ends. */
extern void (*holdfast_on_end)(enum ending ending), (*holdfast_on_fault)(const char *what);

#endif
