#include "message/fault.h"

#include <stdarg.h>
#include <stdio.h>

#include "message/text.h"

static const char ellipsis[] = "....";

bool weir_fault_set(weir_fault *fault, weir_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->reason, sizeof fault->reason, format, arguments);
    va_end(arguments);
    fault->code = code;
    fault->path_start = sizeof fault->path - 1;
    fault->path[fault->path_start] = '\0';
    return false;
}

bool weir_fault_too_deep(weir_fault *fault, weir_code code)
{
    return weir_fault_set(fault, code, "messages nest more than %d levels deep", WEIR_MAX_NESTING);
}

bool weir_fault_no_data(weir_fault *fault)
{
    return weir_fault_set(fault, WEIR_INTERNAL, "the field has a length, but its pointer is NULL");
}

bool weir_fault_step(weir_fault *fault, const char *format, ...)
{
    char step[80];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);

    if (strncmp(fault->path + fault->path_start, ellipsis, strlen(ellipsis)) == 0)
        return false;
    const char *text = strlen(step) + strlen(ellipsis) <= fault->path_start ? step : ellipsis;
    for (size_t left = strlen(text); left > 0; left--)
        fault->path[--fault->path_start] = text[left - 1];
    return false;
}

bool weir_fault_in_field(weir_fault *fault, const weir_field *field, size_t index)
{
    if (weir_field_is_repeated(field))
        return weir_fault_step(fault, ".%s[%zu]", field->name, index);
    return weir_fault_step(fault, ".%s", field->name);
}

/* Paths and reasons quote the input, which may hold anything and may have been cut anywhere. */
static const char *printable(char *text)
{
    const char *end = text + strlen(text);
    for (char *at = text; at < end;) {
        size_t length = weir_utf8_length(at, end);
        if (length == 0 || (unsigned char)*at < ' ')
            *at++ = '?';
        else
            at += length;
    }
    return text;
}

weir_error *weir_fault_error(weir_fault *fault, const char *verb,
                             const ProtobufCMessageDescriptor *type)
{
    const char *path = printable(fault->path + fault->path_start);
    path += *path == '.';
    return weir_error_new(fault->code, "cannot %s %s: %s%s%s", verb, type->name, path,
                          *path ? ": " : "", printable(fault->reason));
}
