#include "host/lifeline.h"

#include <weir/memory.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

char *weir_environment_name(const char *prefix, const char *name)
{
    char *variable = weir_format("%s%s", prefix, name);

    for (char *each = variable; *each; each++) { /* in ASCII, whatever the locale */
        if (*each >= 'a' && *each <= 'z')
            *each = (char)(*each - 'a' + 'A');
        else if (!(*each >= 'A' && *each <= 'Z') && !(*each >= '0' && *each <= '9'))
            *each = '_';
    }
    return variable;
}

static const char *const verbs[] = {
    [WEIR_LIFELINE_ALIVE] = "alive",     [WEIR_LIFELINE_READY] = "ready",
    [WEIR_LIFELINE_FAILED] = "failed",   [WEIR_LIFELINE_DRAINING] = "draining",
    [WEIR_LIFELINE_BIND] = "bind",       [WEIR_LIFELINE_BOUND] = "bound",
    [WEIR_LIFELINE_REFUSED] = "refused", [WEIR_LIFELINE_UNBIND] = "unbind",
    [WEIR_LIFELINE_UNBOUND] = "unbound",
};

/* Appends a part and its terminator. The part can never end early or start a
 * line of its own, and leaves room for the terminators still to come. */
static size_t append_part(char *text, size_t size, const char *part, char terminator)
{
    for (; part && *part && size < WEIR_LIFELINE_LINE_MAX - 2; part++) {
        text[size] = *part;
        if (*part == '\t' || *part == '\n')
            text[size] = ' ';
        size++;
    }
    text[size] = terminator;
    return size + 1;
}

bool weir_lifeline_send(int socket, weir_lifeline_line line)
{
    char text[WEIR_LIFELINE_LINE_MAX];
    size_t size = append_part(text, 0, verbs[line.verb], '\t');
    size = append_part(text, size, line.url, '\t');
    size = append_part(text, size, line.cause, '\n');
    return send(socket, text, size, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

static const char *take_part(char **rest)
{
    const char *part = strsep(rest, "\t");
    return part ? part : "";
}

static void deliver(char *text, weir_lifeline_fn *on_line, void *context)
{
    const char *verb = take_part(&text);
    const char *url = take_part(&text);
    const char *cause = take_part(&text);

    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++) {
        if (strcmp(verb, verbs[i]) == 0)
            on_line(context, &(weir_lifeline_line){(weir_lifeline_verb)i, url, cause});
    }
}

bool weir_lifeline_read(weir_lifeline_reader *reader, int socket, weir_lifeline_fn *on_line,
                        void *context)
{
    if (reader->size == sizeof reader->text)
        reader->size = 0; /* too long to be a line of ours */

    ssize_t count =
        recv(socket, reader->text + reader->size, sizeof reader->text - reader->size, MSG_DONTWAIT);
    if (count <= 0)
        return count < 0 && (errno == EAGAIN || errno == EINTR);

    char *start = reader->text;
    char *end = start + reader->size + count;
    for (char *newline; (newline = memchr(start, '\n', (size_t)(end - start)));) {
        *newline = '\0';
        deliver(start, on_line, context);
        start = newline + 1;
    }
    reader->size = (size_t)(end - start);
    memmove(reader->text, start, reader->size);
    return true;
}
