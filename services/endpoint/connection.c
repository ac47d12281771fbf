/* A server's list of connections, and the limits on them. */
#include "endpoint/server.h"

#include "endpoint/metering.h"
#include "metrics/registry.h"

#include <weir/log.h>

#include <unistd.h>
#include <utlist.h>

static weir_connection *connection_new(const weir_peer *peer)
{
    const char *identity = peer->identity ? peer->identity : "";
    weir_connection *self = weir_alloc(sizeof *self + strlen(peer->address) + strlen(identity) + 2);
    char *second = stpcpy(self->text, peer->address) + 1;

    stpcpy(second, identity);
    self->references = 1;
    self->peer = *peer;
    self->peer.address = self->text;
    self->peer.identity = peer->identity ? second : NULL;
    self->is_owner = peer->user == geteuid();
    return self;
}

weir_error *weir_connection_open(weir_server *server, const weir_peer *peer,
                                 const weir_connection_ops *ops, void *context,
                                 weir_connection **connection)
{
    if (server->phase >= WEIR_PHASE_DRAINING)
        return weir_server_refusal(server);
    if (server->connection_count >= server->limits.connections) {
        return weir_mark_not_processed(
            weir_error_new(WEIR_UNAVAILABLE, "the service is at its limit of %zu connections",
                           server->limits.connections));
    }
    weir_connection *self = connection_new(peer);

    self->server = server;
    self->ops = ops;
    self->context = context;
    DL_APPEND(server->connections, self);
    server->connection_count++;
    weir_census.connections++;
    weir_stage_hold(&server->scope->stage);
    *connection = self;
    return NULL;
}

void weir_connection_set_buffered(weir_connection *connection, size_t bytes)
{
    weir_server *server = connection->server;

    server->buffered_bytes += bytes - connection->backlog.bytes;
    weir_backlog_set(&connection->backlog, bytes);
    weir_connection_meter_backlog(connection);
    if (WEIR_UNLIKELY(server->buffered_bytes > server->limits.buffered_bytes))
        weir_server_review(server);
}

void weir_connection_unref(weir_connection *connection)
{
    if (--connection->references == 0)
        weir_free(connection);
}

void weir_connection_hold(weir_connection *connection)
{
    if (!connection->prev_held)
        DL_APPEND2(connection->server->held, connection, prev_held, next_held);
    connection->ops->hold(connection->context, true);
}

static void forget_hold(weir_connection *connection)
{
    if (connection->prev_held)
        DL_DELETE2(connection->server->held, connection, prev_held, next_held);
    connection->prev_held = NULL;
}

/* All at once, as some may have no more to send. Each then passes the limit by one call at most. */
void weir_connections_release(weir_server *server)
{
    while (server->held && server->calls < server->limits.calls &&
           server->request_bytes <= server->limits.request_bytes) {
        weir_connection *connection = server->held;

        forget_hold(connection);
        connection->ops->hold(connection->context, false);
    }
}

void weir_connection_close(weir_connection *connection)
{
    weir_server *server = connection->server;

    forget_hold(connection);
    weir_connection_set_buffered(connection, 0);
    server->connection_count--;
    weir_census.connections--;
    DL_DELETE(server->connections, connection);
    weir_connection_unref(connection);
    if (server->phase == WEIR_PHASE_DRAINING)
        weir_server_review(server);
    weir_stage_release(&server->scope->stage);
}

/* Moves the first connection to the back. A callback may close any connection, so this is how the
 * list is walked: until the first has already had its turn. */
static weir_connection *rotate(weir_server *server)
{
    weir_connection *first = server->connections;
    DL_DELETE(server->connections, first);
    DL_APPEND(server->connections, first);
    return first;
}

void weir_connections_drain(weir_server *server)
{
    while (server->connections && !server->connections->told_to_drain) {
        weir_connection *connection = rotate(server);
        connection->told_to_drain = true;
        if (!connection->aborted)
            connection->ops->drain(connection->context);
    }
}

static void abort_connection(weir_connection *connection, weir_error *reason)
{
    weir_connection_set_buffered(connection, 0);
    connection->aborted = true;
    connection->ops->abort(connection->context, reason);
    weir_error_unref(reason);
}

void weir_connections_abort(weir_server *server)
{
    for (size_t left = server->connection_count; left > 0 && server->connections; left--) {
        weir_connection *connection = rotate(server);
        if (!connection->aborted)
            abort_connection(connection, weir_error_new(WEIR_UNAVAILABLE, "the service stopped"));
    }
}

static weir_connection *find_fullest(const weir_server *server)
{
    weir_connection *fullest = NULL, *connection;
    DL_FOREACH (server->connections, connection) {
        if (!connection->aborted &&
            (!fullest || connection->backlog.bytes > fullest->backlog.bytes))
            fullest = connection;
    }
    return fullest;
}

void weir_connections_evict(weir_server *server)
{
    weir_connection *fullest;
    while (server->buffered_bytes > server->limits.buffered_bytes &&
           (fullest = find_fullest(server))) {
        weir_error *reason = weir_error_new(
            WEIR_RESOURCE_EXHAUSTED,
            "connections are buffering over %zu bytes, and this one has the most, %zu",
            server->limits.buffered_bytes, fullest->backlog.bytes);
        weir_log(NULL, WEIR_WARNING, "closing %s: %s", fullest->peer.address, reason->message);
        abort_connection(fullest, reason);
    }
}
