/* What the harness tells of one sequence. src/exec/harness/decode.ts reads it. */
#ifndef HOLDFAST_REPORT_H
#define HOLDFAST_REPORT_H

#include "run.h"

enum { REPORT_ROOM = 4 << 20 };
enum fact { F_INT, F_UNSIGNED, F_FLOAT, F_NULL, F_POINTER, F_TEXT, F_BYTES, F_FREED, F_OPENED, F_GROWTH, F_CALLBACKS,
            F_CALLBACK_LOG, F_FEATURES, F_PROMISES, F_CHECKS, F_NUMBERS, F_TEXTS, F_THROWN, F_COLLECTED, F_PRINTED,
            F_FAULT, F_LEAKED, F_STATES };

/* It lies in memory shared with the parent and is kept up to date, so a crash leaves it true. Facts follow it. */
struct __attribute__((packed)) report {
    uint32_t size;
    uint8_t ending, at, reading, novel;
    uint32_t cost;
    uint8_t skipped[24]; /* a bit for each of MAX_STEPS */
};

extern struct report *holdfast_report;

/* Appends a fact to the report, if the mode asks for its kind. */
void holdfast_fact(enum fact kind, unsigned subject, const void *payload, size_t size);

#endif
