#include "deployment.h"

#include "process/home.h"
#include "weir/discovery.weir.h"
#include "weir/supervisor.weir.h"

#include <weir/loop.h>
#include <weir/memory.h>
#include <weir/operators.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* As long as a service has to start, by default. */
#define READY_WAIT WEIR_SECONDS(30)

/* A manifest runs commands, so one that another user left in /tmp, say, is not picked up. */
char *weir_cli_nearest_manifest(void)
{
    char here[PATH_MAX] = "";
    struct stat status;

    if (access("weir.yaml", F_OK) == 0 || !getcwd(here, sizeof here))
        return weir_strdup("weir.yaml");
    if (access("weir.yml", F_OK) == 0)
        return weir_strdup("weir.yml");
    for (char *slash; (slash = strrchr(here, '/')); *slash = '\0') {
        char *path = weir_format("%.*s/weir.yaml", (int)(slash - here), here);
        if (lstat(path, &status) == 0 && status.st_uid == geteuid())
            return path;
        weir_free(path);
    }
    return weir_strdup("weir.yaml");
}

char *weir_cli_manifest_path(const weir_invocation *invocation, const char *given)
{
    struct stat status;
    if (!given)
        given = weir_cli_option(invocation, "file");
    if (!given)
        given = getenv(WEIR_ENV_MANIFEST);
    if (!given)
        return weir_cli_nearest_manifest();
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

/* In `weir up & weir status`, the second may well begin first. */
static weir_error *find_supervisor(const char *path, char **url)
{
    weir_error *error = weir_home_find_supervisor(path, url);
    for (int tries = 0; error && tries < 10 && access(path, F_OK) == 0; tries++) {
        weir_error_unref(error);
        nanosleep(&(struct timespec){.tv_nsec = WEIR_MS(20)}, NULL);
        error = weir_home_find_supervisor(path, url);
    }
    return error;
}

weir_error *weir_cli_ask(const weir_invocation *invocation, weir_cli_request request)
{
    char *path = weir_cli_manifest_path(invocation, NULL);
    char *url = NULL;
    weir_error *error = find_supervisor(path, &url);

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

struct search {
    const char *name;
    weir_words urls;
    char *state;
};

static weir_flux *ask_for_addresses(void *context, weir_client *supervisor)
{
    const struct search *self = context;
    weir_flux *lists = weir_discovery_watch(weir_discovery_from_client(supervisor),
                                            &WEIR_SERVICE_NAME(.name = self->name));
    weir_mono *status = weir_deploy_supervisor_status(
        weir_deploy_supervisor_from_client(supervisor), &WEIR_DEPLOY_STATUS_REQUEST());
    return weir_flux_concat(weir_mono_as_flux(status), weir_flux_take(lists, 1));
}

/* The deployment's status comes first, and then the addresses. */
static void take_reply(void *context, weir_value reply)
{
    struct search *self = context;
    if (self->state) {
        const Weir__Addresses *addresses = weir_as_addresses(reply);
        weir_words_add_all(&self->urls, &(weir_words){addresses->urls, addresses->n_urls});
        return;
    }
    const Weir__Deploy__Deployment *deployment = weir_deploy_as_deployment(reply);
    const char *state = "unknown";
    for (size_t i = 0; i < deployment->n_services; i++) {
        if (strcmp(deployment->services[i]->name, self->name) == 0)
            state = deployment->services[i]->state;
    }
    self->state = weir_strdup(state);
}

static bool is_on_its_way(const char *state)
{
    static char *states[] = {"waiting", "starting", "degraded", "restarting"};
    return weir_words_contain(&(weir_words){states, WEIR_COUNT(states)}, state);
}

static weir_error *await_addresses(const weir_invocation *invocation, weir_time wait,
                                   struct search *self)
{
    const weir_time pause = WEIR_MS(50);

    for (weir_time waited = 0;; waited += pause) {
        weir_free(self->state);
        self->state = NULL;
        weir_error *error =
            weir_cli_ask(invocation, (weir_cli_request){ask_for_addresses, take_reply, self});
        if (error || self->urls.count)
            return error;
        if (strcmp(self->state, "ready") == 0)
            return weir_error_new(WEIR_UNAVAILABLE, "%s has no address to call", self->name);
        if (waited >= wait || !is_on_its_way(self->state))
            return weir_error_new(WEIR_UNAVAILABLE, "%s is %s; `weir status` says more", self->name,
                                  self->state);
        if (waited == WEIR_SECONDS(1))
            fprintf(stderr, "weir: waiting for %s to be ready\n", self->name);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
}

weir_error *weir_cli_resolve(const weir_invocation *invocation, const char *target, weir_time wait,
                             char **urls)
{
    *urls = strstr(target, "://") ? weir_strdup(target) : NULL;
    if (*urls)
        return NULL;
    if (strpbrk(target, ":/"))
        return weir_error_new(WEIR_INVALID_ARGUMENT,
                              "\"%s\" is neither a URL nor a service; did you mean \"%s%s%s\"?",
                              target, strchr(target, '/') ? "ipc://" : "tcp://",
                              *target == ':' ? "localhost" : "", target);

    struct search self = {.name = target};
    weir_error *error = await_addresses(invocation, wait ? wait : READY_WAIT, &self);
    if (!error)
        *urls = weir_words_join(&self.urls, ",");
    weir_words_clear(&self.urls);
    weir_free(self.state);
    return error;
}
