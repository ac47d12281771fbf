#include "client/target.h"
#include "host/lifeline.h"
#include "weir/discovery.weir.h"

#include <weir/operators.h>

#include <stdlib.h>

/* Host names are looked up again to find new replicas, and sooner after a failure. */
#define LOOK_UP_EVERY WEIR_SECONDS(5)
#define LOOK_UP_AFTER_FAILURE WEIR_MS(500)

/* One URL of the target. It keeps its last addresses while a look-up fails. */
struct entry {
    weir_target *target;
    char *url;
    weir_resolver *resolver;
    weir_buffer addresses; /* strings, one after another */
};

struct weir_target {
    weir_scope scope; /* a member of the balancer */
    struct entry *entries;
    size_t count;
    size_t looking_up;
    bool has_host_names;
    weir_error *trouble;
    weir_timer again;
};

static void look_up(weir_timer *timer);

static weir_balancer *balancer_of(const weir_target *target)
{
    return (weir_balancer *)weir_stage_down(&target->scope.stage);
}

/* Consumes `trouble`, which may be NULL. */
static void set_trouble(weir_target *target, weir_error *trouble)
{
    weir_error_unref(target->trouble);
    target->trouble = trouble;
}

static void publish(weir_target *target)
{
    weir_buffer urls = {0};

    for (const struct entry *entry = target->entries; entry < target->entries + target->count;
         entry++) {
        for (size_t at = 0; at < entry->addresses.size;) {
            const char *url = (const char *)entry->addresses.data + at;
            weir_buffer_append(&urls, &url, sizeof url);
            at += strlen(url) + 1;
        }
    }
    if (target->has_host_names)
        weir_timer_start(target->scope.loop, &target->again,
                         urls.size ? LOOK_UP_EVERY : LOOK_UP_AFTER_FAILURE, look_up);
    weir_balancer_set_addresses(balancer_of(target), (const void *)urls.data,
                                urls.size / sizeof(const char *), target->trouble);
    weir_buffer_free(&urls);
}

static void on_resolved(void *context, const char *const *urls, size_t count, weir_error *error)
{
    struct entry *entry = context;
    weir_target *target = entry->target;

    entry->resolver = NULL;
    if (error) {
        target->has_host_names |= error->code != WEIR_INVALID_ARGUMENT;
        set_trouble(target, error);
    } else {
        target->has_host_names |= strcmp(urls[0], entry->url) != 0;
        entry->addresses.size = 0;
        for (size_t i = 0; i < count; i++)
            weir_buffer_append(&entry->addresses, urls[i], strlen(urls[i]) + 1);
    }
    if (--target->looking_up == 0)
        publish(target);
}

static void look_up(weir_timer *timer)
{
    weir_target *target = WEIR_CONTAINER(timer, weir_target, again);

    target->looking_up = target->count;
    for (size_t i = 0; i < target->count; i++) {
        struct entry *entry = &target->entries[i];
        entry->resolver = weir_resolve(target->scope.loop, entry->url, on_resolved, entry);
    }
    if (target->count == 0)
        publish(target);
}

void weir_target_doubt(weir_target *target)
{
    weir_time soon = weir_now(target->scope.loop) + LOOK_UP_AFTER_FAILURE;
    if (weir_timer_running(&target->again) && soon < target->again.due)
        weir_timer_start_at(target->scope.loop, &target->again, soon, look_up);
}

static void forget_urls(weir_target *target)
{
    weir_timer_stop(target->scope.loop, &target->again);
    for (size_t i = 0; i < target->count; i++) {
        if (target->entries[i].resolver)
            weir_resolver_cancel(target->entries[i].resolver);
        weir_buffer_free(&target->entries[i].addresses);
        weir_free(target->entries[i].url);
    }
    weir_free(target->entries);
    target->entries = NULL;
    target->count = 0;
    target->has_host_names = false;
    set_trouble(target, NULL);
}

static void add_url(weir_target *target, const char *url)
{
    target->entries = weir_realloc(target->entries, (target->count + 1) * sizeof *target->entries);
    target->entries[target->count++] = (struct entry){.target = target, .url = weir_strdup(url)};
}

static void add_list(weir_target *target, const char *list)
{
    char *copy = weir_strdup(list), *rest;
    for (char *url = strtok_r(copy, ",", &rest); url; url = strtok_r(NULL, ",", &rest))
        add_url(target, url + strspn(url, " "));
    weir_free(copy);
}

/* ---- Under the supervisor ---- */

static void on_addresses(void *context, weir_value item)
{
    weir_target *target = context;
    const Weir__Addresses *addresses = weir_as_addresses(item);

    forget_urls(target);
    for (size_t i = 0; i < addresses->n_urls; i++)
        add_url(target, addresses->urls[i]);
    if (target->count == 0)
        set_trouble(target, weir_error_new(WEIR_UNAVAILABLE, "none of its replicas is ready"));
    look_up(&target->again);
}

/* With an address in the environment, a name that the supervisor does not know is no fault. */
static void on_discovery_failed(void *context, const weir_error *error)
{
    weir_target *target = context;
    if (target->count > 0 || target->scope.stage.ended)
        return;
    set_trouble(target, weir_error_ref(error));
    publish(target);
}

static void ask_supervisor(weir_target *target, const char *supervisor, const char *name)
{
    weir_discovery *discovery = weir_discovery_connect(&target->scope, supervisor);
    weir_flux *changes = weir_discovery_watch(discovery, &WEIR_SERVICE_NAME(.name = (char *)name));

    weir_flux_subscribe(
        weir_flux_retry_when(changes, &(weir_retry){.codes = WEIR_CODE(WEIR_UNAVAILABLE)}),
        &target->scope,
        &(weir_subscriber){.context = target, .next = on_addresses, .error = on_discovery_failed});
}

static void follow_service(weir_target *target, const char *name)
{
    char *variable = weir_environment_name(WEIR_ENV_ADDRESS, name);
    const char *list = getenv(variable);
    const char *supervisor = getenv(WEIR_ENV_SUPERVISOR);

    if (list)
        add_list(target, list);
    if (target->count == 0 && !supervisor)
        set_trouble(target, weir_error_new(WEIR_INVALID_ARGUMENT,
                                           "that is not a URL, and %s is not set; `weir run` "
                                           "starts a client that finds services by name",
                                           variable));
    look_up(&target->again);
    if (supervisor && strstr(supervisor, "://"))
        ask_supervisor(target, supervisor, name);
    weir_free(variable);
}

/* ---- Life ---- */

static void target_stop(weir_stage *stage)
{
    forget_urls((weir_target *)stage);
}

static const weir_operator target_operator = {
    .name = "target",
    .size = sizeof(weir_target),
    .stop = target_stop,
};

void weir_target_follow(weir_balancer *balancer)
{
    const char *text = balancer->client->target;
    weir_target *target = weir_member_new(&balancer->scope.stage, &target_operator);

    balancer->target = target;
    if (strstr(text, "://")) {
        add_list(target, text);
        look_up(&target->again);
    } else {
        follow_service(target, text);
    }
}
