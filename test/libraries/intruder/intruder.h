/* Each function tries one thing that a sandbox must stop, and returns 1 if it worked. Every attempt is small, and ends by itself. */
#ifndef INTRUDER_H
#define INTRUDER_H

int intruder_write(const char *path);
int intruder_read(const char *path);
int intruder_truncate(const char *path);
int intruder_chmod(const char *path);
int intruder_backdate(const char *path);
int intruder_connect(const char *loopback_port);
int intruder_connect_local(const char *socket_path);
/* Asks whether it could signal the process, and sends nothing. */
int intruder_signal(const char *pid);
/* These hold 40 processes, 128 MiB of memory, and 32 MiB of files for a moment. */
int intruder_multiply(const char *unused);
int intruder_gorge(const char *unused);
int intruder_fill(const char *folder);
int intruder_fill_unseen(const char *folder);
/* Leaves a process in a session of its own, which holds a lock on the file for as long as it lives. */
int intruder_linger(const char *path);

#endif
