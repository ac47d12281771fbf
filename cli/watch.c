#include "watch.h"
#include "deployment.h"
#include "sources.h"

#include "io/descriptor.h"
#include "process/build.h"
#include "process/home.h"
#include "weir/supervisor.weir.h"

#include <weir/files.h>
#include <weir/operators.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uthash.h>

/* An editor or a checkout writes several files in a row. */
#define QUIET_PERIOD WEIR_MS(100)

/* A source that changes during more builds in a row than this is taken to be their output. */
enum {
    MOST_ECHOES = 3
};

/* A source that has been written to. */
struct source {
    char *path;
    uint64_t fingerprint;
    bool is_touched;
    unsigned echoes;
    UT_hash_handle hh;
};

struct watcher {
    const weir_invocation *invocation;
    const weir_manifest *manifest;
    weir_loop *loop;
    struct source *sources;
    bool has_news;
    uint64_t *running; /* the fingerprint of each service, when it was last started */
};

struct root {
    struct watcher *watcher;
    char *directory;
};

static void say(const char *format, ...) WEIR_PRINTF(1, 2);
static void say(const char *format, ...)
{
    weir_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&line, format, arguments);
    va_end(arguments);

    fprintf(stderr, "watch: %s\n", weir_buffer_text(&line));
    weir_buffer_free(&line);
}

/* ---- Noticing ---- */

static void on_event(void *context, weir_value item)
{
    const struct root *root = context;
    struct watcher *self = root->watcher;
    const weir_file_event *event = weir_as_file_event(item);
    if (event->is_directory)
        return;

    char *path = weir_format("%s/%s", root->directory, event->path);
    struct source *source;
    HASH_FIND_STR(self->sources, path, source);
    if (source) {
        weir_free(path);
    } else {
        source = weir_alloc(sizeof *source);
        *source = (struct source){.path = path, .fingerprint = UINT64_MAX};
        HASH_ADD_KEYPTR(hh, self->sources, path, strlen(path), source);
    }
    source->is_touched = self->has_news = true;
}

static void on_failure(void *context, const weir_error *error)
{
    say("%s", error->message);
}

static void watch(struct watcher *self, char *directory)
{
    weir_scope *scope = weir_loop_scope(self->loop);
    struct root *root = weir_scope_alloc(scope, sizeof *root);

    *root = (struct root){self, directory};
    weir_flux_subscribe(weir_file_watch(directory, weir_is_not_source, directory), scope,
                        &(weir_subscriber){.context = root, .next = on_event, .error = on_failure});
}

static bool lies_in(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || !path[length]) &&
           !strstr(path + length, "/..");
}

static void watch_all(struct watcher *self)
{
    const weir_manifest *manifest = self->manifest;

    watch(self, manifest->directory);
    for (size_t i = 0; i < manifest->service_count; i++)
        if (!lies_in(manifest->services[i].directory, manifest->directory))
            watch(self, manifest->services[i].directory);
}

static bool has_news(void *context)
{
    return ((const struct watcher *)context)->has_news;
}

static bool needs_build(struct source *source, bool follows_build)
{
    uint64_t before = source->fingerprint;

    source->fingerprint = weir_file_fingerprint(source->path);
    if (source->fingerprint == before)
        return false;
    if (strcmp(basename(source->path), "weir.yaml") == 0) {
        say("%s has changed; `weir restart SERVICE`, or a new `weir up`, applies it", source->path);
        return false;
    }
    source->echoes = follows_build ? source->echoes + 1 : 0;
    if (source->echoes > MOST_ECHOES)
        say("%s changes with every build, so that starts no other", source->path);
    return source->echoes <= MOST_ECHOES;
}

/* Waits until files have been written, and then left alone. Returns one that differs, or NULL. */
static const char *await_change(struct watcher *self)
{
    bool follows_build = weir_loop_run_until(self->loop, has_news, self, QUIET_PERIOD);
    const char *changed = NULL;

    weir_loop_run_until(self->loop, has_news, self, WEIR_FOREVER);
    do
        self->has_news = false;
    while (weir_loop_run_until(self->loop, has_news, self, QUIET_PERIOD));

    for (struct source *source = self->sources; source; source = source->hh.next) {
        if (source->is_touched && needs_build(source, follows_build))
            changed = source->path;
        source->is_touched = false;
    }
    return changed;
}

/* ---- Rolling ---- */

static weir_flux *ask_for_restart(void *name, weir_client *supervisor)
{
    return weir_deploy_supervisor_restart(weir_deploy_supervisor_from_client(supervisor),
                                          &WEIR_DEPLOY_RESTART_REQUEST(.service = name));
}

static void on_outcome(void *context, weir_value reply)
{
    say("%s", weir_deploy_as_outcome(reply)->text);
}

static bool restart(const struct watcher *self, char *name)
{
    weir_error *error =
        weir_cli_ask(self->invocation, (weir_cli_request){ask_for_restart, on_outcome, name});

    if (error)
        say("cannot restart %s: %s", name, error->message);
    weir_error_unref(error);
    return !error;
}

/* Restarts the services whose programs differ. If none does, the change lies in something that they
 * load, so it restarts every Weir service, which loses no call. */
static void roll(struct watcher *self)
{
    const weir_manifest *manifest = self->manifest;
    bool any_differs = false;

    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        uint64_t built = weir_service_fingerprint(service);
        if (built == self->running[i])
            continue;
        any_differs = true;
        if (!service->is_main && restart(self, service->name))
            self->running[i] = built;
    }
    for (size_t i = 0; i < manifest->service_count && !any_differs; i++)
        if (weir_manifest_is_native(&manifest->services[i]) && !manifest->services[i].is_main)
            restart(self, manifest->services[i].name);
}

/* Returns false if it was told to stop meanwhile. */
static bool rebuild(struct watcher *self, const char *changed)
{
    say("%s has changed; building", changed);
    weir_error *error = weir_build(self->loop, self->manifest, NULL);
    bool was_stopped = error && error->code == WEIR_CANCELLED;

    if (!error)
        roll(self);
    else if (!was_stopped)
        say("%s; the old build goes on serving", error->message);
    weir_error_unref(error);
    return !was_stopped;
}

/* ---- The process ---- */

static bool supervisor_listens(const weir_manifest *manifest)
{
    char *url = NULL;
    weir_error *error = weir_home_find_supervisor(manifest->path, &url);
    bool listens = !error && access(url + strlen("ipc://"), F_OK) == 0;

    weir_error_unref(error);
    weir_free(url);
    return listens;
}

/* The supervisor listens once its own first build is over. */
static void await_supervisor(struct watcher *self)
{
    while (!supervisor_listens(self->manifest))
        usleep(20 * 1000);
    for (size_t i = 0; i < self->manifest->service_count; i++)
        self->running[i] = weir_service_fingerprint(&self->manifest->services[i]);
}

static _Noreturn void run(const weir_invocation *invocation, const weir_manifest *manifest,
                          int started)
{
    struct watcher self = {invocation, manifest, weir_loop_new()};

    self.running = weir_alloc(manifest->service_count * sizeof *self.running);
    setenv(WEIR_ENV_MANIFEST, manifest->path, true);
    watch_all(&self);
    close(started);
    await_supervisor(&self);
    say("watching the sources in %s", manifest->directory);
    for (const char *changed; !(changed = await_change(&self)) || rebuild(&self, changed);)
        continue;
    _exit(0);
}

weir_error *weir_cli_start_watching(const weir_invocation *invocation,
                                    const weir_manifest *manifest, pid_t *watcher)
{
    pid_t supervisor = getpid();
    int started[2];

    if (pipe2(started, O_CLOEXEC) != 0 || (*watcher = fork()) < 0)
        return weir_error_of_errno(errno, "cannot start watching");
    if (*watcher == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != supervisor)
            _exit(0);
        close(started[0]);
        run(invocation, manifest, started[1]);
    }
    close(started[1]);
    while (read(started[0], &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    close(started[0]);
    return NULL;
}

void weir_cli_stop_watching(pid_t watcher)
{
    /* The supervisor reaps any child, so it may be gone, and its number another's. A signal that
     * comes just as a build ends can be missed, so it is repeated. */
    for (int turn = 0; watcher > 0 && waitpid(watcher, NULL, WNOHANG) == 0; turn++) {
        if (turn % 200 == 0)
            kill(watcher, SIGTERM);
        usleep(10 * 1000);
    }
}
