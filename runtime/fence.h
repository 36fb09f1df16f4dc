/*
 * The world that a sequence sees: an empty folder, a clock that stands still, and the same random bytes.
 * It also notices a sequence that would be unsafe outside the sandbox. The sandbox is what contains it.
 * The __wrap_ functions replace the library's calls at link time.
 */
#ifndef HOLDFAST_FENCE_H
#define HOLDFAST_FENCE_H

#include "run.h"

/* As the unused third argument of a system call, this lets the server fork and kill past the filter. */
enum { SERVERS_OWN = 0x686f6c64 };

extern bool holdfast_has_printed;

/* Call this once. `on_path`, unless it is NULL, hears of each path that the library uses. */
void holdfast_prepare_world(void (*on_path)(const char *path));
/* Children inherit the filter, which costs as much as a fork to install. So a server calls this before it forks. */
void holdfast_watch_system_calls(void);
/* Call this in the process that runs the library. It cannot be undone. */
void holdfast_enter_fence(void);
/* Empties the folder, and says what the run left behind. */
enum ending holdfast_tidy_world(void);

#endif
