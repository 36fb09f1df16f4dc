/*
 * Decides the calls that confine.c cannot judge from their numbers alone. One that names a file is made here, on a
 * descriptor that was checked, since the job could change the name in its memory after the check.
 */
#include "warden.h"

#include <sys/ioctl.h>

enum { LET_IT_RUN = INT_MIN };

/* Returns how many bytes it could read. */
static ssize_t read_memory(pid_t pid, uint64_t address, void *into, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    int memory = open(path, O_RDONLY);
    ssize_t got = pread(memory, into, size, (off_t)address);
    close(memory);
    return got;
}

bool read_name(pid_t pid, uint64_t address, char name[PATH_MAX]) {
    ssize_t got = read_memory(pid, address, name, PATH_MAX);
    return got > 0 && memchr(name, 0, (size_t)got);
}

/* Opens what the job means by a folder's descriptor and a name. With no name, it means the descriptor itself. */
static int open_target(pid_t pid, int folder, uint64_t address, int flags) {
    static const char SELF[] = "/proc/self/";
    char name[PATH_MAX] = "", path[PATH_MAX + 64];
    if (address != 0 && !read_name(pid, address, name)) return errno = EFAULT, -1;
    const char *slash = name[0] ? "/" : "";
    if (!strncmp(name, SELF, strlen(SELF))) snprintf(path, sizeof path, "/proc/%d/%s", pid, name + strlen(SELF));
    else if (name[0] == '/') strcpy(path, name);
    else if (folder == AT_FDCWD) snprintf(path, sizeof path, "/proc/%d/cwd%s%s", pid, slash, name);
    else snprintf(path, sizeof path, "/proc/%d/fd/%d%s%s", pid, folder, slash, name);
    return open(path, O_PATH | (name[0] && (flags & AT_SYMLINK_NOFOLLOW) ? O_NOFOLLOW : 0));
}

static bool is_writable(const struct job *job, const char *link) {
    char place[PATH_MAX] = "", folder[PATH_MAX];
    if (readlink(link, place, sizeof place - 1) < 0) return false;
    for (int at = 0; at < job->write.count; at++) {
        size_t length = realpath(job->write.at[at], folder) ? strlen(folder) : 0;
        if (length > 0 && !strncmp(place, folder, length) && (place[length] == '/' || place[length] == 0)) return true;
    }
    return false;
}

enum change { MODE, TIMES, LENGTH };

static int change_file(const struct job *job, pid_t pid, int target, enum change change, uint64_t value) {
    char link[64];
    struct timespec times[2];
    if (target < 0) return -errno;
    snprintf(link, sizeof link, "/proc/self/fd/%d", target);
    int result = -1;
    if (!is_writable(job, link)) errno = EACCES;
    else if (change == MODE) result = chmod(link, (mode_t)value & ~(mode_t)(S_ISUID | S_ISGID));
    else if (change == LENGTH) result = truncate(link, (off_t)value);
    else if (value != 0 && read_memory(pid, value, times, sizeof times) != sizeof times) errno = EFAULT;
    else result = utimensat(AT_FDCWD, link, value != 0 ? times : NULL, 0);
    if (result < 0) result = -errno;
    close(target);
    return result;
}

/* tmpfile() knows no folder but /tmp, so it is given a file in the job's own. */
static int open_nameless(const struct job *job, const struct seccomp_notif *call, int listener) {
    char name[PATH_MAX];
    if ((call->data.args[2] & O_TMPFILE) != O_TMPFILE) return LET_IT_RUN;
    if (!read_name((pid_t)call->pid, call->data.args[1], name) || strcmp(name, P_tmpdir)) return LET_IT_RUN;
    int flags = (int)call->data.args[2], file = open(job->temporary, flags, 0600);
    if (file < 0) return -errno;
    struct seccomp_notif_addfd gift = {.id = call->id, .srcfd = (uint32_t)file, .newfd_flags = flags & O_CLOEXEC};
    int given = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
    if (given < 0) given = -errno;
    close(file);
    return given;
}

static int decide(const struct job *job, pid_t group, const struct seccomp_notif *call, int listener) {
    const __u64 *args = call->data.args;
    pid_t pid = (pid_t)call->pid;
    int first = (int)args[0];
    if (log_call(job, call) && !(job->uses_landlock && call->data.nr == __NR_openat)) return LET_IT_RUN;
    switch (call->data.nr) {
#ifdef __NR_chmod
    case __NR_chmod: return change_file(job, pid, open_target(pid, AT_FDCWD, args[0], 0), MODE, args[1]);
#endif
    case __NR_fchmod: return change_file(job, pid, open_target(pid, first, 0, 0), MODE, args[1]);
    case __NR_fchmodat: return change_file(job, pid, open_target(pid, first, args[1], 0), MODE, args[2]);
    case __NR_utimensat: return change_file(job, pid, open_target(pid, first, args[1], (int)args[3]), TIMES, args[2]);
    case __NR_truncate: return change_file(job, pid, open_target(pid, AT_FDCWD, args[0], 0), LENGTH, args[1]);
    case __NR_openat: return open_nameless(job, call, listener);
    /* The rest name a process. As in a namespace of the job's own, there are no others. */
    default: return first == -group || (first > 0 && getpgid(first) == group) ? LET_IT_RUN : -ESRCH;
    }
}

void answer(const struct job *job, pid_t group, int listener) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) return;
    int result = decide(job, group, &call, listener);
    struct seccomp_notif_resp reply = {.id = call.id};
    if (result == LET_IT_RUN) reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (result < 0) reply.error = result;
    else reply.val = result;
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}
