#include "http/status.h"

#include "core/utf8.h"
#include "json/write.h"

int weir_http_status_of(weir_code code)
{
    static const short statuses[] = {
        [WEIR_CANCELLED] = 499,
        [WEIR_INVALID_ARGUMENT] = 400,
        [WEIR_DEADLINE_EXCEEDED] = 504,
        [WEIR_NOT_FOUND] = 404,
        [WEIR_ALREADY_EXISTS] = 409,
        [WEIR_PERMISSION_DENIED] = 403,
        [WEIR_RESOURCE_EXHAUSTED] = 429,
        [WEIR_FAILED_PRECONDITION] = 400,
        [WEIR_ABORTED] = 409,
        [WEIR_OUT_OF_RANGE] = 400,
        [WEIR_UNIMPLEMENTED] = 501,
        [WEIR_UNAVAILABLE] = 503,
        [WEIR_UNAUTHENTICATED] = 401,
    };
    return code < WEIR_COUNT(statuses) && statuses[code] ? statuses[code] : 500;
}

const char *weir_http_code_name(weir_code code)
{
    return code == WEIR_CANCELLED ? "canceled" : weir_code_name(code);
}

void weir_http_write_error(weir_buffer *out, const weir_error *error)
{
    char *message = weir_strdup(error->message);
    size_t size = strlen(message);

    for (size_t at = 0; (at += weir_utf8_prefix(message + at, size - at)) < size;)
        message[at] = '?';
    weir_buffer_printf(out, "{\"code\":\"%s\",\"message\":", weir_http_code_name(error->code));
    weir_json_write_string(&(weir_json_writer){.out = out}, message);
    weir_buffer_append(out, "}", 1);
    weir_free(message);
}
