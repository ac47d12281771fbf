/* A connection's life: the handshake, the frames of stream 0, and the end.
 *
 * SETUP has no answer, so a client follows it with a KEEPALIVE and is ready at the echo. A Weir
 * client says what it is in its SETUP, and a Weir server replies in kind ahead of that echo. */
#include "rsocket/core.h"

enum {
    MAJOR_VERSION = 1
};

#define OR_DEFAULT(setting, fallback) ((setting) ? (setting) : (fallback))

static weir_rsocket_limits with_defaults(weir_rsocket_limits limits)
{
    limits.message_size = OR_DEFAULT(limits.message_size, 32 << 20);
    limits.reassembly_size =
        OR_DEFAULT(limits.reassembly_size, 2 * (limits.message_size + WEIR_METADATA_MAX_SIZE));
    limits.streams = OR_DEFAULT(limits.streams, 250000);
    limits.output_pause = OR_DEFAULT(limits.output_pause, 2 << 20);
    limits.output_size = OR_DEFAULT(limits.output_size, 32 << 20);
    limits.setup = OR_DEFAULT(limits.setup, WEIR_MS(10000));
    limits.silence = OR_DEFAULT(limits.silence, WEIR_MS(15000));
    return limits;
}

void weir_rsocket_init_server(weir_rsocket *connection, const weir_rsocket_events *events,
                              const weir_rsocket_limits *limits, uint64_t seed, weir_time now)
{
    *connection = (weir_rsocket){
        .events = events,
        .limits = with_defaults(*limits),
        .is_server = true,
        .now = now,
        .heard_at = now,
        .probed_at = now,
    };
    weir_stream_table_init(&connection->streams, seed);
}

static uint32_t milliseconds(weir_time time)
{
    weir_time count = (time + WEIR_MS(1) - 1) / WEIR_MS(1);

    return count < INT32_MAX ? (uint32_t)count : INT32_MAX;
}

void weir_rsocket_init_client(weir_rsocket *connection, const weir_rsocket_events *events,
                              const weir_rsocket_limits *limits, uint64_t seed, weir_time now,
                              const char *data_type)
{
    weir_buffer metadata = {0};

    weir_rsocket_init_server(connection, events, limits, seed, now);
    connection->is_server = false;
    connection->last_stream_id = WEIR_FRAME_MAX_ID; /* the next is 1 */

    weir_composite_write(&metadata, &(weir_composite){.from_weir = true});
    weir_frame_write_setup(
        &connection->output.urgent,
        &(weir_frame_setup){
            .major_version = MAJOR_VERSION,
            .keepalive_ms = milliseconds(weir_rsocket_probe_interval(connection)),
            .lifetime_ms = milliseconds(connection->limits.silence),
            .metadata_type = weir_bytes_of(WEIR_MIME_COMPOSITE),
            .data_type = weir_bytes_of(data_type),
            .metadata = {metadata.data, metadata.size},
        });
    weir_buffer_free(&metadata);
    weir_rsocket_probe(connection);
}

void weir_rsocket_destroy(weir_rsocket *connection)
{
    weir_output_destroy(&connection->output);
    weir_stream_table_destroy(&connection->streams);
}

void weir_rsocket_abort(weir_rsocket *connection, uint32_t code, weir_bytes reason)
{
    weir_table_entry *entry = NULL;
    size_t cursor = 0;

    if (connection->state == WEIR_RSOCKET_CLOSED)
        return;
    connection->state = WEIR_RSOCKET_CLOSED;
    connection->events->closed(connection, code, reason);
    while ((entry = weir_stream_table_first(&connection->streams, &cursor)))
        weir_rsocket_end_in_error(connection, (weir_rsocket_stream *)entry, code, reason);
}

void weir_rsocket_close(weir_rsocket *connection, uint32_t code, const char *reason)
{
    if (connection->state == WEIR_RSOCKET_CLOSED)
        return;
    connection->has_last_word = true;
    weir_rsocket_write_error(connection, 0, code, weir_bytes_of(reason));
    weir_rsocket_abort(connection, code, weir_bytes_of(reason));
}

static void push_metadata(weir_rsocket *connection, const weir_composite *metadata)
{
    weir_buffer entries = {0};

    weir_composite_write(&entries, metadata);
    weir_frame_write(&connection->output.urgent, &(weir_frame){
                                                     .type = WEIR_FRAME_METADATA_PUSH,
                                                     .flags = WEIR_FLAG_METADATA,
                                                     .metadata = {entries.data, entries.size},
                                                 });
    weir_buffer_free(&entries);
}

void weir_rsocket_announce_drain(weir_rsocket *connection)
{
    if (connection->state == WEIR_RSOCKET_OPEN && connection->peer_is_weir)
        push_metadata(connection, &(weir_composite){.draining = true});
}

static const char *why_unsupported(const weir_frame *frame, const weir_frame_setup *setup)
{
    if (setup->major_version != MAJOR_VERSION)
        return "only version 1 of RSocket is supported";
    if (frame->flags & WEIR_FLAG_LEASE)
        return "leases are not supported";
    if (!weir_bytes_equal(setup->metadata_type, WEIR_MIME_COMPOSITE) &&
        !weir_bytes_equal(setup->metadata_type, WEIR_MIME_ROUTING))
        return "the metadata type must be " WEIR_MIME_COMPOSITE " or " WEIR_MIME_ROUTING;
    return NULL;
}

/* A client may ask to be given up sooner than the limit, but not to be probed in a tight loop. */
static void adopt_lifetime(weir_rsocket *connection, uint32_t lifetime_ms)
{
    weir_time lifetime = WEIR_MS(lifetime_ms > 100 ? lifetime_ms : 100);

    if (lifetime_ms > 0 && lifetime < connection->limits.silence)
        connection->limits.silence = lifetime;
}

static void on_setup(weir_rsocket *connection, const weir_frame *frame)
{
    weir_frame_setup setup;
    weir_composite metadata = {0};

    if (!weir_frame_parse_setup(frame, &setup) ||
        (weir_bytes_equal(setup.metadata_type, WEIR_MIME_COMPOSITE) &&
         !weir_composite_parse(setup.metadata, &metadata))) {
        weir_rsocket_close(connection, WEIR_WIRE_INVALID_SETUP, "the SETUP frame is malformed");
        return;
    }
    if (frame->flags & WEIR_FLAG_RESUME) {
        weir_rsocket_close(connection, WEIR_WIRE_REJECTED_SETUP,
                           "session resumption is not supported");
        return;
    }

    const char *refusal = why_unsupported(frame, &setup);
    if (!refusal)
        refusal = connection->events->setup(connection, setup.data_type, metadata.token);
    if (refusal) {
        weir_rsocket_close(connection, WEIR_WIRE_UNSUPPORTED_SETUP, refusal);
        return;
    }

    connection->state = WEIR_RSOCKET_OPEN;
    connection->bare_routing = weir_bytes_equal(setup.metadata_type, WEIR_MIME_ROUTING);
    connection->peer_is_weir = metadata.from_weir;
    adopt_lifetime(connection, setup.lifetime_ms);
    if (connection->peer_is_weir) {
        push_metadata(connection, &(weir_composite){.from_weir = true});
        weir_rsocket_probe(connection);
    }
}

static void on_metadata_push(weir_rsocket *connection, const weir_frame *frame)
{
    weir_composite metadata = {0};

    if (connection->is_server || !weir_composite_parse(frame->metadata, &metadata))
        return;
    connection->peer_is_weir |= metadata.from_weir;
    if (metadata.draining)
        connection->events->draining(connection);
}

/* After CONNECTION_CLOSE, open streams may finish. A Weir peer has ended its own by then. */
static void on_error(weir_rsocket *connection, const weir_frame *frame)
{
    bool is_close = frame->number == WEIR_WIRE_CONNECTION_CLOSE;

    if (connection->is_server && frame->number <= WEIR_WIRE_REJECTED_RESUME)
        return;
    if (is_close && !connection->peer_is_weir && connection->streams.count > 0)
        connection->events->draining(connection);
    else if (is_close || connection->state == WEIR_RSOCKET_OPENING)
        weir_rsocket_abort(connection, frame->number, frame->data);
    else /* once calls may have run, no code may claim that the connection was never set up */
        weir_rsocket_abort(connection, WEIR_WIRE_CONNECTION_ERROR, frame->data);
}

void weir_rsocket_on_connection_frame(weir_rsocket *connection, const weir_frame *frame)
{
    switch (frame->type) {
    case WEIR_FRAME_SETUP:
        if (connection->is_server && connection->state == WEIR_RSOCKET_OPENING)
            on_setup(connection, frame);
        break;
    case WEIR_FRAME_KEEPALIVE:
        weir_rsocket_on_keepalive(connection, frame);
        break;
    case WEIR_FRAME_METADATA_PUSH:
        on_metadata_push(connection, frame);
        break;
    case WEIR_FRAME_ERROR:
        on_error(connection, frame);
        break;
    default:
        break;
    }
}
