#include "unruly.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static void *volatile kept;
static volatile int most = INT_MAX;

int tame(int value) { return value > 3 ? 1 : 2; }
int crashes(void) { return *(volatile int *)16; }
int overflows(void) { return most + 1; }
int aborts(void) { abort(); }
int spins(void) { while (most) continue; return 0; }
int blocks(void) { int ends[2]; char byte; return pipe(ends) || read(ends[0], &byte, 1); }
int sleeps(void) { return (int)sleep(100); }
int exits(void) { exit(0); }
int exits_at_once(void) { _exit(0); }
int forks(void) { return fork() < 0; }
int floods(void) { for (int line = 0; line < 20000; line++) puts("FAIL and more of the same"); return 0; }
int hoards(void) { for (int round = 0; round < 1000; round++) kept = malloc(8 << 20); return 0; }
int leaks(void) { kept = malloc(8); kept = NULL; return 0; }
int dials(void) { return socket(AF_UNIX, SOCK_STREAM, 0) < 0; }
int wanders(void) { return fopen("../elsewhere", "w") == NULL; }
int listens(void) { return getchar(); }
int closes_everything(void) { for (int descriptor = 0; descriptor < 64; descriptor++) close(descriptor); return 0; }
int keeps_one_block(void) { static void *volatile once; if (!once) once = malloc(8); return 7; }
