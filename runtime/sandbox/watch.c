/*
 * Logs the paths that a job uses under the watched folders. Each record is a letter, a path and a zero byte. The letter
 * is R where the job may have read the file's content, and S where it only asked about the file or changed it.
 * The log informs Holdfast and guards nothing: every call runs as it would have.
 */
#include "warden.h"

enum { CWD = -1, NO_FLAGS = -1 };

/* `folder`, `name` and `flags` are the positions of those arguments. */
static const struct watched { int call; char use; int folder, name, flags; } WATCHED[] = {
    {__NR_openat, 'R', 0, 1, 2},
    {__NR_openat2, 'R', 0, 1, NO_FLAGS},
    {__NR_execve, 'R', CWD, 0, NO_FLAGS},
    {__NR_execveat, 'R', 0, 1, NO_FLAGS},
    {__NR_linkat, 'R', 0, 1, NO_FLAGS}, {__NR_linkat, 'S', 2, 3, NO_FLAGS},
    {__NR_renameat, 'R', 0, 1, NO_FLAGS}, {__NR_renameat, 'S', 2, 3, NO_FLAGS},
    {__NR_renameat2, 'R', 0, 1, NO_FLAGS}, {__NR_renameat2, 'S', 2, 3, NO_FLAGS},
    {__NR_symlinkat, 'S', 1, 2, NO_FLAGS},
    {__NR_newfstatat, 'S', 0, 1, NO_FLAGS},
    {__NR_statx, 'S', 0, 1, NO_FLAGS},
    {__NR_faccessat, 'S', 0, 1, NO_FLAGS},
    {__NR_faccessat2, 'S', 0, 1, NO_FLAGS},
    {__NR_readlinkat, 'S', 0, 1, NO_FLAGS},
    {__NR_mkdirat, 'S', 0, 1, NO_FLAGS},
    {__NR_unlinkat, 'S', 0, 1, NO_FLAGS},
    {__NR_chdir, 'S', CWD, 0, NO_FLAGS},
#ifdef __NR_open
    {__NR_open, 'R', CWD, 0, 1},
    {__NR_link, 'R', CWD, 0, NO_FLAGS}, {__NR_link, 'S', CWD, 1, NO_FLAGS},
    {__NR_rename, 'R', CWD, 0, NO_FLAGS}, {__NR_rename, 'S', CWD, 1, NO_FLAGS},
    {__NR_symlink, 'S', CWD, 1, NO_FLAGS},
    {__NR_creat, 'S', CWD, 0, NO_FLAGS},
    {__NR_stat, 'S', CWD, 0, NO_FLAGS},
    {__NR_lstat, 'S', CWD, 0, NO_FLAGS},
    {__NR_access, 'S', CWD, 0, NO_FLAGS},
    {__NR_readlink, 'S', CWD, 0, NO_FLAGS},
    {__NR_mkdir, 'S', CWD, 0, NO_FLAGS},
    {__NR_unlink, 'S', CWD, 0, NO_FLAGS},
#endif
};
enum { COUNT = sizeof WATCHED / sizeof *WATCHED };

int watched_call(int index) { return index < COUNT ? WATCHED[index].call : -1; }

static void log_path(const struct job *job, char use, const char *path) {
    char record[2 * PATH_MAX + 2];
    for (int at = 0; at < job->watch.count; at++) {
        if (strncmp(path, job->watch.at[at], strlen(job->watch.at[at]))) continue;
        /* Several jobs share the log, and one write is never split by another. */
        size_t size = (size_t)snprintf(record, sizeof record, "%c%s", use, path) + 1;
        if (write(job->log, record, size) != (ssize_t)size) fail("cannot write the log of used files");
        return;
    }
}

/* Logs the path as it was spelled, which names the links and folders on the way, and also where it leads. */
static void log_use(const struct job *job, const struct watched *row, const struct seccomp_notif *call) {
    const __u64 *args = call->data.args;
    char name[PATH_MAX], link[64], base[PATH_MAX] = "", path[2 * PATH_MAX], real[PATH_MAX];
    if (!read_name((pid_t)call->pid, args[row->name], name) || !name[0]) return;
    int folder = row->folder == CWD ? AT_FDCWD : (int)args[row->folder];
    if (folder == AT_FDCWD) snprintf(link, sizeof link, "/proc/%u/cwd", call->pid);
    else snprintf(link, sizeof link, "/proc/%u/fd/%d", call->pid, folder);
    if (name[0] != '/' && readlink(link, base, sizeof base - 1) < 0) return;
    snprintf(path, sizeof path, "%s%s%s", base, base[0] ? "/" : "", name);
    char use = row->flags != NO_FLAGS && (args[row->flags] & (O_PATH | O_TRUNC)) ? 'S' : row->use;
    log_path(job, use, path);
    if (realpath(path, real) && strcmp(real, path)) log_path(job, use, real);
}

bool log_call(const struct job *job, const struct seccomp_notif *call) {
    bool is_watched = false;
    for (int at = 0; job->watch.count > 0 && at < COUNT; at++)
        if (WATCHED[at].call == call->data.nr) is_watched = true, log_use(job, &WATCHED[at], call);
    return is_watched;
}
