#include "core/error.h"
#include "core/block.h"

#include <weir/log.h>

#include <string.h>

struct counted_error {
    weir_error error;
    weir_references references;
    char text[];
};

WEIR_THREAD_LOCAL weir_error *weir_raised;

static size_t size_of_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static const char *place(char **cursor, const char *text)
{
    if (!text)
        return NULL;
    char *copy = *cursor;
    *cursor = stpcpy(copy, text) + 1;
    return copy;
}

weir_error *weir_error_from(const weir_error *fields)
{
    const char *message = fields->message ? fields->message : "";
    struct counted_error *self =
        weir_alloc(sizeof *self + size_of_text(message) + size_of_text(fields->origin) +
                   size_of_text(fields->checkpoint));
    char *cursor = self->text;

    atomic_init(&self->references, 1);
    self->error.code = fields->code == WEIR_OK ? WEIR_UNKNOWN : fields->code;
    self->error.not_processed = fields->not_processed;
    self->error.message = place(&cursor, message);
    self->error.origin = place(&cursor, fields->origin);
    self->error.checkpoint = place(&cursor, fields->checkpoint);
    return &self->error;
}

weir_error *weir_error_newv(weir_code code, const char *format, va_list arguments)
{
    weir_buffer text = {0};
    weir_buffer_vprintf(&text, format, arguments);
    weir_error *error =
        weir_error_from(&(weir_error){.code = code, .message = weir_buffer_text(&text)});
    weir_buffer_free(&text);
    return error;
}

weir_error *weir_error_new(weir_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weir_error *error = weir_error_newv(code, format, arguments);
    va_end(arguments);
    return error;
}

weir_error *weir_error_wrap(weir_error *error, const char *format, ...)
{
    weir_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    weir_buffer_printf(&text, ": %s", error->message);

    weir_error fields = *error;
    fields.message = weir_buffer_text(&text);
    weir_error *wrapped = weir_error_from(&fields);
    weir_buffer_free(&text);
    weir_error_unref(error);
    return wrapped;
}

weir_error *weir_error_ref(const weir_error *error)
{
    struct counted_error *self = (struct counted_error *)error;
    weir_references_add(&self->references);
    return &self->error;
}

void weir_error_unref(weir_error *error)
{
    struct counted_error *self = (struct counted_error *)error;
    if (self && weir_references_remove(&self->references))
        weir_free(self);
}

const char *weir_code_name(weir_code code)
{
    static const char *const names[] = {
        [WEIR_OK] = "ok",
        [WEIR_CANCELLED] = "cancelled",
        [WEIR_UNKNOWN] = "unknown",
        [WEIR_INVALID_ARGUMENT] = "invalid_argument",
        [WEIR_DEADLINE_EXCEEDED] = "deadline_exceeded",
        [WEIR_NOT_FOUND] = "not_found",
        [WEIR_ALREADY_EXISTS] = "already_exists",
        [WEIR_PERMISSION_DENIED] = "permission_denied",
        [WEIR_RESOURCE_EXHAUSTED] = "resource_exhausted",
        [WEIR_FAILED_PRECONDITION] = "failed_precondition",
        [WEIR_ABORTED] = "aborted",
        [WEIR_OUT_OF_RANGE] = "out_of_range",
        [WEIR_UNIMPLEMENTED] = "unimplemented",
        [WEIR_INTERNAL] = "internal",
        [WEIR_UNAVAILABLE] = "unavailable",
        [WEIR_DATA_LOSS] = "data_loss",
        [WEIR_UNAUTHENTICATED] = "unauthenticated",
    };
    return names[(size_t)code < WEIR_COUNT(names) ? code : WEIR_UNKNOWN];
}

void weir_fail_with(weir_error *error)
{
    if (weir_raised)
        weir_error_unref(error);
    else
        weir_raised = error;
}

void weir_fail(weir_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weir_fail_with(weir_error_newv(code, format, arguments));
    va_end(arguments);
}

void weir_error_report(const weir_scope *scope, const char *what, const weir_error *error)
{
    weir_log(scope, WEIR_ERROR, "%s: %s: %s%s%s%s%s", what, weir_code_name(error->code),
             error->message, error->origin ? ", in " : "", error->origin ? error->origin : "",
             error->checkpoint ? ", before checkpoint " : "",
             error->checkpoint ? error->checkpoint : "");
}

void weir_report_raised(void)
{
    weir_error *error = weir_take_raised();
    weir_error_report(NULL, "a callback failed with no stream to fail", error);
    weir_error_unref(error);
}
