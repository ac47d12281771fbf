#include "process/signals.h"

#include "loop/loop.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGQUIT, SIGHUP};

struct weir_signals {
    uv_signal_t handles[WEIR_COUNT(numbers)];
    size_t open_count;
    void (*stop)(void *context, int signal);
    void *context;
};

static void on_signal(uv_signal_t *handle, int signal)
{
    const weir_signals *self = handle->data;

    if (signal != SIGCHLD)
        self->stop(self->context, signal);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}

static bool is_under_nohup(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

weir_signals *weir_signals_open(weir_loop *loop, void (*stop)(void *context, int signal),
                                void *context)
{
    weir_signals *self = weir_alloc(sizeof *self);
    *self = (weir_signals){.open_count = WEIR_COUNT(numbers), .stop = stop, .context = context};

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (size_t i = 0; i < WEIR_COUNT(numbers); i++) {
        uv_signal_init(loop->uv, &self->handles[i]);
        self->handles[i].data = self;
        if (numbers[i] != SIGHUP || !is_under_nohup())
            uv_signal_start(&self->handles[i], on_signal, numbers[i]);
    }
    return self;
}

static void on_closed(uv_handle_t *handle)
{
    weir_signals *self = handle->data;
    if (--self->open_count == 0)
        weir_free(self);
}

void weir_signals_close(weir_signals *signals)
{
    for (size_t i = 0; i < WEIR_COUNT(numbers); i++)
        uv_close((uv_handle_t *)&signals->handles[i], on_closed);
}
