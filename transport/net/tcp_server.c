/* A server is a scope, with an acceptor for each address and a conduit for each connection. */
#include "net/accept.h"
#include "net/conduit.h"

#include <weir/log.h>
#include <weir/net.h>

#include <unistd.h>

enum {
    DEFAULT_MOST_CONNECTIONS = 10000
};

struct server {
    weir_scope scope;
    weir_tcp_server settings;
    uint32_t connections;
};

/* ---- A connection's input ---- */

struct input_recipe {
    weir_flux flux;
    weir_loop *loop;
    weir_conduit *conduit; /* until it has been subscribed to, or has ended */
};

struct input {
    weir_stage stage;
    weir_conduit *conduit;
};

static void input_pump(weir_stage *stage)
{
    weir_stage_schedule(&((struct input *)stage)->conduit->scope.stage);
}

static void input_start(weir_stage *stage)
{
    struct input_recipe *recipe = (struct input_recipe *)stage->recipe;
    struct input *self = (struct input *)stage;

    if (recipe->loop != weir_stage_loop(stage) || !recipe->conduit) {
        weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                              "a connection's input allows one subscriber, on its "
                                              "own loop, while it is open"));
        return;
    }
    self->conduit = recipe->conduit;
    self->conduit->reader = stage;
    recipe->conduit = NULL;
    input_pump(stage);
}

static void input_stop(weir_stage *stage)
{
    struct input *self = (struct input *)stage;

    if (self->conduit) {
        self->conduit->reader = NULL;
        input_pump(stage);
    }
}

static const weir_operator input_operator = {
    .name = "tcp_input",
    .size = sizeof(struct input),
    .start = input_start,
    .pump = input_pump,
    .stop = input_stop,
};

/* ---- Connections ---- */

static void conduit_ended(weir_conduit *conduit, const weir_error *error)
{
    struct server *server = (struct server *)weir_stage_down(&conduit->scope.stage);
    struct input_recipe *input = conduit->context;

    server->connections--;
    input->conduit = NULL;
    weir_flux_unref(&input->flux);
    if (conduit->reader) /* it was subscribed to outside the connection */
        weir_stage_fail(conduit->reader,
                        error ? weir_error_ref(error)
                              : weir_error_new(WEIR_CANCELLED, "the connection was closed"));
    if (error)
        weir_log(&conduit->scope, error->code == WEIR_UNAVAILABLE ? WEIR_DEBUG : WEIR_WARNING,
                 "reset the connection from %s: %s", conduit->peer.text, error->message);
}

static void serve(weir_stage *stage, int fd, const weir_inet *peer)
{
    struct server *server = (struct server *)stage;

    if (server->connections == server->settings.most_connections) {
        weir_socket_reset_on_close(fd);
        close(fd);
        return;
    }
    weir_conduit *conduit = weir_conduit_new(&server->scope.stage, fd, peer, conduit_ended);
    struct input_recipe *input = weir_recipe_new(&input_operator, sizeof *input, NULL);

    server->connections++;
    input->loop = server->scope.loop;
    input->conduit = conduit;
    conduit->context = input;
    weir_conduit_start(conduit, server->settings.handler(server->settings.context,
                                                         weir_flux_ref(&input->flux),
                                                         conduit->peer.text, &conduit->scope));
}

/* ---- Listening ---- */

/* Leaves the real address in `settings.url`. */
static weir_error *bind_all(struct server *server, const weir_addresses *addresses, uint16_t port)
{
    weir_inet bound;
    int failure = weir_inet_accept(&server->scope.stage, addresses, port, serve, &bound);

    if (failure)
        return weir_error_of_errno(failure, "cannot listen on %s", server->settings.url);
    server->settings.url =
        weir_scope_format(&server->scope, "tcp://%s", weir_inet_format(&bound).text);
    return NULL;
}

static weir_error *open_server(weir_scope *scope, const weir_tcp_server *settings,
                               const weir_addresses *addresses, uint16_t port,
                               const char **bound_url)
{
    static const weir_operator server_operator = {.name = "tcp_serve",
                                                  .size = sizeof(struct server)};

    if (scope->stage.ended)
        return weir_error_new(WEIR_CANCELLED, "cannot listen in a scope that has ended");
    struct server *server = weir_member_new(&scope->stage, &server_operator);
    server->scope.context = &weir_empty_context;
    server->settings = *settings;
    if (settings->most_connections == 0)
        server->settings.most_connections = DEFAULT_MOST_CONNECTIONS;

    weir_error *error = bind_all(server, addresses, port);
    if (error)
        weir_stage_cancel(&server->scope.stage);
    else if (bound_url)
        *bound_url = server->settings.url;
    return error;
}

weir_error *weir_tcp_serve(weir_scope *scope, const weir_tcp_server *server, const char **bound_url)
{
    weir_url *url = NULL;
    weir_addresses addresses = {0};
    weir_error *error = weir_inet_parse_url(server->url, "tcp://", &url);

    if (!error)
        error = weir_addresses_to_bind(url, &addresses);
    weir_loop_enter(scope->loop);
    if (!error)
        error = open_server(scope, server, &addresses, url->port, bound_url);
    weir_loop_leave(scope->loop);
    weir_free(addresses.each);
    weir_url_free(url);
    return error;
}
