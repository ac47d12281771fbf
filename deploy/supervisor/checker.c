/* A check runs often until it first passes, and then once for each heartbeat. */
#include "supervisor/supervisor.h"

#include "link/link.h"

#include <signal.h>

static const weir_time first_pause = WEIR_MS(10);
static const weir_time longest_pause = WEIR_MS(250);

static void check(weir_timer *timer);

static void note_fault(weir_process *process, char *fault)
{
    weir_free(process->checker.last_fault);
    process->checker.last_fault = fault;
}

static void conclude(weir_process *process, bool has_passed)
{
    weir_checker *self = &process->checker;
    weir_time hang_timeout = process->group->service->settings.hang_timeout;

    if (has_passed)
        weir_process_passed_check(process);
    if (process->phase == WEIR_PHASE_STARTING)
        self->pause = self->pause < longest_pause ? self->pause + first_pause : longest_pause;
    else
        self->pause = hang_timeout ? hang_timeout / WEIR_BEATS_TO_HANG : WEIR_FOREVER;
    weir_timer_start(process->group->supervisor->loop, &self->timer, self->pause, check);
}

static void on_dialed(void *context, weir_link *link, weir_error *error)
{
    weir_process *process = context;

    process->checker.dialer = NULL;
    if (error)
        note_fault(process, weir_strdup(error->message));
    conclude(process, !error);
    weir_link_free(link);
    weir_error_unref(error);
}

static void on_command_line(void *process, const char *text, size_t size)
{
    note_fault(process, weir_format("the check said \"%.200s\"", text));
}

static void on_command_end(void *context, int wait_status)
{
    weir_process *process = context;

    if (process->phase >= WEIR_PHASE_STOPPING) {
        weir_supervisor_review(process->group->supervisor);
        return;
    }
    if (wait_status == 0) {
        note_fault(process, NULL);
    } else if (!process->checker.last_fault) {
        char *ending = weir_describe_wait_status(wait_status);
        note_fault(process, weir_format("the check %s", ending));
        weir_free(ending);
    }
    conclude(process, wait_status == 0);
}

static void run_command(weir_process *process)
{
    weir_supervisor *supervisor = process->group->supervisor;
    weir_words variables = weir_process_variables(process);
    weir_launch launch = {.manifest = supervisor->manifest,
                          .service = process->group->service,
                          .command = &process->group->service->ready_command,
                          .variables = &variables,
                          .lifeline = -1,
                          .tether = supervisor->home.tether,
                          .console = supervisor->console,
                          .on_line = on_command_line,
                          .on_end = on_command_end,
                          .context = process};

    weir_error *error = weir_child_start(&process->checker.command, supervisor->loop, &launch);
    weir_words_clear(&variables);
    if (error) {
        note_fault(process, weir_strdup(error->message));
        conclude(process, false);
    }
    weir_error_unref(error);
}

static void check(weir_timer *timer)
{
    weir_process *process = WEIR_CONTAINER(timer, weir_process, checker.timer);
    const weir_manifest_service *service = process->group->service;

    if (service->readiness == WEIR_READY_COMMAND)
        run_command(process);
    else
        process->checker.dialer = weir_dial(process->group->supervisor->loop,
                                            service->ready_address.text, on_dialed, process);
}

void weir_checker_start(weir_process *process)
{
    conclude(process, false);
}

void weir_checker_stop(weir_process *process)
{
    weir_checker *self = &process->checker;

    weir_timer_stop(process->group->supervisor->loop, &self->timer);
    weir_child_signal(&self->command, SIGKILL);
    if (self->dialer)
        weir_dialer_cancel(self->dialer);
    self->dialer = NULL;
}
