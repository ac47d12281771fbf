/* What the metrics, and the debug log, learn of a call. */
#pragma once

#include "endpoint/server.h"

/* Every call has one of each, refused or not. `error` is NULL for success. */
void weir_call_begin_metering(weir_call *call);
void weir_call_end_metering(weir_call *call, const weir_error *error);

/* The call is the one that now writes to its connection. */
void weir_call_take_turn(weir_call *call);

/* If the peer has stopped reading, the call that wrote last is waiting for it, credit or not. */
void weir_connection_meter_backlog(weir_connection *connection);

/* Counts a reply and gives it to the binding. That may ask for one at a time, so a lack of demand
 * need not be the caller's doing. */
static inline void weir_call_stream_reply(weir_call *call, weir_value reply)
{
    weir_stage *stage = &call->scope->stage;

    if (WEIR_UNLIKELY(call->connection->writer != call))
        weir_call_take_turn(call);
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand--;
    weir_flow_count(&call->replies);
    call->ops->next(call, reply);
    if (call->replies.credit == 0 && stage->demand == 0)
        weir_flow_want(&call->replies, false, call->server->loop);
}
