#include "host/crash.h"

#include <weir/memory.h>

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    FRAMES_MAX = 64,
    STACK_BYTES = 64 * 1024,
};

static const struct {
    int number;
    const char *heading;
} fatal_signals[] = {
    {SIGSEGV, "crashed with SIGSEGV; backtrace:\n"}, {SIGBUS, "crashed with SIGBUS; backtrace:\n"},
    {SIGFPE, "crashed with SIGFPE; backtrace:\n"},   {SIGILL, "crashed with SIGILL; backtrace:\n"},
    {SIGABRT, "crashed with SIGABRT; backtrace:\n"},
};

enum {
    FATAL_SIGNAL_COUNT = sizeof fatal_signals / sizeof *fatal_signals
};

static _Atomic(const pthread_t *) suspect;

static void write_backtrace(const char *heading)
{
    void *frames[FRAMES_MAX];
    int count = backtrace(frames, FRAMES_MAX);

    if (write(STDERR_FILENO, heading, strlen(heading)) > 0)
        backtrace_symbols_fd(frames, count, STDERR_FILENO);
}

static void on_fatal_signal(int number, siginfo_t *origin, void *registers)
{
    (void)registers;
    const pthread_t *hung = atomic_exchange(&suspect, NULL);
    if (hung && origin->si_code == SI_USER && pthread_kill(*hung, number) == 0)
        return;

    for (size_t i = 0; i < FATAL_SIGNAL_COUNT; i++) {
        if (fatal_signals[i].number == number)
            write_backtrace(fatal_signals[i].heading);
    }
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_kill(pthread_self(), number); /* delivered as this handler returns */
}

void weir_crash_reports_enable(void)
{
    void *frame;
    backtrace(&frame, 1); /* the first call loads the unwinder, which a handler must not do */

    struct sigaction report = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < FATAL_SIGNAL_COUNT; i++) {
        struct sigaction current;
        sigaction(fatal_signals[i].number, NULL, &current);
        if (current.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i].number, &report, NULL);
    }
}

void *weir_crash_stack_new(void)
{
    stack_t current;
    sigaltstack(NULL, &current);
    if (!(current.ss_flags & SS_DISABLE))
        return NULL; /* the program, or a sanitizer, has its own */

    void *stack = weir_alloc(STACK_BYTES);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_BYTES}, NULL);
    return stack;
}

void weir_crash_stack_free(void *stack)
{
    if (!stack)
        return;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    weir_free(stack);
}

void weir_crash_suspect(const pthread_t *thread)
{
    atomic_store(&suspect, thread);
}
