/* A server is a scope, with an acceptor for each address and a conduit for each connection. */
#include "net/conduit.h"

#include <weir/log.h>
#include <weir/net.h>

#include <errno.h>
#include <unistd.h>

enum {
    DEFAULT_MOST_CONNECTIONS = 10000,
    ACCEPTS_PER_TASK = 32,
};

/* Out of descriptors, accept() fails at once every time. */
#define PAUSE_AFTER_FAILURE WEIR_MS(100)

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

static void serve(struct server *server, int fd, const weir_inet *peer)
{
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

/* ---- Accepting ---- */

struct acceptor {
    weir_scope scope;
    weir_descriptor socket;
    weir_timer pause;
};

static void resume(weir_timer *timer)
{
    weir_descriptor_want(&WEIR_CONTAINER(timer, struct acceptor, pause)->socket, UV_READABLE);
}

static void acceptor_pump(weir_stage *stage)
{
    struct acceptor *self = (struct acceptor *)stage;

    for (int i = 0; i < ACCEPTS_PER_TASK && !stage->ended; i++) {
        weir_inet peer = {.size = sizeof peer.v6};
        int fd = accept4(self->socket.fd, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd >= 0) {
            serve((struct server *)weir_stage_down(stage), fd, &peer);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != ECONNABORTED) {
            weir_descriptor_want(&self->socket, 0);
            weir_timer_start(self->scope.loop, &self->pause, PAUSE_AFTER_FAILURE, resume);
            return;
        }
    }
}

static void acceptor_stop(weir_stage *stage)
{
    struct acceptor *self = (struct acceptor *)stage;
    weir_timer_stop(self->scope.loop, &self->pause);
    weir_descriptor_close(&self->socket);
}

/* Sets `address` to what it bound. Returns 0, or why it failed. */
static int add_acceptor(struct server *server, weir_inet *address)
{
    static const weir_operator acceptor_operator = {
        .name = "tcp_accept",
        .size = sizeof(struct acceptor),
        .pump = acceptor_pump,
        .stop = acceptor_stop,
    };
    int fd = weir_inet_socket(address, SOCK_STREAM);
    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, &address->any, address->size) != 0 || listen(fd, SOMAXCONN) != 0) {
        int failure = errno;
        close(fd);
        return failure;
    }
    struct acceptor *self = weir_member_new(&server->scope.stage, &acceptor_operator);
    weir_descriptor_open(&self->socket, &self->scope.stage, fd);
    weir_descriptor_want(&self->socket, UV_READABLE);
    *address = weir_inet_of_socket(fd);
    return 0;
}

/* Binds each address that this machine has, all on one port, and sets `settings.url`. */
static weir_error *bind_all(struct server *server, const weir_addresses *addresses, uint16_t port)
{
    const char *bound = NULL;
    int failure = 0;

    for (size_t i = 0; i < addresses->count; i++) {
        weir_inet address;
        weir_inet_from_host(addresses->each[i].host, port, &address);
        failure = add_acceptor(server, &address);
        if (failure && failure != EADDRNOTAVAIL && failure != EAFNOSUPPORT) {
            bound = NULL;
            break;
        }
        if (!failure && !bound) {
            bound = weir_scope_format(&server->scope, "tcp://%s", weir_inet_format(&address).text);
            port = ntohs(address.v4.sin_port);
        }
    }
    if (!bound)
        return weir_error_of_errno(failure, "cannot listen on %s", server->settings.url);
    server->settings.url = bound;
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
