/* In a drain, a Weir client is told, and closes the connection itself once its calls have ended, so
 * none of them is lost on the way. Another client's connection is closed when it is next idle. */
#include "rsocket/responder.h"

#include "core/random.h"
#include "rsocket/served.h"

#include <strings.h>

struct responder {
    weir_session session;
    weir_connection *registration; /* with the server; NULL if it refused, or after the close */
    weir_buffer token;             /* from SETUP */
    bool draining;
};

static struct responder *responder_of(weir_rsocket *connection)
{
    return (struct responder *)weir_session_of(connection);
}

/* Ignores case, and parameters such as a charset. */
static bool is_type(weir_bytes type, const char *name)
{
    size_t size = strlen(name);

    return type.size >= size && strncasecmp((const char *)type.data, name, size) == 0 &&
           (type.size == size || type.data[size] == ';' || type.data[size] == ' ');
}

static const char *on_setup(weir_rsocket *connection, weir_bytes data_type, weir_bytes token)
{
    static const struct {
        const char *name;
        weir_encoding encoding;
    } types[] = {
        {"application/x-protobuf", WEIR_PROTOBUF},
        {"application/vnd.google.protobuf", WEIR_PROTOBUF},
        {"application/protobuf", WEIR_PROTOBUF},
        {"application/binary", WEIR_PROTOBUF},
        {"application/octet-stream", WEIR_PROTOBUF},
        {"application/json", WEIR_JSON},
    };
    struct responder *responder = responder_of(connection);

    if (token.size > 0)
        weir_buffer_append(&responder->token, token.data, token.size);
    for (size_t i = 0; i < WEIR_COUNT(types); i++) {
        if (is_type(data_type, types[i].name)) {
            responder->session.encoding = types[i].encoding;
            return NULL;
        }
    }
    return "the data type must be application/x-protobuf or application/json";
}

static void on_request(weir_rsocket *connection, const weir_rsocket_request *request)
{
    struct responder *responder = responder_of(connection);

    weir_served_start(&responder->session, responder->registration, request,
                      (weir_bytes){responder->token.data, responder->token.size});
    weir_loop_settle(responder->session.scope.loop);
}

static void on_leaving(weir_rsocket *connection)
{
    responder_of(connection)->draining = true;
}

static void on_closed(weir_rsocket *connection, uint32_t code, weir_bytes reason)
{
    weir_session_wind_up(weir_session_of(connection));
}

static void review(weir_session *session)
{
    struct responder *responder = (struct responder *)session;
    weir_rsocket *connection = &session->connection;

    weir_connection_set_buffered(responder->registration, weir_rsocket_buffered(connection));
    if (responder->draining && !connection->peer_is_weir && connection->streams.count == 0)
        weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_CLOSE, "the server is shutting down");
}

static const weir_session_role responder_role = {
    .events = {.setup = on_setup,
               .request = on_request,
               .draining = on_leaving,
               .closed = on_closed,
               .item = weir_bodies_on_item,
               .complete = weir_bodies_on_complete,
               .credit = weir_served_on_credit,
               .cancel = weir_served_on_cancel,
               .error = weir_served_on_error},
    .pull = weir_served_pull,
    .review = review,
};

static void on_drain(void *context)
{
    struct responder *responder = context;

    if (weir_session_is_closed(&responder->session))
        return;
    responder->draining = true;
    weir_rsocket_announce_drain(&responder->session.connection);
    weir_session_wrote(&responder->session, WEIR_WEIGHT_FLUSH);
}

static void leave_server(struct responder *responder)
{
    if (responder->registration)
        weir_connection_close(responder->registration);
    responder->registration = NULL;
}

static void on_abort(void *context, const weir_error *reason)
{
    weir_session_abort(context, reason->message);
    leave_server(context);
}

static void on_hold(void *context, bool held)
{
    weir_session *session = context;

    session->is_held = held;
    weir_session_update_pause(session);
}

/* The server counts the connection until now, so that it waits for the last replies to be sent. */
static void responder_destroy(weir_stage *stage)
{
    struct responder *responder = (struct responder *)stage;

    leave_server(responder);
    weir_buffer_free(&responder->token);
    weir_session_destroy(stage);
}

static const weir_operator responder_operator = {
    .name = "responder",
    .size = sizeof(struct responder),
    .pump = weir_outbound_pump,
    .stop = weir_session_stop,
    .destroy = responder_destroy,
};

static weir_error *join_server(struct responder *responder, weir_server *server)
{
    static const weir_connection_ops ops = {.drain = on_drain, .abort = on_abort, .hold = on_hold};
    const weir_link_peer *peer = weir_link_get_peer(responder->session.link);

    return weir_connection_open(
        server, &(weir_peer){peer->address, peer->identity, peer->user, peer->process}, &ops,
        responder, &responder->registration);
}

void weir_responder_start(weir_server *server, weir_link *link)
{
    weir_loop *loop = weir_server_loop(server);
    const weir_limits *limits = weir_server_limits(server);
    struct responder *responder =
        weir_member_new(&weir_loop_scope(loop)->stage, &responder_operator);
    weir_rsocket *connection = &responder->session.connection;

    weir_rsocket_init_server(connection, &responder_role.events,
                             &(weir_rsocket_limits){.message_size = limits->message_bytes,
                                                    .streams = limits->calls + limits->streams,
                                                    .setup = limits->greeting,
                                                    .silence = limits->silence},
                             weir_random(), weir_now(loop));
    weir_session_start(&responder->session, &responder_role, link);
    if (weir_session_is_closed(&responder->session))
        return;

    weir_error *refusal = join_server(responder, server);
    if (refusal)
        weir_rsocket_close(connection, WEIR_WIRE_REJECTED_SETUP, refusal->message);
    weir_error_unref(refusal);
}
