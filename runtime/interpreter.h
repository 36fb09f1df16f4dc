/* Runs one encoded sequence, and reports what each step gave. */
#ifndef HOLDFAST_INTERPRETER_H
#define HOLDFAST_INTERPRETER_H

#include "run.h"

void holdfast_interpret(const uint8_t *code, size_t size);
/* Reports the arguments of the running step that name this path. */
void holdfast_path_used(const char *path);

#endif
