/* What the metrics, and the debug log, learn of a call. */
#pragma once

#include "endpoint/server.h"

/* Every call has one of each, refused or not. `error` is NULL for success. */
void weir_call_begin_metering(weir_call *call);
void weir_call_end_metering(weir_call *call, const weir_error *error);

/* Counts a reply and gives it to the binding. That may ask for one at a time, so a lack of demand
 * need not be the caller's doing. */
static inline void weir_call_stream_reply(weir_call *call, weir_value reply)
{
    weir_stage *stage = &call->scope->stage;
    weir_connection *connection = call->connection;

    if (WEIR_UNLIKELY(connection->writer != call)) {
        connection->writer = call;
        weir_backlog_assign(&connection->backlog, call->meter);
    }
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand--;
    weir_flow_count(&call->replies);
    call->ops->next(call, reply);
    if (stage->demand == 0 &&
        (call->replies.credit == 0 || weir_backlog_is_large(&connection->backlog)))
        weir_flow_want(&call->replies, false, call->server->loop);
}
