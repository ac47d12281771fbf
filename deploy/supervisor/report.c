#include "supervisor/supervisor.h"

#include "message/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LAST_LINES = 10,
    QUOTED_SIZE_MAX = 300,
    FRAMES_MAX = 64,
    PREFIX_SIZE = 96
};

static const char own_label[] = "weir";

weir_label weir_group_label(const weir_group *group, unsigned replica)
{
    weir_label label;
    if (replica > 1 || group->replica_count > 1)
        (void)snprintf(label.text, sizeof label.text, "%s.%u", group->service->name, replica);
    else
        (void)snprintf(label.text, sizeof label.text, "%s", group->service->name);
    return label;
}

/* A main program has standard output to itself. */
void weir_supervisor_open_console(weir_supervisor *supervisor)
{
    int descriptor = STDOUT_FILENO;
    supervisor->label_width = (int)strlen(own_label);

    for (size_t i = 0; i < supervisor->group_count; i++) {
        const weir_group *group = &supervisor->groups[i];
        int width = (int)strlen(weir_group_label(group, group->replica_count).text);
        if (width > supervisor->label_width)
            supervisor->label_width = width;
        if (group->service->is_main)
            descriptor = STDERR_FILENO;
    }
    supervisor->has_colour = isatty(descriptor) && !getenv("NO_COLOR");
    supervisor->console = weir_console_open(descriptor);
}

/* ---- Lines ---- */

static void show(const weir_supervisor *self, const char *label, int colour, const char *text,
                 size_t size)
{
    if (self->is_quiet)
        return;

    char prefix[PREFIX_SIZE];
    if (self->has_colour)
        (void)snprintf(prefix, sizeof prefix, "\033[%dm%-*s |\033[m ", colour, self->label_width,
                       label);
    else
        (void)snprintf(prefix, sizeof prefix, "%-*s | ", self->label_width, label);
    weir_console_write(self->console, prefix, text, size, label == own_label);
}

static void record(weir_group *group, weir_journal_line *header, const char *text)
{
    header->sequence = ++group->supervisor->last_sequence;
    weir_journal_add(&group->journal, header, text);
    weir_feeds_wake(&group->supervisor->log_feeds);
}

void weir_process_log(void *process, const char *text, size_t size)
{
    const weir_process *writer = process;
    weir_group *group = writer->group;
    int green_to_cyan = 32 + (int)((group - group->supervisor->groups) % 5);

    show(group->supervisor, weir_group_label(group, writer->replica).text, green_to_cyan, text,
         size);
    record(group,
           &(weir_journal_line){.writer = writer->serial, .replica = writer->replica, .size = size},
           text);
}

WEIR_PRINTF(3, 0)
static void say(const weir_supervisor *self, weir_group *group, const char *format,
                va_list arguments)
{
    enum {
        BOLD = 1
    };
    weir_buffer text = {0};
    weir_buffer_vprintf(&text, format, arguments);

    char *rest = weir_buffer_text(&text);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        show(self, own_label, BOLD, line, strlen(line));
        if (group)
            record(group, &(weir_journal_line){.size = strlen(line)}, line);
    }
    weir_buffer_free(&text);
}

void weir_supervisor_say(weir_supervisor *supervisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(supervisor, NULL, format, arguments);
    va_end(arguments);
}

void weir_group_say(weir_group *group, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(group->supervisor, group, format, arguments);
    va_end(arguments);
}

/* ---- Reports ---- */

void weir_process_report_ready(const weir_process *process)
{
    const weir_manifest_service *service = process->group->service;
    const weir_manifest_address *advertised = weir_manifest_advertised(process->group->service);
    weir_buffer where = {0};

    for (size_t i = 0; i < service->listen_count; i++) {
        const weir_manifest_address *address = &service->listen[i];
        const char *url = address == advertised ? process->address : address->text;
        weir_buffer_printf(&where, "%s%.*s", i ? ", " : " on ", (int)strcspn(url, "?"), url);
    }
    weir_group_say(process->group, "%s is ready%s",
                   weir_group_label(process->group, process->replica).text,
                   weir_buffer_text(&where));
    weir_buffer_free(&where);
}

/* Both lists come out newest first. */
static void find_last_words(const weir_process *process, weir_words *lines, weir_words *frames)
{
    const weir_journal *journal = &process->group->journal;

    for (uint64_t i = journal->end; i-- > journal->first && lines->count < LAST_LINES;) {
        const weir_journal_line *line = weir_journal_at(journal, i);
        if (line->writer != process->serial)
            continue;
        if (weir_is_stack_frame(line->text) && frames->count < FRAMES_MAX)
            weir_words_add(frames, "%s", line->text);
        else
            weir_words_add(lines, "%.*s", QUOTED_SIZE_MAX, line->text);
    }
}

static void describe_end(weir_buffer *text, const weir_process *process)
{
    char *ending = process->phase == WEIR_PHASE_ENDED
                       ? weir_describe_wait_status(process->child.wait_status)
                       : weir_strdup("is draining, as something else told it to stop");

    weir_buffer_printf(text, "%s", weir_group_label(process->group, process->replica).text);
    if (process->child.pid)
        weir_buffer_printf(text, " (pid %d)", process->child.pid);
    weir_buffer_printf(text, " %s", process->fault ? process->fault : ending);
    if (!process->fault && !process->has_served &&
        process->group->service->restart == WEIR_PERMANENT)
        weir_buffer_printf(text, " before it was ready");
    weir_free(ending);
}

/* A process may write any bytes, and a message's text cannot hold them. */
static void make_utf8(char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        size_t length = weir_utf8_length(text, end);
        if (!length)
            *text = '?';
        text += length ? length : 1;
    }
}

void weir_process_report_end(const weir_process *process, bool is_failure, const char *sequel)
{
    weir_group *group = process->group;
    weir_words lines = {0};
    weir_words frames = {0};
    weir_buffer summary = {0};
    weir_buffer quoted = {0};

    describe_end(&summary, process);
    if (is_failure)
        find_last_words(process, &lines, &frames);
    if (lines.count)
        weir_buffer_printf(&quoted, "\n  its last lines:");
    for (size_t i = lines.count; i-- > 0;)
        weir_buffer_printf(&quoted, "\n    %s", lines.items[i]);

    weir_group_say(group, "%s%s%s%s", weir_buffer_text(&summary), *sequel ? "; " : "", sequel,
                   weir_buffer_text(&quoted));
    if (frames.count)
        weir_process_report_backtrace(process, &frames);
    if (is_failure) {
        weir_free(group->last_failure);
        group->last_failure =
            weir_format("%s%s", weir_buffer_text(&summary), weir_buffer_text(&quoted));
        make_utf8(group->last_failure);
    }
    weir_buffer_free(&summary);
    weir_buffer_free(&quoted);
    weir_words_clear(&lines);
    weir_words_clear(&frames);
}
