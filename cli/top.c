#include "deployment.h"
#include "top/screen.h"
#include "top/views.h"
#include "top/web.h"

#include <weir/operators.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct top {
    weir_scope *scope;
    weir_time interval;
    bool is_once;
    bool is_json;
    bool is_web;
    uint32_t port;

    weir_top_screen *screen; /* at most one of these two is open */
    weir_top_web *web;
    weir_top_picture *picture;
    weir_error *error;
};

/* ---- Showing ---- */

static void print(const struct top *self, const weir_top_picture *picture)
{
    weir_buffer text = {0};

    if (self->is_json) {
        weir_top_write_json(&text, weir_top_as_json(picture));
    } else {
        weir_buffer_printf(&text, "%s", self->picture ? "\n" : "");
        weir_top_write_tables(&text, picture, weir_top_columns(), weir_top_wants_colour());
    }
    if (fputs(weir_buffer_text(&text), stdout) == EOF || fflush(stdout) != 0)
        weir_fail(WEIR_INTERNAL, "cannot write: %m");
    weir_buffer_free(&text);
}

/* Where every URL fails from the start, there is nothing to watch. */
static const weir_error *common_failure(const weir_top_watcher *watcher)
{
    const weir_error *failure = NULL;

    for (const weir_top_subject *each = watcher->subjects; each; each = each->next) {
        if (watcher->supervisor || !each->error)
            return NULL;
        failure = each->error;
    }
    return failure;
}

static void on_round(void *context, weir_value item)
{
    struct top *self = context;
    const weir_top_watcher *watcher = weir_as_pointer(item);
    const weir_error *failure = self->picture ? NULL : common_failure(watcher);
    if (failure) {
        weir_fail(failure->code, "%s", failure->message);
        return;
    }

    weir_top_picture *picture = weir_top_take_picture(weir_scope_new(self->scope), watcher);
    if (self->screen)
        weir_top_show_on_screen(self->screen, picture);
    else if (self->web)
        weir_top_show_on_web(self->web, picture);
    else
        print(self, picture);
    if (self->picture)
        weir_scope_end(self->picture->scope);
    self->picture = picture;
}

static void on_complete(void *context)
{
    weir_scope_end(((struct top *)context)->scope);
}

static void on_error(void *context, const weir_error *error)
{
    struct top *self = context;
    self->error = weir_error_ref(error);
    weir_scope_end(self->scope);
}

/* ---- Starting ---- */

static bool has_a_screen(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static weir_error *begin(struct top *self, const weir_invocation *invocation, const char *manifest)
{
    const char *token = weir_cli_token(invocation);
    weir_top_watcher *watcher;
    weir_error *error =
        invocation->arguments.count > 0
            ? weir_top_watch_urls(self->scope, &invocation->arguments, token, &watcher)
            : weir_top_watch_deployment(self->scope, manifest, token, &watcher);
    if (!error && self->is_web)
        error = weir_top_open_web(self->scope, self->port, &self->web);
    if (error)
        return error;

    if (!self->is_web && !self->is_once && !self->is_json && has_a_screen())
        self->screen = weir_top_open_screen(self->scope);
    weir_flux *rounds = weir_top_rounds(watcher, self->interval);
    weir_flux_subscribe(
        self->is_once ? weir_flux_take(rounds, 1) : rounds, self->scope,
        &(weir_subscriber){self, .next = on_round, .complete = on_complete, .error = on_error});
    return NULL;
}

static int read_options(struct top *self, const weir_invocation *invocation)
{
    const char *interval = weir_cli_option(invocation, "interval");
    const char *port = weir_cli_option(invocation, "port");

    self->is_once = weir_cli_option(invocation, "once");
    self->is_json = weir_cli_option(invocation, "json");
    self->is_web = weir_cli_option(invocation, "web");
    if (self->is_web && (self->is_once || self->is_json))
        return weir_cli_mistake(invocation, "--web goes with neither --once nor --json");
    if (port && !self->is_web)
        return weir_cli_mistake(invocation, "--port is for --web");
    if (port && (!weir_cli_parse_count(port, &self->port) || self->port > UINT16_MAX))
        return weir_cli_mistake(invocation, "--port needs 0 to 65535, not \"%s\"", port);
    if (interval && (!weir_cli_parse_seconds(interval, &self->interval) ||
                     self->interval < WEIR_MS(100) || self->interval > WEIR_SECONDS(3600)))
        return weir_cli_mistake(invocation, "--interval needs 0.1 to 3600 seconds, not \"%s\"",
                                interval);
    return WEIR_EXIT_OK;
}

static int top(const weir_invocation *invocation)
{
    struct top self = {.interval = WEIR_SECONDS(1)};
    int status = read_options(&self, invocation);
    if (status != WEIR_EXIT_OK)
        return status;

    char *manifest = weir_cli_manifest_path(invocation, NULL);
    weir_loop *loop = weir_loop_new();
    self.scope = weir_scope_new(weir_loop_scope(loop));
    self.error = begin(&self, invocation, manifest);
    if (!self.error)
        weir_loop_run(loop);
    weir_loop_free(loop);
    weir_free(manifest);
    return weir_cli_finish(self.error);
}

const weir_command weir_top_command = {
    .name = "top",
    .usage = "[URL...]",
    .summary = "Show rates, latency and backpressure live, and name the bottleneck",
    .details = "It watches the deployment, or else the services at the URLs.",
    .example = "weir top --once --json",
    .most_arguments = 256,
    .options = {WEIR_FILE_OPTION('f'),
                {"once", 0, NULL, "measure one interval, print it and end"},
                {"json", 0, NULL, "print a line of JSON for each interval"},
                {"web", 0, NULL, "serve a page with a graph and plots, on loopback"},
                {"port", 'p', "PORT", "the page's port [any that is free]"},
                {"interval", 'i', "SECONDS", "the time between two pictures [1]"},
                {"token", 0, "TOKEN", "a bearer token [$WEIR_TOKEN]"}},
    .run = top,
};
