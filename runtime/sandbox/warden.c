/*
 * warden [OPTION VALUE]... -- COMMAND...
 * It exits as the command did, with 128 added to a signal's number. SIGTERM, or its parent's death, ends the job.
 */
#include "warden.h"

#include <ftw.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

enum { CENSUS_EVERY_MS = 25, FILE_LIMIT = 1 << 30, MOST_DESCRIPTORS = 1024 };

static struct job job = {.temporary = "/tmp"};
/* Set where the warden makes the temporary folder, and so removes it. */
static const char *temporary_parent;

void fail(const char *what) {
    fprintf(stderr, "sandbox: %s: %s\n", what, strerror(errno));
    _exit(REFUSED);
}

static void add(struct paths *paths, const char *path) {
    errno = E2BIG;
    if (paths->count == MOST_PATHS) fail("too many folders");
    paths->at[paths->count++] = path;
}

static void read_options(char **args) {
    clearenv();
    for (; args[0] && args[1] && strcmp(args[0], "--"); args += 2) {
        char *name = args[0], *value = args[1];
        if (!strcmp(name, "--read")) add(&job.read, value);
        else if (!strcmp(name, "--write")) add(&job.write, value);
        else if (!strcmp(name, "--watch")) add(&job.watch, value);
        else if (!strcmp(name, "--log")) job.log = open(value, O_WRONLY | O_APPEND | O_CLOEXEC);
        else if (!strcmp(name, "--env")) putenv(value);
        else if (!strcmp(name, "--cwd")) job.cwd = value;
        else if (!strcmp(name, "--temporary-in")) temporary_parent = value;
        else if (!strcmp(name, "--confine")) job.uses_landlock = !strcmp(value, "landlock");
        else if (!strcmp(name, "--processes")) job.processes = atol(value);
        else if (!strcmp(name, "--memory")) job.memory = atol(value);
        else if (!strcmp(name, "--disk")) job.disk = atol(value);
        else if (!strcmp(name, "--address-space")) job.address_space = atol(value);
        else errno = EINVAL, fail(name);
    }
    if (!args[0] || !args[1]) errno = EINVAL, fail("no command");
    job.command = args + 1;
}

static void make_temporary_folder(void) {
    static char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/holdfast-XXXXXX", temporary_parent);
    if (!mkdtemp(pattern)) fail(pattern);
    job.temporary = pattern;
    setenv("TMPDIR", pattern, 0);
}

static bool is_unfinished;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)place;
    bool is_closed = (kind == FTW_DP || kind == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU;
    if (remove(path) && is_closed && !chmod(path, S_IRWXU)) is_unfinished = true;
    return 0;
}

static void remove_temporary_folder(void) {
    do {
        is_unfinished = false;
        nftw(job.temporary, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    } while (is_unfinished);
}

static void limit(int resource, rlim_t most) {
    struct rlimit now;
    if (!getrlimit(resource, &now) && now.rlim_max < most) most = now.rlim_max;
    if (setrlimit(resource, &(struct rlimit){most, most})) fail("cannot set a limit");
}

/* Sends the descriptor over the channel, or with -1 receives one. */
static int pass(int channel, int descriptor) {
    char byte = 0;
    union { struct cmsghdr head; char room[CMSG_SPACE(sizeof(int))]; } control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    memcpy(CMSG_DATA(&control.head), &descriptor, sizeof descriptor);
    if ((descriptor < 0 ? recvmsg(channel, &message, 0) : sendmsg(channel, &message, 0)) != 1) return -1;
    memcpy(&descriptor, CMSG_DATA(&control.head), sizeof descriptor);
    return descriptor;
}

static bool needs_broker(void) { return job.uses_landlock || job.watch.count > 0; }

static _Noreturn void become_job(int channel, const sigset_t *signals) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_FSIZE, FILE_LIMIT);
    if (chdir(job.cwd ? job.cwd : job.temporary)) fail(job.cwd);
    if (needs_broker() && pass(channel, confine(&job)) < 0) fail("cannot reach the broker");
    limit(RLIMIT_NOFILE, MOST_DESCRIPTORS);
    if (job.address_space > 0) limit(RLIMIT_AS, (rlim_t)job.address_space << 20);
    execvp(job.command[0], job.command);
    fprintf(stderr, "sandbox: %s: %s\n", job.command[0], strerror(errno));
    _exit(127);
}

static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int supervise(pid_t child, int listener, const sigset_t *signals) {
    struct pollfd sources[] = {{signalfd(-1, signals, 0), POLLIN, 0}, {listener, POLLIN, 0}};
    for (long due = milliseconds() + CENSUS_EVERY_MS;;) {
        long wait = due - milliseconds();
        poll(sources, 2, wait > 0 ? (int)wait : 0);
        struct signalfd_siginfo info;
        if (sources[0].revents && read(sources[0].fd, &info, sizeof info) > 0) {
            if (info.ssi_signo != SIGCHLD) return 128 + (int)info.ssi_signo;
            int status;
            for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;)
                if (ended == child) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        if (sources[1].revents & POLLIN) answer(&job, child, listener);
        else if (sources[1].revents) sources[1].fd = -1;
        if (milliseconds() < due) continue;
        const char *excess = take_census(&job);
        if (excess) {
            kill(-child, SIGKILL);
            fprintf(stderr, "\nsandbox: it went past its limit of %s\n", excess);
            return REFUSED;
        }
        due = milliseconds() + CENSUS_EVERY_MS;
    }
}

int main(int count, char **args) {
    (void)count;
    sigset_t signals;
    sigemptyset(&signals);
    for (const int *each = (const int[]){SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE, 0}; *each; each++) sigaddset(&signals, *each);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* As the first process of bubblewrap's namespace, it is killed with its parent already. */
    pid_t parent = getppid();
    if (getpid() != 1) prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) return REFUSED;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* This keeps the job from tracing it, and from reading its environment. */
    prctl(PR_SET_DUMPABLE, 0);
    read_options(args + 1);
    if (temporary_parent) make_temporary_folder();
    setenv("HOME", job.temporary, 0);
    add(&job.write, job.temporary);
    begin_census(&job);

    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel)) fail("cannot make a channel");
    pid_t child = fork();
    if (child == 0) become_job(channel[1], &signals);
    int status = REFUSED;
    if (child < 0) perror("sandbox: cannot fork");
    else {
        setpgid(child, child);
        close(channel[1]);
        /* Whoever writes to the job must notice when it stops reading. */
        close(STDIN_FILENO);
        status = supervise(child, needs_broker() ? pass(channel[0], -1) : -1, &signals);
        kill(-child, SIGKILL);
        do kill_descendants();
        while (waitpid(-1, NULL, __WALL) > 0);
    }
    if (temporary_parent) remove_temporary_folder();
    return status;
}
