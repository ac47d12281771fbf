#include "endpoint/metering.h"

#include <weir/log.h>

void weir_call_begin_metering(weir_call *call)
{
    weir_connection *connection = call->connection;

    call->meter = call->route ? call->route->meter : call->server->unknown;
    weir_meter_begin(call->meter);
    if (!connection->writer && !weir_backlog_is_large(&connection->backlog))
        weir_backlog_assign(&connection->backlog, call->meter);
    if (call->route && weir_shape_streams_replies(call->route->method->shape))
        weir_flow_open(&call->replies, &call->meter->replies, call->server->loop);
}

/* No caller will hear of it. The metrics have them all, and the log ten a second. */
static void report_lost(weir_call *call, const weir_error *error)
{
    weir_server *server = call->server;
    weir_time second = weir_now(server->loop) / WEIR_SECONDS(1);

    if (server->lost.second != second)
        server->lost.count = 0;
    server->lost.second = second;
    if (server->lost.count++ < 10)
        weir_error_report(call->scope, call->route->method->name, error);
}

void weir_call_end_metering(weir_call *call, const weir_error *error)
{
    const weir_server *server = call->server;

    weir_meter_end(call->meter, error ? error->code : WEIR_OK, call->opened);
    weir_flow_close(&call->replies, server->loop);
    if (call->connection->writer == call)
        call->connection->writer = NULL;
    if (error && call->route && call->route->method->shape == WEIR_FIRE_AND_FORGET)
        report_lost(call, error);
    if (WEIR_UNLIKELY(server->logs_calls) && call->guarded) {
        weir_log(call->scope, WEIR_DEBUG, "%s from %s took %.3f ms: %s%s%s",
                 call->route ? call->route->method->name : "a call", call->connection->peer.address,
                 (double)(weir_now(server->loop) - call->opened) / WEIR_MS(1),
                 weir_code_name(error ? error->code : WEIR_OK), error ? ": " : "",
                 error ? error->message : "");
    }
}

void weir_call_take_turn(weir_call *call)
{
    weir_connection *connection = call->connection;

    weir_connection_meter_backlog(connection);
    connection->writer = call;
    weir_backlog_assign(&connection->backlog, call->meter);
}

void weir_connection_meter_backlog(weir_connection *connection)
{
    weir_call *writer = connection->writer;

    if (writer && weir_backlog_is_large(&connection->backlog) && writer->scope->stage.demand == 0)
        weir_flow_want(&writer->replies, false, connection->server->loop);
}
