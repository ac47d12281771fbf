/* A request's body. A little of it is taken in unasked; beyond that the connection is suspended. */
#include "http/exchange.h"

static weir_http_exchange *exchange_of(weir_http_outlet *outlet)
{
    return WEIR_CONTAINER(outlet, weir_http_exchange, input.outlet);
}

static bool is_unwanted(const weir_http_exchange *exchange)
{
    const weir_http_outlet *outlet = &exchange->input.outlet;
    return !outlet->reader && (outlet->claimed || exchange->state >= WEIR_HTTP_COMPLETE);
}

static bool has_room(const weir_http_exchange *exchange)
{
    const weir_http_input *input = &exchange->input;
    return input->whole || input->bytes.size < WEIR_HTTP_SMALL_BODY || is_unwanted(exchange);
}

static void give_bytes(weir_http_input *input)
{
    weir_bytes bytes = {input->bytes.size ? input->bytes.data : (const uint8_t *)"",
                        input->bytes.size};

    input->bytes.size = 0;
    weir_stage_deliver(input->outlet.reader, weir_bytes_value(&bytes));
}

static void serve_whole(weir_http_exchange *exchange, weir_stage *reader)
{
    weir_http_input *input = &exchange->input;
    size_t limit = exchange->connection->engine->limits.body_bytes;

    if (input->bytes.size > limit || (input->length > 0 && (uint64_t)input->length > limit)) {
        weir_stage_fail(reader, weir_http_error(exchange, 413, WEIR_RESOURCE_EXHAUSTED,
                                                "the request's body is over the limit of %zu bytes",
                                                limit));
    } else if (input->received && reader->demand > 0) {
        give_bytes(input);
        weir_stage_complete(reader);
    }
}

static void serve_pieces(weir_http_input *input, weir_stage *reader)
{
    if (input->bytes.size > 0 && reader->demand > 0)
        give_bytes(input);
    if (input->received && input->bytes.size == 0)
        weir_stage_complete(reader);
}

void weir_http_input_serve(weir_http_outlet *outlet)
{
    weir_http_exchange *exchange = exchange_of(outlet);
    weir_http_input *input = &exchange->input;

    if (outlet->serving || exchange->scope.stage.ended)
        return;
    outlet->serving = true;
    if (outlet->reader && input->whole)
        serve_whole(exchange, outlet->reader);
    else if (outlet->reader)
        serve_pieces(input, outlet->reader);
    outlet->serving = false;

    if (is_unwanted(exchange))
        weir_buffer_free(&input->bytes);
    if (!input->received && has_room(exchange))
        weir_http_connection_wake(exchange->connection);
}

size_t weir_http_input_take(weir_http_exchange *exchange, weir_bytes piece)
{
    weir_http_input *input = &exchange->input;

    input->held_back = false;
    if (exchange->state != WEIR_HTTP_PENDING && !exchange->begun)
        weir_stage_schedule(&exchange->scope.stage);
    if (!has_room(exchange)) {
        weir_http_connection_suspend(exchange->connection);
        return 0;
    }
    if (!is_unwanted(exchange)) {
        weir_buffer_append(&input->bytes, piece.data, piece.size);
        weir_http_input_serve(&input->outlet);
    }
    return piece.size;
}

weir_flux *weir_http_read(weir_http_exchange *exchange)
{
    return weir_http_outlet_flux(exchange, &exchange->input.outlet, NULL);
}

static void want_whole(weir_http_exchange *exchange)
{
    exchange->input.whole = true;
    exchange->input.whole_since = weir_now(exchange->scope.loop);
}

weir_mono *weir_http_read_all(weir_http_exchange *exchange)
{
    return weir_flux_as_mono(weir_http_outlet_flux(exchange, &exchange->input.outlet, want_whole));
}
