#include "fence.h"

#define HOLDFAST_DECLARATIONS_ONLY
#include "suite/holdfast_data.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT_BUDGET = 2048, FILE_BUDGET = 16 << 20, FIRST_FREE_DESCRIPTOR = 3, RANDOM_BYTES = 1 << 16 };

/* All in the job's temporary folder. */
static char work_folder[512], random_files[2][512];
static bool used_files;
static void (*path_listener)(const char *path);
static int input, output;
bool holdfast_has_printed;

static bool is_disturbed(void) { return holdfast_mode & DISTURB; }

static const char *checked(const char *path) {
    if (!holdfast_in_library) return path;
    if (path == NULL) holdfast_end(CRASH); /* The kernel happens to refuse it, but C does not allow it. */
    used_files = true;
    bool is_absolute = !strncmp(path, work_folder, strlen(work_folder)) && path[strlen(work_folder)] == '/';
    if (path_listener) path_listener(is_absolute ? path + strlen(work_folder) + 1 : path);
    if (!strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random")) return random_files[is_disturbed()];
    /* A library may make a name absolute, and open its folder. */
    bool is_inside = path[0] != '/' || is_absolute || !strcmp(path, work_folder);
    if (!is_inside || strstr(path, "..")) holdfast_end(ESCAPE);
    return path;
}

/*
 * Ends the run if the library uses a descriptor that it did not open. In the harness that is an arbitrary number, but in
 * a test's process it could be any open file.
 */
static int own(int descriptor) {
    bool is_foreign = holdfast_in_library && descriptor >= 0 && (descriptor < FIRST_FREE_DESCRIPTOR || fcntl(descriptor, F_GETFD) < 0);
    if (is_foreign) holdfast_end(ESCAPE);
    return descriptor;
}

#define WRAP(type, name, params, args) \
    type __real_##name params;         \
    type __wrap_##name params { return __real_##name args; }

WRAP(ssize_t, read, (int descriptor, void *buffer, size_t size), (own(descriptor), buffer, size))
WRAP(ssize_t, write, (int descriptor, const void *buffer, size_t size), (own(descriptor), buffer, size))
WRAP(int, close, (int descriptor), (own(descriptor)))
WRAP(FILE *, fdopen, (int descriptor, const char *mode), (own(descriptor), mode))
WRAP(FILE *, fopen, (const char *path, const char *mode), (checked(path), mode))
WRAP(FILE *, fopen64, (const char *path, const char *mode), (checked(path), mode))
WRAP(int, open, (const char *path, int flags, int mode), (checked(path), flags, mode))
WRAP(int, open64, (const char *path, int flags, int mode), (checked(path), flags, mode))
WRAP(int, openat, (int folder, const char *path, int flags, int mode), (folder, checked(path), flags, mode))
WRAP(int, openat64, (int folder, const char *path, int flags, int mode), (folder, checked(path), flags, mode))
WRAP(int, creat, (const char *path, int mode), (checked(path), mode))
WRAP(int, creat64, (const char *path, int mode), (checked(path), mode))
WRAP(void *, opendir, (const char *path), (checked(path)))
WRAP(void *, dlopen, (const char *path, int flags), (checked(path), flags))
WRAP(int, access, (const char *path, int mode), (checked(path), mode))
WRAP(int, mkdir, (const char *path, int mode), (checked(path), mode))
WRAP(int, mkstemp, (char *path), ((char *)checked(path)))
WRAP(int, chmod, (const char *path, int mode), (checked(path), mode))
WRAP(int, truncate, (const char *path, off_t size), (checked(path), size))
WRAP(int, rmdir, (const char *path), (checked(path)))
WRAP(int, unlink, (const char *path), (checked(path)))
WRAP(int, remove, (const char *path), (checked(path)))
WRAP(int, rename, (const char *from, const char *to), (checked(from), checked(to)))

/* A lock that a sequence leaves held, or gives back without having it, would stop the tests after it. */
static long locks;
extern char __libc_single_threaded __attribute__((weak));
static int counted(int error, int change) {
    if (!error && holdfast_in_library) __atomic_add_fetch(&locks, change, __ATOMIC_RELAXED);
    return error;
}

int __real_pthread_mutex_lock(void *lock), __real_pthread_mutex_trylock(void *lock), __real_pthread_mutex_unlock(void *lock);
int __wrap_pthread_mutex_lock(void *lock) { return counted(__real_pthread_mutex_lock(lock), 1); }
int __wrap_pthread_mutex_trylock(void *lock) { return counted(__real_pthread_mutex_trylock(lock), 1); }
int __wrap_pthread_mutex_unlock(void *lock) { return counted(__real_pthread_mutex_unlock(lock), -1); }

time_t __wrap_time(time_t *copy) {
    time_t now = is_disturbed() ? 1234567891 : 1000000000;
    if (copy) *copy = now;
    return now;
}

int __wrap_gettimeofday(struct timeval *now, void *zone) {
    (void)zone;
    if (now) *now = (struct timeval){__wrap_time(NULL), is_disturbed() * 4321};
    return 0;
}

int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
    if (!holdfast_in_library) return __real_clock_gettime(clock, now);
    *now = (struct timespec){__wrap_time(NULL), is_disturbed() * 4321000};
    return 0;
}

clock_t __wrap_clock(void) { return 1000 + is_disturbed() * 777; }
pid_t __wrap_getpid(void) { return 100 + is_disturbed(); }

ssize_t __wrap_getrandom(void *buffer, size_t size, unsigned flags) {
    (void)flags;
    test_fill_noise(buffer, size, 256 - is_disturbed());
    return size;
}

void holdfast_prepare_world(void (*on_path)(const char *path)) {
    static char bytes[RANDOM_BYTES], buffer[BUFSIZ];
    const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    path_listener = on_path;
    snprintf(work_folder, sizeof work_folder, "%s/work", temporary);
    for (int variant = 0; variant < 2; variant++) {
        snprintf(random_files[variant], sizeof *random_files, "%s/random%d", temporary, variant);
        test_fill_noise(bytes, sizeof bytes, 256 - variant);
        test_write_file(random_files[variant], bytes, sizeof bytes);
    }
    /* With buffers of their own, the streams allocate nothing that would count as a leak. */
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    setvbuf(stdin, NULL, _IONBF, 0);
    input = open(random_files[0], O_RDONLY);
    output = memfd_create("output", 0);
    if (input < 0 || output < 0 || mkdir(work_folder, 0700) || chdir(work_folder)) holdfast_fault("cannot make its folder");
}

static void on_signal(int number, siginfo_t *info, void *context) {
    holdfast_signal = info, holdfast_signal_context = context;
    holdfast_end(number == SIGSYS ? (enum ending)info->si_errno : number == SIGXFSZ ? EXCESS : CRASH);
}

static void on_exit_called(void) { holdfast_end(EXIT); }

#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ, __NR_##call, 0, 1), BPF_STMT(BPF_RET, action)
#define STOP(call, ending) ON(call, SECCOMP_RET_TRAP | ending)

void holdfast_watch_system_calls(void) {
    static bool is_watching;
    static struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SERVERS_OWN, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        STOP(socket, ESCAPE), STOP(execve, ESCAPE), STOP(kill, ESCAPE), STOP(ptrace, ESCAPE), STOP(mknodat, ESCAPE),
        STOP(chdir, ESCAPE), STOP(fchdir, ESCAPE), STOP(mount, ESCAPE), STOP(reboot, ESCAPE), STOP(setsid, ESCAPE),
        STOP(setuid, ESCAPE), STOP(shmget, ESCAPE), STOP(symlinkat, ESCAPE), STOP(linkat, ESCAPE),
        STOP(nanosleep, EXCESS), STOP(clock_nanosleep, EXCESS),
#ifdef __NR_fork
        STOP(fork, ESCAPE), STOP(vfork, ESCAPE), STOP(symlink, ESCAPE), STOP(link, ESCAPE), STOP(mknod, ESCAPE),
#endif
#ifdef __NR_clone3
        ON(clone3, SECCOMP_RET_ERRNO | ENOSYS), /* Its flags cannot be seen from here, and libc falls back to clone. */
#endif
        BPF_JUMP(BPF_JMP | BPF_JEQ, __NR_clone, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JSET, CLONE_THREAD, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP | ESCAPE),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    if (is_watching) return;
    is_watching = true;
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (syscall(__NR_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program)) holdfast_fault("cannot install a seccomp filter");
}

static int remove_inner(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    if (place->level > 0) remove(path);
    return 0;
}

static void empty_folder(void) { nftw(work_folder, remove_inner, 8, FTW_DEPTH | FTW_PHYS); }

void holdfast_enter_fence(void) {
    static char stack[1 << 16];
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGXFSZ};
    empty_folder(); /* An earlier child may have crashed. */
    /* The library may take any integer for a descriptor, so the pipes to Holdfast are closed. */
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(input);
    close(output);
    lseek(STDIN_FILENO, 0, SEEK_SET);
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_BUDGET, FILE_BUDGET});
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t at = 0; at < sizeof fatal / sizeof *fatal; at++) sigaction(fatal[at], &action, NULL);
    atexit(on_exit_called);
    if (is_disturbed()) {
        putenv("TZ=ODD-5:45");
        tzset();
    }
    holdfast_watch_system_calls();
}

enum ending holdfast_tidy_world(void) {
    /* A held lock is misuse only with one thread, since another may hold it while it waits. */
    if (locks != 0 && &__libc_single_threaded && __libc_single_threaded) holdfast_end(MISUSE);
    bool has_files = used_files;
    used_files = false;
    if (has_files) empty_folder();

    fflush(stdout);
    off_t printed = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (printed < 0 || ((holdfast_mode & TRACE) && lseek(STDIN_FILENO, 0, SEEK_CUR) != 0)) holdfast_end(ESCAPE);
    if (printed > 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
    holdfast_has_printed = printed > 0;
    if (printed > OUTPUT_BUDGET) return EXCESS;
    int left_open = 0;
    for (int extra = 0; has_files && extra < 4; extra++) left_open += close(FIRST_FREE_DESCRIPTOR + extra) == 0;
    return left_open > 0 ? LEAK : CLEAN;
}
