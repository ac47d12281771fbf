/* A call's fields. They belong to this folder, and are here so that a binding can embed them. */
#pragma once

#include "flux/operator.h"
#include "metrics/meter.h"

#include <weir/call.h>

typedef struct weir_server weir_server;
typedef struct weir_connection weir_connection;

struct weir_call {
    weir_scope *scope; /* its input is the handler's replies */
    const struct weir_call_ops *ops;
    weir_server *server;
    weir_connection *connection;
    const struct weir_route *route; /* NULL if the method is unknown */
    size_t *count;                  /* the server's count that admitted it, or NULL */

    weir_context context;
    weir_timer deadline;
    weir_time opened;
    const char *token;
    struct weir_attachment *attachments;

    weir_value request;   /* kept, if the method takes one */
    weir_flux *requests;  /* or its stream */
    size_t request_bytes; /* of the one, as it was sent */
    weir_encoding encoding;

    weir_meter *meter;
    weir_flow replies; /* open if they are a stream */

    uint32_t lingering;  /* subscriptions that the scope outlasts the replies for */
    uint8_t intercepted; /* how many interceptors have seen it */
    bool guarded;        /* it is subject to admission and interceptors */
    bool replied;
    bool finished; /* its outcome is settled */
};

/* Like weir_call_fail(), with the error marked as not processed. */
void weir_call_refuse(weir_call *call, weir_error *error);

/* Keeps a completed call's scope open until the matching weir_call_linger_over(). */
void weir_call_linger(weir_call *call);
void weir_call_linger_over(void *context);
