#include <weir/log.h>
#include <weir/scope.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static weir_level lowest_shown = WEIR_INFO;

static void read_environment(void)
{
    const char *wanted = getenv("WEIR_LOG");
    if (!wanted || !*wanted)
        return;
    for (weir_level level = WEIR_DEBUG; level <= WEIR_ERROR; level++) {
        if (strcasecmp(wanted, level_names[level]) == 0) {
            lowest_shown = level;
            return;
        }
    }
    fputs("warning: WEIR_LOG must be debug, info, warning or error\n", stderr);
}

static void append_escaped(weir_buffer *line, const weir_buffer *message)
{
    for (size_t i = 0; i < message->size; i++) {
        uint8_t byte = message->data[i];
        if (byte < ' ' || byte == 0x7f)
            weir_buffer_printf(line, "\\x%02x", byte);
        else
            weir_buffer_append(line, &byte, 1);
    }
}

static void append_trace(weir_buffer *line, const weir_trace *trace)
{
    static const weir_trace absent;
    if (memcmp(trace->id, absent.id, sizeof trace->id) == 0)
        return;
    weir_buffer_printf(line, " trace=");
    for (size_t i = 0; i < sizeof trace->id; i++)
        weir_buffer_printf(line, "%02x", trace->id[i]);
}

void weir_log(const weir_scope *scope, weir_level level, const char *format, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    if (level < lowest_shown)
        return;

    weir_buffer message = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    weir_buffer_printf(&line, "%s: ", level_names[level]);
    append_escaped(&line, &message);
    if (scope)
        append_trace(&line, &weir_scope_context(scope)->trace);
    weir_buffer_printf(&line, "\n");
    fwrite(line.data, 1, line.size, stderr);
    weir_buffer_free(&line);
    weir_buffer_free(&message);
}
