#include "supervisor/supervisor.h"

#include "process/readable.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

static const weir_time time_for_backtrace = WEIR_SECONDS(1);
static const weir_time hint_after = WEIR_SECONDS(3);

static weir_loop *loop_of(const weir_process *self)
{
    return self->group->supervisor->loop;
}

static const weir_manifest_settings *settings_of(const weir_process *self)
{
    return &self->group->service->settings;
}

static double seconds(weir_time time)
{
    return (double)time / (double)WEIR_SECONDS(1);
}

static void enter(weir_process *self, weir_phase phase)
{
    self->phase = phase;
    self->has_served |= phase == WEIR_PHASE_SERVING;
    weir_supervisor_review(self->group->supervisor);
}

/* Consumes `fault`. The first one stands. */
static void blame(weir_process *self, char *fault)
{
    if (self->fault)
        weir_free(fault);
    else
        self->fault = fault;
}

/* ---- Stopping ---- */

static void on_overdue(weir_timer *timer)
{
    weir_process *self = WEIR_CONTAINER(timer, weir_process, deadline);
    blame(self, weir_strdup("outlasted its grace period, and was killed"));
    weir_child_signal(&self->child, SIGKILL);
}

static void await_end(weir_process *self, weir_time limit)
{
    weir_checker_stop(self);
    weir_timer_stop(loop_of(self), &self->pulse);
    weir_timer_start(loop_of(self), &self->deadline, limit, on_overdue);
    self->is_published = false;
    enter(self, WEIR_PHASE_STOPPING);
}

static void await_drain(weir_process *self)
{
    if (self->phase < WEIR_PHASE_STOPPING)
        await_end(self, weir_time_to_stop(self->group->service));
}

static void terminate(weir_process *self)
{
    if (self->phase < WEIR_PHASE_STOPPING)
        weir_child_signal(&self->child, SIGTERM);
    await_drain(self);
}

void weir_process_stop(weir_process *process)
{
    process->was_stopped |= process->phase < WEIR_PHASE_STOPPING;
    terminate(process);
}

void weir_process_kill(weir_process *process)
{
    weir_process_stop(process);
    weir_child_signal(&process->child, SIGKILL);
}

/* ---- Hangs ---- */

static void give_up_as_hung(weir_process *self)
{
    double silence = seconds(settings_of(self)->hang_timeout);

    if (self->has_spoken) {
        blame(self, weir_format("hung: it sent no heartbeat for %g s", silence));
        weir_child_signal(&self->child, SIGABRT);
        await_end(self, time_for_backtrace);
        return;
    }
    const char *fault = self->checker.last_fault ? self->checker.last_fault : "no answer";
    blame(self, self->child.is_suspended
                    ? weir_format("hung: it was suspended for %g s", silence)
                    : weir_format("hung: its check failed for %g s (%s)", silence, fault));
    terminate(self);
}

static void start_pulse(weir_process *self);

/* Beats are counted, not timed, so a supervisor that was itself suspended accuses nobody. */
static void on_pulse(weir_timer *timer)
{
    weir_process *self = WEIR_CONTAINER(timer, weir_process, pulse);
    bool has_no_check = self->group->service->readiness == WEIR_READY_STARTED && !self->has_spoken;

    if (has_no_check && !self->child.is_suspended)
        self->missed_beats = 0;
    if (self->missed_beats++ < WEIR_BEATS_TO_HANG)
        start_pulse(self);
    else
        give_up_as_hung(self);
}

static void start_pulse(weir_process *self)
{
    weir_time timeout = settings_of(self)->hang_timeout;
    if (timeout)
        weir_timer_start(loop_of(self), &self->pulse, timeout / WEIR_BEATS_TO_HANG, on_pulse);
}

/* ---- Getting ready ---- */

static void stand_by(weir_process *self)
{
    weir_timer_stop(loop_of(self), &self->deadline);
    start_pulse(self);
    enter(self, WEIR_PHASE_STANDING_BY);
}

void weir_process_passed_check(weir_process *process)
{
    if (!process->child.is_suspended) /* the kernel still accepts connections for it */
        process->missed_beats = 0;
    if (process->phase == WEIR_PHASE_STARTING)
        stand_by(process);
}

static void on_never_ready(weir_timer *timer)
{
    weir_process *self = WEIR_CONTAINER(timer, weir_process, deadline);
    const char *detail = self->checker.last_fault;

    if (!self->has_spoken && weir_group_is_native(self->group))
        detail = "if it is not a Weir service, it needs \"ready\" in the manifest";
    blame(self,
          weir_format("was not ready within %g s%s%s", seconds(settings_of(self)->start_timeout),
                      detail ? ": " : "", detail ? detail : ""));
    terminate(self);
}

static void on_slow_start(weir_timer *timer)
{
    weir_process *self = WEIR_CONTAINER(timer, weir_process, pulse);
    if (!self->has_spoken)
        weir_group_say(
            self->group,
            "%s has not reported; if it is not a Weir service, give it `ready: started`, "
            "or a `tcp` or `command` check",
            weir_group_label(self->group, self->replica).text);
}

/* ---- The addresses in `listen` ---- */

static void ask_for_each_address(weir_process *self, weir_lifeline_verb verb)
{
    const weir_manifest_service *service = self->group->service;

    self->answers_due = weir_group_is_native(self->group) ? service->listen_count : 0;
    for (size_t i = 0; i < self->answers_due; i++)
        weir_lifeline_send(self->lifeline, (weir_lifeline_line){verb, service->listen[i].text});
}

void weir_process_bind(weir_process *process)
{
    ask_for_each_address(process, WEIR_LIFELINE_BIND);
    process->holds_addresses = process->answers_due > 0;
    enter(process, process->answers_due ? WEIR_PHASE_BINDING : WEIR_PHASE_SERVING);
}

void weir_process_unbind(weir_process *process)
{
    ask_for_each_address(process, WEIR_LIFELINE_UNBIND);
    enter(process, WEIR_PHASE_UNBINDING);
}

/* ---- The lifeline ---- */

static void on_ready(weir_process *self, const weir_lifeline_line *line)
{
    if (weir_group_is_native(self->group))
        stand_by(self);
}

static void on_bound(weir_process *self, const weir_lifeline_line *line)
{
    const weir_manifest_address *advertised = weir_manifest_advertised(self->group->service);
    if (advertised && strcmp(advertised->text, line->url) == 0) {
        weir_free(self->address);
        self->address = weir_strdup(line->cause);
    }
    if (--self->answers_due == 0)
        enter(self, WEIR_PHASE_SERVING);
}

/* It is killed outright, since its predecessor is waiting to have the addresses back. */
static void on_refused(weir_process *self, const weir_lifeline_line *line)
{
    blame(self, weir_format("could not listen: %s", line->cause));
    weir_child_signal(&self->child, SIGKILL);
    await_drain(self);
}

static void on_unbound(weir_process *self, const weir_lifeline_line *line)
{
    if (--self->answers_due > 0)
        return;
    self->holds_addresses = false;
    enter(self, WEIR_PHASE_STANDING_BY);
}

static void on_failed(weir_process *self, const weir_lifeline_line *line)
{
    blame(self, weir_format("failed: %s", line->cause));
    await_drain(self);
}

static void on_draining(weir_process *self, const weir_lifeline_line *line)
{
    self->is_draining = true;
    self->holds_addresses = false;
    await_drain(self);
    weir_supervisor_review(self->group->supervisor);
}

typedef void reaction(weir_process *self, const weir_lifeline_line *line);

#define IN_ANY_PHASE [WEIR_LIFELINE_FAILED] = on_failed, [WEIR_LIFELINE_DRAINING] = on_draining

static reaction *const reactions[WEIR_PHASE_ENDED + 1][WEIR_LIFELINE_UNBOUND + 1] = {
    [WEIR_PHASE_STARTING] = {IN_ANY_PHASE, [WEIR_LIFELINE_READY] = on_ready},
    [WEIR_PHASE_STANDING_BY] = {IN_ANY_PHASE},
    [WEIR_PHASE_BINDING] =
        {IN_ANY_PHASE, [WEIR_LIFELINE_BOUND] = on_bound, [WEIR_LIFELINE_REFUSED] = on_refused},
    [WEIR_PHASE_SERVING] = {IN_ANY_PHASE},
    [WEIR_PHASE_UNBINDING] = {IN_ANY_PHASE, [WEIR_LIFELINE_UNBOUND] = on_unbound},
    [WEIR_PHASE_STOPPING] = {IN_ANY_PHASE},
};

static void on_line(void *context, const weir_lifeline_line *line)
{
    weir_process *self = context;

    self->has_spoken = true;
    self->missed_beats = 0;
    if (line->verb < WEIR_COUNT(*reactions) && reactions[self->phase][line->verb])
        reactions[self->phase][line->verb](self, line);
}

static void read_lifeline(void *context)
{
    weir_process *self = context;
    if (!weir_lifeline_read(&self->lifeline_reader, self->lifeline, on_line, self))
        weir_readable_pause(self->lifeline_readable);
}

/* ---- Life and death ---- */

static void on_end(void *context, int wait_status)
{
    weir_process *self = context;

    if (self->lifeline_readable)
        read_lifeline(self); /* its last words */
    weir_readable_close(self->lifeline_readable);
    weir_checker_stop(self);
    weir_timer_stop(loop_of(self), &self->deadline);
    weir_timer_stop(loop_of(self), &self->pulse);
    self->is_published = self->holds_addresses = false;
    enter(self, WEIR_PHASE_ENDED);
}

static weir_error *launch(weir_process *self)
{
    weir_supervisor *supervisor = self->group->supervisor;
    const weir_manifest_service *service = self->group->service;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "no new socket: %s", strerror(errno));
    self->lifeline = ends[0];
    self->lifeline_readable = weir_readable_open(supervisor->loop, ends[0], read_lifeline, self);

    weir_words variables = weir_process_variables(self);
    weir_launch launch = {.manifest = supervisor->manifest,
                          .service = service,
                          .command = &service->run,
                          .variables = &variables,
                          .lifeline = ends[1],
                          .tether = supervisor->home.tether,
                          .console = supervisor->console,
                          .on_line = service->is_main ? NULL : weir_process_log,
                          .on_end = on_end,
                          .context = self};
    weir_error *error = weir_child_start(&self->child, supervisor->loop, &launch);
    weir_words_clear(&variables);
    close(ends[1]);
    return error;
}

static void await_readiness(weir_process *self)
{
    const weir_manifest_service *service = self->group->service;

    if (service->settings.start_timeout)
        weir_timer_start(loop_of(self), &self->deadline, service->settings.start_timeout,
                         on_never_ready);
    if (service->readiness == WEIR_READY_STARTED)
        stand_by(self);
    else if (service->readiness == WEIR_READY_TCP || service->readiness == WEIR_READY_COMMAND)
        weir_checker_start(self);
    else if (weir_manifest_is_native(service))
        weir_timer_start(loop_of(self), &self->pulse, hint_after, on_slow_start);
}

weir_process *weir_process_start(weir_group *group, unsigned replica)
{
    weir_supervisor *supervisor = group->supervisor;
    const weir_manifest_address *advertised = weir_manifest_advertised(group->service);
    weir_process *self = weir_alloc(sizeof *self);

    *self = (weir_process){.group = group,
                           .replica = replica,
                           .serial = ++supervisor->last_serial,
                           .started_at = weir_now(supervisor->loop)};
    DL_APPEND(group->processes, self);
    if (weir_group_is_native(group)) {
        self->socket = weir_format("%s/%s.%" PRIu64, supervisor->home.path, group->service->name,
                                   self->serial);
        self->address = weir_format("ipc://%s", self->socket);
    } else if (advertised) {
        self->address = weir_strdup(advertised->text);
    }

    weir_error *error = launch(self);
    if (error) {
        blame(self, weir_format("could not start: %s", error->message));
        on_end(self, 0);
    } else {
        await_readiness(self);
    }
    weir_error_unref(error);
    return self;
}

bool weir_process_is_gone(const weir_process *process)
{
    return process->phase == WEIR_PHASE_ENDED && !process->checker.command.keeper;
}

bool weir_process_has_failed(const weir_process *process)
{
    int status = process->child.wait_status;
    bool obeyed = WIFEXITED(status) ? WEXITSTATUS(status) == 128 + SIGTERM
                                    : WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL;
    return process->fault || (status != 0 && !(process->was_stopped && obeyed));
}

void weir_process_free(weir_process *process)
{
    DL_DELETE(process->group->processes, process);
    if (process->socket)
        unlink(process->socket);
    weir_free(process->socket);
    weir_free(process->address);
    weir_free(process->fault);
    weir_free(process->checker.last_fault);
    weir_free(process);
}
