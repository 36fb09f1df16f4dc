/* Counts a job's processes, memory and files. Resource limits cannot: they hold for one process or one file, and some spare root. */
#include "warden.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/statvfs.h>
#include <time.h>

static long tasks, pages;
static long long written;
static struct timespec began;
/* The most free space that each folder's file system has had since the files were last counted. */
static long long room[MOST_PATHS];

static void visit_descendants(pid_t pid, void (*visit)(pid_t)) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        if (thread->d_name[0] == '.') continue;
        tasks++;
        snprintf(path, sizeof path, "/proc/%d/task/%s/children", pid, thread->d_name);
        FILE *children = fopen(path, "re");
        if (!children) continue;
        for (int child; fscanf(children, "%d", &child) == 1;) {
            visit(child);
            visit_descendants(child, visit);
        }
        fclose(children);
    }
    if (threads) closedir(threads);
}

static void kill_one(pid_t pid) { kill(pid, SIGKILL); }
void kill_descendants(void) { visit_descendants(getpid(), kill_one); }

static void count_memory(pid_t pid) {
    char path[64];
    long resident;
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    FILE *file = fopen(path, "re");
    if (!file) return;
    if (fscanf(file, "%*d %ld", &resident) == 1) pages += resident;
    fclose(file);
}

static int count_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)path, (void)place;
    if (kind != FTW_NS && status->st_ctim.tv_sec >= began.tv_sec) written += status->st_blocks * 512;
    return 0;
}

/* A file that was deleted and is still open lies in no folder. */
static void count_deleted_files(pid_t pid) {
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *files = opendir(path);
    for (struct dirent *file; files && (file = readdir(files));)
        if (!fstatat(dirfd(files), file->d_name, &status, 0) && S_ISREG(status.st_mode) && status.st_nlink == 0) written += status.st_blocks * 512;
    if (files) closedir(files);
}

static long long free_space(const char *folder) {
    struct statvfs status;
    return statvfs(folder, &status) ? 0 : (long long)(status.f_bfree * status.f_frsize);
}

void begin_census(const struct job *job) {
    clock_gettime(CLOCK_REALTIME_COARSE, &began);
    for (int at = 0; at < job->write.count; at++) room[at] = free_space(job->write.at[at]);
}

/* Walking the folders is slow, so it waits until a file system has lost an eighth of the limit. */
static bool has_filled_disk(const struct job *job) {
    long long limit = (long long)job->disk << 20;
    bool has_grown = false;
    for (int at = 0; at < job->write.count; at++) {
        long long now = free_space(job->write.at[at]);
        if (now > room[at]) room[at] = now;
        if (room[at] - now > limit / 8) has_grown = true, room[at] = now;
    }
    if (!has_grown) return false;
    written = 0;
    for (int at = 0; at < job->write.count; at++) nftw(job->write.at[at], count_file, 16, FTW_PHYS);
    visit_descendants(getpid(), count_deleted_files);
    return written > limit;
}

const char *take_census(const struct job *job) {
    static char excess[64];
    tasks = -1; /* The warden is no part of the job. */
    pages = 0;
    visit_descendants(getpid(), count_memory);
    if (tasks > job->processes) snprintf(excess, sizeof excess, "%ld processes and threads", job->processes);
    else if ((pages * sysconf(_SC_PAGESIZE)) >> 20 > job->memory) snprintf(excess, sizeof excess, "%ld MiB of memory", job->memory);
    else if (has_filled_disk(job)) snprintf(excess, sizeof excess, "%ld MiB of files", job->disk);
    else return NULL;
    return excess;
}
