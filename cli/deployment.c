#include "deployment.h"

#include "process/home.h"
#include "weir/discovery.weir.h"
#include "weir/supervisor.weir.h"

#include <weir/loop.h>
#include <weir/memory.h>
#include <weir/operators.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *weir_cli_manifest_path(const weir_invocation *invocation, const char *given)
{
    struct stat status;
    if (!given)
        given = weir_cli_option(invocation, "file");
    if (!given)
        given = getenv(WEIR_ENV_MANIFEST);
    if (!given)
        return weir_strdup("weir.yaml");
    if (stat(given, &status) == 0 && S_ISDIR(status.st_mode))
        return weir_format("%s%sweir.yaml", given, *basename(given) ? "/" : "");
    return weir_strdup(given);
}

/* ---- Asking ---- */

struct exchange {
    weir_cli_request request;
    weir_error *error;
    bool is_over;
};

static void on_reply(void *context, weir_value reply)
{
    const struct exchange *self = context;
    self->request.on_reply(self->request.context, reply);
}

static void on_error(void *context, const weir_error *error)
{
    struct exchange *self = context;
    self->error = weir_error_ref(error);
}

static void on_release(void *context)
{
    struct exchange *self = context;
    self->is_over = true;
}

static bool is_over(void *context)
{
    const struct exchange *self = context;
    return self->is_over;
}

/* A supervisor listens only after its build, and may end before that. */
static weir_error *exchange(const char *path, const char *url, weir_cli_request request)
{
    struct exchange self = {.request = request};
    weir_loop *loop = weir_loop_new();
    weir_client *client = weir_client_connect(weir_loop_scope(loop), url);
    weir_flux_subscribe(
        request.call(request.context, client), weir_loop_scope(loop),
        &(weir_subscriber){
            .context = &self, .next = on_reply, .error = on_error, .release = on_release});
    for (int turn = 0; !weir_loop_run_until(loop, is_over, &self, WEIR_MS(250)); turn++) {
        if (self.error || (self.error = weir_home_find_supervisor(path, NULL)))
            break;
        if (turn == 3 && access(url + strlen("ipc://"), F_OK) != 0)
            fprintf(stderr, "weir: waiting for the build to finish\n");
    }
    weir_loop_free(loop);
    return self.error;
}

weir_error *weir_cli_ask(const weir_invocation *invocation, weir_cli_request request)
{
    char *path = weir_cli_manifest_path(invocation, NULL);
    char *url = NULL;
    weir_error *error = weir_home_find_supervisor(path, &url);

    if (!error)
        error = exchange(path, url, request);
    weir_free(url);
    weir_free(path);
    return error;
}

void weir_cli_print_outcome(void *context, weir_value reply)
{
    puts(weir_deploy_as_outcome(reply)->text);
}

/* ---- Resolving ---- */

static weir_flux *ask_for_addresses(void *context, weir_client *supervisor)
{
    char **name = context;
    weir_flux *lists = weir_discovery_watch(weir_discovery_from_client(supervisor),
                                            &WEIR_SERVICE_NAME(.name = *name));
    return weir_flux_take(lists, 1);
}

/* Puts the addresses in place of the name. */
static void take_addresses(void *context, weir_value reply)
{
    char **urls = context;
    const Weir__Addresses *addresses = weir_as_addresses(reply);

    weir_free(*urls);
    *urls = weir_words_join(&(weir_words){addresses->urls, addresses->n_urls}, ",");
}

weir_error *weir_cli_resolve(const weir_invocation *invocation, const char *target, char **urls)
{
    *urls = weir_strdup(target);
    if (strstr(target, "://"))
        return NULL;

    weir_error *error =
        weir_cli_ask(invocation, (weir_cli_request){ask_for_addresses, take_addresses, urls});
    if (!error && !**urls)
        error = weir_error_new(WEIR_UNAVAILABLE, "%s is not ready; `weir status` says why", target);
    if (error) {
        weir_free(*urls);
        *urls = NULL;
    }
    return error;
}
