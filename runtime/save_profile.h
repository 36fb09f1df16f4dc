/* Follows a witness that is built for coverage, so that its counts are written even if a signal ends it. */
#include <signal.h>

#ifdef __cplusplus
extern "C"
#endif
int __llvm_profile_write_file(void);

static void holdfast_save_profile(int number) {
    __llvm_profile_write_file();
    _exit(128 + number);
}

__attribute__((constructor)) static void holdfast_catch_signals(void) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM};
    static char room[1 << 18]; /* The program's own stack may be full. */
    static struct sigaction action;
    static stack_t stack;
    size_t at;
    stack.ss_sp = room;
    stack.ss_size = sizeof room;
    sigaltstack(&stack, NULL);
    action.sa_handler = holdfast_save_profile;
    action.sa_flags = SA_ONSTACK;
    for (at = 0; at < sizeof numbers / sizeof *numbers; at++) sigaction(numbers[at], &action, NULL);
    /* Without the sanitizers, a memory fault may turn into an endless loop. */
    alarm(4);
}
