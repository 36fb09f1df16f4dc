#include "run.h"

#include <stdio.h>
#include <unistd.h>

enum { OWN_FAULT = 70 };

unsigned holdfast_mode;
bool holdfast_in_library;
void *holdfast_signal, *holdfast_signal_context;
void (*holdfast_on_end)(enum ending ending), (*holdfast_on_fault)(const char *what);

void holdfast_end(enum ending ending) {
    if (holdfast_on_end) holdfast_on_end(ending);
    _exit(1);
}

void holdfast_fault(const char *what) {
    if (holdfast_on_fault) holdfast_on_fault(what);
    fprintf(stderr, "harness: %s\n", what);
    _exit(OWN_FAULT);
}
