/* The warden starts one job, keeps it within its limits, and ends all that it leaves behind. */
#ifndef WARDEN_H
#define WARDEN_H

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_PATHS = 1024, REFUSED = 125 };

struct paths {
    const char *at[MOST_PATHS];
    int count;
};

struct job {
    char **command;
    const char *cwd;
    /* The job's own temporary folder, which is also among `write`. */
    const char *temporary;
    struct paths read, write;
    /* Uses of paths that begin with one of these are written to the descriptor `log`. */
    struct paths watch;
    int log;
    bool uses_landlock;
    /* Sizes are in MiB. An address space of 0 has no limit. */
    long processes, memory, disk, address_space;
};

/* Says what failed, with errno, and exits with REFUSED. */
_Noreturn void fail(const char *what);

/* census.c: the limit that the job is past, in words, or NULL. */
void begin_census(const struct job *job);
const char *take_census(const struct job *job);
void kill_descendants(void);

/*
 * confine.c: restricts or watches the calling process for good. Returns the descriptor on which the broker hears of
 * its calls.
 */
int confine(const struct job *job);

/* broker.c: answers one call that the job may make only on its own files and processes. */
void answer(const struct job *job, pid_t group, int listener);
bool read_name(pid_t pid, uint64_t address, char name[PATH_MAX]);

/* watch.c: the number of each call that names a path, and -1 after the last. `log_call` says whether it was one. */
int watched_call(int index);
bool log_call(const struct job *job, const struct seccomp_notif *call);

#ifndef __NR_fchmodat2
#define __NR_fchmodat2 452
#endif

#endif
