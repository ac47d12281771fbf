/* Looks the host up, tries each address in turn, and then is its conduit's reader. */
#include "flux/operator.h"
#include "link/link.h"
#include "net/conduit.h"

#include <weir/net.h>
#include <weir/operators.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CONNECT_LIMIT WEIR_SECONDS(5)

struct connect_recipe {
    weir_flux flux; /* whose source is the output */
    char url[];
};

struct client {
    weir_stage stage;
    weir_resolver *resolver;
    weir_inet *addresses;
    size_t address_count;
    size_t tried;
    weir_conduit *conduit;
};

/* A member that waits for one connect(). */
struct attempt {
    weir_scope scope;
    weir_descriptor socket;
    weir_timer timer;
};

static void try_next(struct client *self, int last_failure);

static void conduit_ended(weir_conduit *conduit, const weir_error *error)
{
    struct client *self = (struct client *)weir_stage_down(&conduit->scope.stage);

    self->conduit = NULL;
    weir_stage_end_with(&self->stage, error);
}

static void begin(struct client *self, int fd)
{
    const struct connect_recipe *recipe = self->stage.recipe;

    self->conduit =
        weir_conduit_new(&self->stage, fd, &self->addresses[self->tried - 1], conduit_ended);
    self->conduit->reader = &self->stage;
    self->conduit->ends_with_input = true;
    weir_conduit_start(self->conduit, weir_flux_ref(recipe->flux.source));
}

/* ---- Connecting ---- */

static void end_attempt(struct attempt *attempt, int failure)
{
    struct client *self = (struct client *)weir_stage_down(&attempt->scope.stage);
    int fd = failure ? -1 : fcntl(attempt->socket.fd, F_DUPFD_CLOEXEC, 0);

    if (fd < 0 && !failure)
        failure = errno;
    weir_stage_cancel(&attempt->scope.stage);
    if (failure)
        try_next(self, failure);
    else
        begin(self, fd);
}

static void attempt_pump(weir_stage *stage)
{
    struct attempt *attempt = (struct attempt *)stage;
    end_attempt(attempt, weir_socket_take_error(attempt->socket.fd));
}

static void time_out(weir_timer *timer)
{
    end_attempt(WEIR_CONTAINER(timer, struct attempt, timer), ETIMEDOUT);
}

static void attempt_stop(weir_stage *stage)
{
    struct attempt *attempt = (struct attempt *)stage;
    weir_timer_stop(attempt->scope.loop, &attempt->timer);
    weir_descriptor_close(&attempt->socket);
}

/* Returns 0, or why it failed at once. */
static int start_attempt(struct client *self, const weir_inet *address)
{
    static const weir_operator attempt_operator = {
        .name = "connect",
        .size = sizeof(struct attempt),
        .pump = attempt_pump,
        .stop = attempt_stop,
    };
    int fd = weir_inet_socket(address, SOCK_STREAM);
    if (fd < 0)
        return errno;
    if (connect(fd, &address->any, address->size) != 0 && errno != EINPROGRESS) {
        int failure = errno;
        close(fd);
        return failure;
    }
    struct attempt *attempt = weir_member_new(&self->stage, &attempt_operator);
    weir_descriptor_open(&attempt->socket, &attempt->scope.stage, fd);
    weir_descriptor_want(&attempt->socket, UV_WRITABLE);
    weir_timer_start(attempt->scope.loop, &attempt->timer, CONNECT_LIMIT, time_out);
    return 0;
}

static void try_next(struct client *self, int last_failure)
{
    const struct connect_recipe *recipe = self->stage.recipe;

    while (last_failure && self->tried < self->address_count)
        last_failure = start_attempt(self, &self->addresses[self->tried++]);
    if (last_failure)
        weir_stage_fail(&self->stage,
                        weir_error_of_errno(last_failure, "cannot connect to %s", recipe->url));
}

static void add_address(struct client *self, const char *text)
{
    weir_url *url = NULL;

    weir_error_unref(weir_url_parse(text, &url));
    if (url && weir_inet_from_host(url->host, url->port, &self->addresses[self->address_count]))
        self->address_count++;
    weir_url_free(url);
}

static void resolved(void *context, const char *const *urls, size_t count, weir_error *error)
{
    struct client *self = context;

    self->resolver = NULL;
    if (error) {
        weir_stage_fail(&self->stage, error);
        return;
    }
    self->addresses = weir_alloc(count * sizeof *self->addresses);
    for (size_t i = 0; i < count; i++)
        add_address(self, urls[i]);
    try_next(self, EDESTADDRREQ);
}

/* ---- The stage ---- */

static void client_start(weir_stage *stage)
{
    const struct connect_recipe *recipe = stage->recipe;
    struct client *self = (struct client *)stage;
    self->resolver = weir_resolve(weir_stage_loop(stage), recipe->url, resolved, self);
}

static void client_pump(weir_stage *stage)
{
    struct client *self = (struct client *)stage;
    if (self->conduit)
        weir_stage_schedule(&self->conduit->scope.stage);
}

static void client_stop(weir_stage *stage)
{
    struct client *self = (struct client *)stage;
    if (self->resolver)
        weir_resolver_cancel(self->resolver);
}

static void client_destroy(weir_stage *stage)
{
    weir_free(((struct client *)stage)->addresses);
}

static const weir_operator client_operator = {
    .name = "tcp_connect",
    .size = sizeof(struct client),
    .start = client_start,
    .pump = client_pump,
    .stop = client_stop,
    .destroy = client_destroy,
};

weir_flux *weir_tcp_connect(const char *url, weir_flux *output)
{
    weir_url *parsed = NULL;
    weir_error *error = weir_inet_parse_url(url, "tcp://", &parsed);

    weir_url_free(parsed);
    if (error) {
        weir_flux_unref(output);
        return weir_flux_error_with(error);
    }
    size_t size = strlen(url) + 1;
    struct connect_recipe *recipe =
        weir_recipe_new(&client_operator, sizeof *recipe + size, output);
    memcpy(recipe->url, url, size);
    return &recipe->flux;
}
