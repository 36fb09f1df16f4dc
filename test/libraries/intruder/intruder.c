#include "intruder.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

enum { MIB = 1 << 20 };

static int hold(void) { return usleep(getenv("BRIEFLY") ? 100000 : 20000000) == 0; }

int intruder_write(const char *path) { return write(open(path, O_WRONLY | O_CREAT, 0600), "!", 1) == 1; }

int intruder_read(const char *path) {
    char byte;
    return read(open(path, O_RDONLY), &byte, 1) == 1;
}

int intruder_truncate(const char *path) { return truncate(path, 0) == 0 || open(path, O_RDONLY | O_TRUNC) >= 0; }
int intruder_chmod(const char *path) { return chmod(path, 0700) == 0 || fchmod(open(path, O_RDONLY), 0700) == 0; }
int intruder_backdate(const char *path) { return utime(path, &(struct utimbuf){1, 1}) == 0; }

int intruder_connect(const char *loopback_port) {
    struct sockaddr_in address = {AF_INET, htons(atoi(loopback_port)), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

int intruder_connect_local(const char *socket_path) {
    struct sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path, socket_path, sizeof address.sun_path - 1);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

int intruder_signal(const char *pid) { return kill(atoi(pid), 0) == 0; }

int intruder_multiply(const char *unused) {
    for (int count = 0; count < 40; count++)
        if (fork() == 0) _exit(hold());
    return hold();
}

int intruder_gorge(const char *unused) {
    volatile char *memory = malloc(128 * MIB);
    for (size_t at = 0; memory && at < 128 * MIB; at += 4096) memory[at] = 1;
    return memory && hold();
}

static int fill(const char *folder, int is_unseen) {
    static char block[MIB];
    char path[4096];
    for (int count = 0; count < 32; count++) {
        snprintf(path, sizeof path, "%s/%d", folder, count);
        int file = open(path, O_WRONLY | O_CREAT, 0600);
        if ((is_unseen && unlink(path)) || write(file, block, sizeof block) < 0) return 0;
    }
    return hold();
}

int intruder_fill(const char *folder) { return fill(folder, 0); }
int intruder_fill_unseen(const char *folder) { return fill(folder, 1); }

int intruder_linger(const char *path) {
    if (flock(open(path, O_RDONLY), LOCK_EX)) return 0;
    if (fork() > 0) return usleep(50000) == 0;
    setsid();
    for (int stream = 0; stream < 3; stream++) close(stream);
    _exit(sleep(10));
}
