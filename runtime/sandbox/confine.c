/* The sandbox without namespaces: Landlock decides which files a job may open, and seccomp closes the other ways out. */
#include "warden.h"

#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* From linux/landlock.h, which a system's headers may lack though its kernel has it. */
enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF, ASK_VERSION = 1, PATH_BENEATH = 1 };
enum { EXECUTE = 1, WRITE_FILE = 2, READ_FILE = 4, READ_FOLDER = 8, MAKE_CHARACTER = 1 << 6, MAKE_BLOCK = 1 << 11, TRUNCATE = 1 << 14 };
/* The first versions that can move a file between folders, and that guard truncation. */
enum { OLDEST_VERSION = 2, TRUNCATING_VERSION = 3 };

static void allow(int ruleset, const char *path, uint64_t rights) {
    struct stat status;
    struct __attribute__((packed)) { uint64_t rights; int32_t parent; } rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent < 0 || fstat(rule.parent, &status)) fail(path);
    if (!S_ISDIR(status.st_mode)) rule.rights &= EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;
    if (syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0)) fail(path);
    close(rule.parent);
}

static void restrict_files(const struct job *job) {
    static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"};
    long version = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    if (version < 0) fail("this kernel offers no Landlock");
    if (version < OLDEST_VERSION) errno = ENOTSUP, fail("Landlock needs Linux 5.19 or later");
    uint64_t all = version >= TRUNCATING_VERSION ? 2 * TRUNCATE - 1 : TRUNCATE - 1;
    int ruleset = (int)syscall(CREATE_RULESET, &all, sizeof all, 0);
    if (ruleset < 0) fail("cannot make Landlock's rules");
    for (int at = 0; at < job->read.count; at++) allow(ruleset, job->read.at[at], EXECUTE | READ_FILE | READ_FOLDER);
    for (int at = 0; at < job->write.count; at++) allow(ruleset, job->write.at[at], all & ~(uint64_t)(MAKE_CHARACTER | MAKE_BLOCK));
    for (size_t at = 0; at < sizeof devices / sizeof *devices; at++)
        if (!access(devices[at], F_OK)) allow(ruleset, devices[at], READ_FILE | WRITE_FILE);
    /* The sanitizers read it. Landlock keeps the memory, environment and files of other processes closed. */
    allow(ruleset, "/proc", READ_FILE | READ_FOLDER);
    if (syscall(RESTRICT_SELF, ruleset, 0)) fail("cannot apply Landlock's rules");
    close(ruleset);
}

#if defined __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

/* A call that is newer than this filter may be another way out. */
enum { NEWEST_CALL = __NR_fchmodat2 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define GIVE(action) BPF_STMT(BPF_RET, action)
#define ERROR(code) (SECCOMP_RET_ERRNO | (code))
#define BROKER SECCOMP_RET_USER_NOTIF
#define IF(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1), GIVE(action)
#define ON(call, action) IF(__NR_##call, action)
/* `action` where the masked argument has this value. */
#define WHEN(call, index, mask, value, action) \
    BPF_JUMP(BPF_JMP | BPF_JEQ, __NR_##call, 0, 5), LOAD(args[index]), BPF_STMT(BPF_ALU | BPF_AND, mask), IF(value, action), LOAD(nr)
/* Its first argument is a process, or 0 for the caller. */
#define ON_PROCESS(call) WHEN(call, 0, ~0u, 0, SECCOMP_RET_ALLOW), ON(call, BROKER)
/* Landlock's older versions let a file that may only be read be truncated. */
#define ON_OPEN(call, flags) WHEN(call, flags, O_ACCMODE | O_TRUNC, O_TRUNC, ERROR(EACCES)), WHEN(call, flags, O_ACCMODE, O_ACCMODE, ERROR(EACCES))

enum { MOST_RULES = 512 };

static int filter_calls(const struct job *job) {
    static const struct sock_filter restrictions[] = {
        LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0), GIVE(SECCOMP_RET_KILL_PROCESS),
        LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JGT, NEWEST_CALL, 0, 1), GIVE(ERROR(ENOSYS)),
        /* The network, and the services of this machine. A pair of datagram sockets could send to any named one. */
        ON(socket, ERROR(EACCES)), ON(connect, ERROR(EACCES)), ON(bind, ERROR(EACCES)),
        WHEN(socketpair, 1, 0xf, SOCK_DGRAM, ERROR(EACCES)), WHEN(socketpair, 1, 0xf, SOCK_RAW, ERROR(EACCES)),
        ON(shmget, ERROR(ENOSYS)), ON(shmat, ERROR(ENOSYS)), ON(shmctl, ERROR(ENOSYS)),
        ON(semget, ERROR(ENOSYS)), ON(semop, ERROR(ENOSYS)), ON(semtimedop, ERROR(ENOSYS)), ON(semctl, ERROR(ENOSYS)),
        ON(msgget, ERROR(ENOSYS)), ON(msgsnd, ERROR(ENOSYS)), ON(msgrcv, ERROR(ENOSYS)), ON(msgctl, ERROR(ENOSYS)),
        ON(mq_open, ERROR(ENOSYS)), ON(mq_unlink, ERROR(ENOSYS)),
        ON(keyctl, ERROR(ENOSYS)), ON(add_key, ERROR(ENOSYS)), ON(request_key, ERROR(ENOSYS)),
        /* Calls whose effect no filter can see. The C library falls back to older ones. */
        ON(io_uring_setup, ERROR(ENOSYS)), ON(openat2, ERROR(ENOSYS)), ON(clone3, ERROR(ENOSYS)), ON(pidfd_send_signal, ERROR(ENOSYS)),
        ON(bpf, ERROR(ENOSYS)), ON(perf_event_open, ERROR(ENOSYS)),
        ON(unshare, ERROR(EPERM)), ON(setns, ERROR(EPERM)), WHEN(clone, 0, CLONE_NEWUSER, CLONE_NEWUSER, ERROR(EPERM)),
        /* The job stays one process group, so that one signal ends it all. */
        ON(setsid, ERROR(0)), ON(setpgid, ERROR(0)),
        ON_PROCESS(kill), ON_PROCESS(tkill), ON_PROCESS(tgkill), ON_PROCESS(rt_sigqueueinfo), ON_PROCESS(rt_tgsigqueueinfo),
        ON_PROCESS(prlimit64), ON_PROCESS(sched_setaffinity), ON_PROCESS(sched_setscheduler), ON_PROCESS(sched_setparam), ON_PROCESS(sched_setattr),
        ON(setpriority, ERROR(0)), ON(ioprio_set, ERROR(0)),
        WHEN(fcntl, 1, ~0u, F_SETOWN, ERROR(EPERM)), WHEN(fcntl, 1, ~0u, F_SETOWN_EX, ERROR(EPERM)),
        WHEN(ioctl, 1, ~0u, FIOSETOWN, ERROR(EPERM)), WHEN(ioctl, 1, ~0u, SIOCSPGRP, ERROR(EPERM)),
        /* What Landlock does not guard of a file: its mode, times, owner and attributes. */
        ON(fchmod, BROKER), ON(fchmodat, BROKER), ON(fchmodat2, ERROR(ENOSYS)), ON(utimensat, BROKER), ON(truncate, BROKER),
        ON(fchown, ERROR(0)), ON(fchownat, ERROR(0)),
        ON(setxattr, ERROR(ENOTSUP)), ON(lsetxattr, ERROR(ENOTSUP)), ON(fsetxattr, ERROR(ENOTSUP)),
        ON(removexattr, ERROR(ENOTSUP)), ON(lremovexattr, ERROR(ENOTSUP)), ON(fremovexattr, ERROR(ENOTSUP)),
        ON(getxattr, ERROR(ENOTSUP)), ON(lgetxattr, ERROR(ENOTSUP)),
        WHEN(ioctl, 1, ~0u, FS_IOC_SETFLAGS, ERROR(EPERM)), WHEN(ioctl, 1, ~0u, FS_IOC_FSSETXATTR, ERROR(EPERM)),
        ON_OPEN(openat, 2), WHEN(openat, 2, O_TMPFILE, O_TMPFILE, BROKER),
#ifdef __NR_open
        ON_OPEN(open, 1), ON(chmod, BROKER), ON(chown, ERROR(0)), ON(lchown, ERROR(0)),
        ON(utime, ERROR(ENOSYS)), ON(utimes, ERROR(ENOSYS)), ON(futimesat, ERROR(ENOSYS)),
#endif
    };
    static const struct sock_filter no_restrictions[] = {
        LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0), GIVE(SECCOMP_RET_ALLOW), LOAD(nr),
    };
    struct sock_filter rules[MOST_RULES];
    size_t size = job->uses_landlock ? sizeof restrictions : sizeof no_restrictions;
    memcpy(rules, job->uses_landlock ? restrictions : no_restrictions, size);
    unsigned short count = (unsigned short)(size / sizeof *rules);
    for (int at = 0; job->watch.count > 0 && watched_call(at) >= 0; at++) {
        rules[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, (uint32_t)watched_call(at), 0, 1);
        rules[count++] = (struct sock_filter)GIVE(BROKER);
    }
    rules[count++] = (struct sock_filter)GIVE(SECCOMP_RET_ALLOW);
    if (ARCHITECTURE == 0) errno = ENOTSUP, fail("the filter is written for x86-64 and AArch64");
    struct sock_fprog program = {count, rules};
    int listener = (int)syscall(__NR_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
    if (listener < 0) fail("cannot install a seccomp filter");
    return listener;
}

int confine(const struct job *job) {
    struct __user_cap_data_struct none[2] = {{0}};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) fail("cannot give up privileges");
    /* The broker reads the name of the first program from this process. */
    if (job->watch.count > 0) prctl(PR_SET_DUMPABLE, 1);
    if (!job->uses_landlock) return filter_calls(job);
    restrict_files(job);
    if (syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, none)) fail("cannot give up capabilities");
    return filter_calls(job);
}
