/* A service as a whole process: its signals, and its reports to a supervisor or to systemd. */
#include "host/crash.h"
#include "host/host.h"
#include "host/lifeline.h"
#include "host/options.h"
#include "host/systemd.h"

#include <weir/log.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    EXIT_USAGE = 2
};

struct process {
    const weir_options *options;
    weir_systemd systemd;
    weir_loop *loop;
    weir_host *host; /* NULL once it has stopped */
    weir_error *failure;
    bool draining;
    bool interrupted;

    uv_signal_t terminate;
    uv_signal_t interrupt;
    uv_poll_t lifeline;
    weir_lifeline_reader reader;

    weir_timer heartbeat;
    weir_time heartbeat_period;
};

static bool is_supervised(const struct process *self)
{
    return self->options->lifeline >= 0;
}

static void report(const struct process *self, weir_lifeline_line line)
{
    if (is_supervised(self))
        weir_lifeline_send(self->options->lifeline, line);
}

/* ---- Ending ---- */

static void drain(struct process *self)
{
    if (self->draining || !self->host)
        return;
    self->draining = true;
    weir_host_drain(self->host);
    report(self, (weir_lifeline_line){WEIR_LIFELINE_DRAINING});
    weir_systemd_notify(&self->systemd, "STOPPING=1");
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct process *self = handle->data;

    weir_loop_enter(self->loop);
    drain(self);
    if (number == SIGINT && self->interrupted && self->host)
        weir_host_stop(self->host); /* somebody at a terminal has lost patience */
    self->interrupted = self->interrupted || number == SIGINT;
    weir_loop_leave(self->loop);
}

static void on_stopped(void *context, const weir_error *error)
{
    struct process *self = context;

    self->host = NULL;
    weir_timer_stop(self->loop, &self->heartbeat);
    if (error && !self->failure)
        self->failure = weir_error_ref(error);
}

/* ---- Addresses ---- */

static void on_ready(void *context, weir_host *host)
{
    struct process *self = context;

    for (size_t i = 0; i < self->options->url_count; i++) {
        const char *bound;
        self->failure = weir_host_listen(host, self->options->urls[i], &bound);
        if (self->failure) {
            weir_host_stop(host);
            return;
        }
        weir_log(NULL, is_supervised(self) ? WEIR_DEBUG : WEIR_INFO, "listening on %s", bound);
    }
    report(self, (weir_lifeline_line){WEIR_LIFELINE_READY});
    weir_systemd_notify(&self->systemd, "READY=1");
}

static void bind_address(struct process *self, const char *url)
{
    const char *bound;
    weir_error *error = weir_host_listen(self->host, url, &bound);

    if (error)
        report(self, (weir_lifeline_line){WEIR_LIFELINE_REFUSED, url, error->message});
    else
        report(self, (weir_lifeline_line){WEIR_LIFELINE_BOUND, url, bound});
    weir_error_unref(error);
}

static void on_line(void *context, const weir_lifeline_line *line)
{
    struct process *self = context;
    if (!self->host)
        return;

    if (line->verb == WEIR_LIFELINE_BIND) {
        bind_address(self, line->url);
    } else if (line->verb == WEIR_LIFELINE_UNBIND) {
        weir_host_unlisten(self->host, line->url);
        report(self, (weir_lifeline_line){WEIR_LIFELINE_UNBOUND, line->url});
    }
}

static void on_lifeline(uv_poll_t *handle, int status, int events)
{
    struct process *self = handle->data;

    weir_loop_enter(self->loop);
    if (status < 0 || !weir_lifeline_read(&self->reader, self->options->lifeline, on_line, self)) {
        uv_poll_stop(handle);
        drain(self);
    }
    weir_loop_leave(self->loop);
}

/* ---- Signs of life ---- */

static void beat(weir_timer *timer)
{
    struct process *self = WEIR_CONTAINER(timer, struct process, heartbeat);
    weir_loop *silent = self->host ? weir_host_probe(self->host) : NULL;

    weir_timer_start(self->loop, timer, self->heartbeat_period, beat);
    weir_crash_suspect(silent ? &silent->thread : NULL);
    if (silent)
        return;
    report(self, (weir_lifeline_line){WEIR_LIFELINE_ALIVE});
    if (self->systemd.watchdog)
        weir_systemd_notify(&self->systemd, "WATCHDOG=1");
}

static void start_heartbeat(struct process *self)
{
    self->heartbeat_period = is_supervised(self) ? self->options->heartbeat : WEIR_FOREVER;
    if (self->systemd.watchdog && self->systemd.watchdog < self->heartbeat_period)
        self->heartbeat_period = self->systemd.watchdog;
    beat(&self->heartbeat);
}

/* ---- The process ---- */

static void watch_signal(struct process *self, uv_signal_t *handle, int number)
{
    uv_signal_init(self->loop->uv, handle);
    handle->data = self;
    uv_signal_start(handle, on_signal, number);
}

static void open_handles(struct process *self)
{
    watch_signal(self, &self->terminate, SIGTERM);
    watch_signal(self, &self->interrupt, SIGINT);
    if (is_supervised(self) &&
        uv_poll_init(self->loop->uv, &self->lifeline, self->options->lifeline) == 0) {
        self->lifeline.data = self;
        uv_poll_start(&self->lifeline, UV_READABLE, on_lifeline);
    }
}

/* A signal that comes once its handle has closed must not turn a clean exit into a death. */
static void close_handles(struct process *self)
{
    sigset_t late;
    sigemptyset(&late);
    sigaddset(&late, SIGTERM);
    sigaddset(&late, SIGINT);
    pthread_sigmask(SIG_BLOCK, &late, NULL);

    uv_close((uv_handle_t *)&self->terminate, NULL);
    uv_close((uv_handle_t *)&self->interrupt, NULL);
    if (self->lifeline.data)
        uv_close((uv_handle_t *)&self->lifeline, NULL);
}

static void prepare_process(void)
{
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max; /* the usual 1024 is few connections */
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* under a supervisor it is a pipe */
    signal(SIGPIPE, SIG_IGN);
    weir_crash_reports_enable();
}

static bool has_stopped(void *context)
{
    const struct process *self = context;
    return !self->host;
}

static int run(const weir_options *options)
{
    prepare_process();
    void *crash_stack = weir_crash_stack_new();
    struct process self = {.options = options, .loop = weir_loop_new()};

    weir_systemd_open(&self.systemd);
    open_handles(&self);
    start_heartbeat(&self);
    self.host = weir_host_start(self.loop, &options->service,
                                (weir_host_events){on_ready, on_stopped, &self});
    self.host->plaintext = options->plaintext;
    weir_loop_run_until(self.loop, has_stopped, &self, WEIR_FOREVER);

    int status = self.failure ? EXIT_FAILURE : EXIT_SUCCESS;
    if (self.failure) {
        weir_error_report(NULL, "the service failed", self.failure);
        report(&self, (weir_lifeline_line){WEIR_LIFELINE_FAILED, .cause = self.failure->message});
        weir_error_unref(self.failure);
    }
    close_handles(&self);
    weir_loop_free(self.loop);
    weir_systemd_close(&self.systemd);
    weir_crash_stack_free(crash_stack);
    return status;
}

int weir_serve(int argc, char **argv, const weir_service *service)
{
    const char *program = program_invocation_short_name;
    weir_options options;
    weir_error *mistake = weir_options_read(&options, argc, argv, service);
    int status = EXIT_SUCCESS;

    if (mistake) {
        fprintf(stderr, "%s: %s\nTry '%s --help'.\n", program, mistake->message, program);
        weir_error_unref(mistake);
        status = EXIT_USAGE;
    } else if (options.help) {
        weir_options_print_help(program, service, stdout);
    } else {
        status = run(&options);
    }
    weir_options_free(&options);
    return status;
}
