#include "core/utf8.h"

#include <weir/log.h>
#include <weir/scope.h>

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const char *const level_names[] = {"debug", "info", "warning", "error"};

static struct {
    weir_level lowest_shown;
    bool json;
    const char *service;
} settings;

/* The index of the variable's value among `choices`. */
static size_t choose(const char *variable, const char *const *choices, size_t count,
                     size_t fallback)
{
    const char *wanted = getenv(variable);
    if (!wanted || !*wanted)
        return fallback;

    size_t length = strcspn(wanted, "\r\n");
    for (size_t i = 0; i < count; i++) {
        if (strlen(choices[i]) == length && strncasecmp(wanted, choices[i], length) == 0)
            return i;
    }
    fprintf(stderr, "warning: %s must be %s", variable, choices[0]);
    for (size_t i = 1; i < count; i++)
        fprintf(stderr, "%s%s", i + 1 < count ? ", " : " or ", choices[i]);
    fputs("\n", stderr);
    return fallback;
}

static void read_environment(void)
{
    static const char *const formats[] = {"text", "json"};
    const char *service = getenv("WEIR_SERVICE");

    settings.lowest_shown =
        (weir_level)choose("WEIR_LOG", level_names, WEIR_COUNT(level_names), WEIR_INFO);
    settings.json = choose("WEIR_LOG_FORMAT", formats, WEIR_COUNT(formats), 0) == 1;
    settings.service = weir_strdup(service ? service : program_invocation_short_name);
}

bool weir_log_shows(weir_level level)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_environment);
    return level >= settings.lowest_shown;
}

static void append_trace(weir_buffer *line, const weir_scope *scope, const char *before,
                         const char *after)
{
    static const weir_trace absent;
    const weir_trace *trace = scope ? &weir_scope_context(scope)->trace : &absent;
    if (memcmp(trace->id, absent.id, sizeof trace->id) == 0)
        return;

    weir_buffer_printf(line, "%s", before);
    for (size_t i = 0; i < sizeof trace->id; i++)
        weir_buffer_printf(line, "%02x", trace->id[i]);
    weir_buffer_printf(line, "%s", after);
}

static bool is_control(uint8_t byte)
{
    return byte < ' ' || byte == 0x7f;
}

/* ---- Text ---- */

static void format_text(weir_buffer *line, const weir_scope *scope, weir_level level,
                        const weir_buffer *message)
{
    weir_buffer_printf(line, "%s: ", level_names[level]);
    for (size_t i = 0; i < message->size; i++) {
        if (is_control(message->data[i]))
            weir_buffer_printf(line, "\\x%02x", message->data[i]);
        else
            weir_buffer_append(line, &message->data[i], 1);
    }
    append_trace(line, scope, " trace=", "");
}

/* ---- JSON ---- */

static void append_member(weir_buffer *line, const char *key, const char *text, size_t size)
{
    weir_buffer_printf(line, ",\"%s\":\"", key);
    for (size_t at = 0; at < size;) {
        size_t length = weir_utf8_length(text + at, text + size);

        if (length == 0 || is_control((uint8_t)text[at]))
            weir_buffer_printf(line, "\\u%04x", length == 0 ? 0xfffdU : (uint8_t)text[at]);
        else if (text[at] == '"' || text[at] == '\\')
            weir_buffer_printf(line, "\\%c", text[at]);
        else
            weir_buffer_append(line, text + at, length);
        at += length ? length : 1;
    }
    weir_buffer_printf(line, "\"");
}

static void format_json(weir_buffer *line, const weir_scope *scope, weir_level level,
                        const weir_buffer *message)
{
    struct timespec now;
    struct tm parts;
    char second[32];

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(second, sizeof second, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    weir_buffer_printf(line, "{\"time\":\"%s.%06ldZ\",\"level\":\"%s\"", second, now.tv_nsec / 1000,
                       level_names[level]);
    append_member(line, "service", settings.service, strlen(settings.service));
    append_member(line, "message", (const char *)message->data, message->size);
    append_trace(line, scope, ",\"trace_id\":\"", "\"");
    weir_buffer_printf(line, "}");
}

void weir_log(const weir_scope *scope, weir_level level, const char *format, ...)
{
    if (!weir_log_shows(level))
        return;

    weir_buffer message = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    (settings.json ? format_json : format_text)(&line, scope, level, &message);
    weir_buffer_printf(&line, "\n");
    fwrite(line.data, 1, line.size, stderr);
    weir_buffer_free(&line);
    weir_buffer_free(&message);
}
