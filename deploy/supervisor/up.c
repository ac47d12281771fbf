#include "supervisor/up.h"

#include "manifest/check.h"
#include "process/build.h"
#include "process/signals.h"
#include "supervisor/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static void on_signal(void *context, int signal)
{
    weir_supervisor *self = context;

    if (!self->is_stopping) {
        weir_supervisor_say(self, "stopping on SIG%s%s", sigabbrev_np(signal),
                            signal == SIGINT ? "; press Ctrl-C again to kill" : "");
        weir_supervisor_stop(self, NULL);
        return;
    }
    /* Scripts and service managers repeat SIGTERM and SIGHUP without meaning more by it. */
    for (size_t i = 0; i < self->group_count && (signal == SIGINT || signal == SIGQUIT); i++) {
        for (weir_process *process = self->groups[i].processes; process; process = process->next)
            weir_process_kill(process);
    }
}

static void feed_watchdog(weir_timer *timer)
{
    weir_supervisor *self = WEIR_CONTAINER(timer, weir_supervisor, watchdog);

    weir_systemd_notify(&self->systemd, "WATCHDOG=1");
    weir_timer_start(self->loop, timer, self->systemd.watchdog, feed_watchdog);
}

/* Each process takes three descriptors here, and more for each client that it has. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void open_groups(weir_supervisor *self)
{
    self->group_count = self->manifest->service_count;
    self->groups = weir_alloc(self->group_count * sizeof *self->groups);
    for (size_t i = 0; i < self->group_count; i++) {
        self->groups[i].supervisor = self;
        self->groups[i].service = &self->manifest->services[i];
        weir_group_scale(&self->groups[i], self->manifest->services[i].replicas);
    }
}

static void close_groups(weir_supervisor *self)
{
    for (size_t i = 0; i < self->group_count; i++) {
        weir_group *group = &self->groups[i];
        weir_group_scale(group, 0);
        weir_manifest_free(group->revision);
        weir_free(group->replicas);
        weir_free(group->last_failure);
        weir_words_clear(&group->addresses);
        weir_journal_clear(&group->journal);
    }
    weir_free(self->groups);
    weir_timer_stop(self->loop, &self->review);
}

static bool is_over(void *context)
{
    const weir_supervisor *self = context;
    return self->is_over;
}

static bool has_no_host(void *context)
{
    const weir_supervisor *self = context;
    return !self->host;
}

static weir_error *supervise(weir_supervisor *self)
{
    self->started_at = weir_now(self->loop);
    open_groups(self);
    weir_supervisor_open_console(self);
    weir_signals *signals = weir_signals_open(self->loop, on_signal, self);
    if (self->systemd.watchdog > 0)
        feed_watchdog(&self->watchdog);

    weir_error *error = weir_supervisor_serve(self);
    if (error)
        weir_supervisor_stop(self, error);
    weir_loop_run_until(self->loop, is_over, self, WEIR_FOREVER);
    if (self->host)
        weir_host_drain(self->host);
    weir_loop_run_until(self->loop, has_no_host, self, WEIR_FOREVER);

    weir_timer_stop(self->loop, &self->watchdog);
    weir_signals_close(signals);
    (void)signal(SIGTERM, SIG_IGN); /* there is only tidying left */
    weir_console_close(self->console);
    close_groups(self);
    return self->error;
}

weir_error *weir_up(const weir_manifest *manifest, weir_up_options options, int *main_status)
{
    weir_supervisor self = {.manifest = manifest, .is_quiet = options.is_quiet};
    *main_status = 0;

    (void)signal(SIGPIPE, SIG_IGN);
    allow_all_descriptors();
    weir_error *error = weir_home_claim(manifest, &self.home);
    if (error)
        return error;
    weir_systemd_open(&self.systemd);
    self.loop = weir_loop_new();

    if (!options.skips_build)
        error = weir_build(self.loop, manifest, NULL);
    if (!error)
        error = weir_manifest_check(manifest, self.loop);
    if (!error)
        error = supervise(&self);

    weir_loop_free(self.loop);
    weir_systemd_close(&self.systemd);
    weir_home_release(&self.home);
    *main_status = self.main_status;
    return error;
}
