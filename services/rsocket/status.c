#include "rsocket/status.h"

#include "rsocket/frame.h"

#include <inttypes.h>

void weir_status_send(weir_rsocket *connection, weir_rsocket_stream *stream,
                      const weir_error *error)
{
    weir_code status = error->code == WEIR_OK ? WEIR_UNKNOWN : error->code;
    uint32_t code = error->not_processed && !stream->is_requester ? WEIR_WIRE_REJECTED
                                                                  : WEIR_WIRE_STATUS + status;
    weir_buffer reason = {0};

    weir_buffer_printf(&reason, "%s", error->message);
    if (connection->peer_is_weir)
        weir_buffer_printf(&reason, "%c%c%s", '\0', status, error->origin ? error->origin : "");
    weir_rsocket_fail(connection, stream, code, (weir_bytes){reason.data, reason.size});
    weir_buffer_free(&reason);
}

static bool is_status(uint32_t number)
{
    return number > WEIR_OK && number <= WEIR_UNAUTHENTICATED;
}

static weir_code status_of(uint32_t code)
{
    if (is_status(code - WEIR_WIRE_STATUS))
        return (weir_code)(code - WEIR_WIRE_STATUS);
    if (code < WEIR_WIRE_APPLICATION_ERROR || code == WEIR_WIRE_REJECTED)
        return WEIR_UNAVAILABLE;
    if (code == WEIR_WIRE_CANCELED)
        return WEIR_CANCELLED;
    return code == WEIR_WIRE_INVALID ? WEIR_INVALID_ARGUMENT : WEIR_UNKNOWN;
}

weir_error *weir_status_parse(uint32_t code, weir_bytes reason, const char *origin,
                              bool may_be_unseen)
{
    enum {
        MOST_TEXT = 64 * 1024
    };
    weir_buffer text = {0};

    weir_buffer_append(&text, reason.data, reason.size < MOST_TEXT ? reason.size : MOST_TEXT);
    if (reason.size == 0)
        weir_buffer_printf(&text, "the peer sent RSocket error 0x%" PRIx32 ", with no reason",
                           code);
    weir_error fields = {.code = status_of(code),
                         .not_processed = may_be_unseen && code == WEIR_WIRE_REJECTED,
                         .message = weir_buffer_text(&text),
                         .origin = origin};

    size_t trailer = strlen(fields.message) + 1;
    if (trailer < text.size && is_status(text.data[trailer])) {
        fields.code = (weir_code)text.data[trailer];
        if (text.data[trailer + 1] != '\0')
            fields.origin = fields.message + trailer + 1;
    }

    weir_error *error = weir_error_from(&fields);
    weir_buffer_free(&text);
    return error;
}
