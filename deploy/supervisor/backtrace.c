/* A crashing service writes its frames as glibc does, OBJECT(SYMBOL+OFFSET)[ADDRESS],
 * with no symbol for most of them. Where addr2line is installed, it names them. */
#include "supervisor/supervisor.h"

#include "manifest/check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* Its arguments are pairs: an object and its offsets, or text to show and nothing. */
static const char script[] =
    "command -v addr2line >/dev/null || exit 0\n"
    "echo \"  backtrace of $0:\"\n"
    "while [ $# -gt 0 ]; do\n"
    "    [ -n \"$2\" ] && nice addr2line -Cfips -e \"$1\" $2 || printf '%s\\n' \"${1##*/}\"\n"
    "    shift 2\n"
    "done 2>&1 | sed 's/^/    /; s/ (discriminator [0-9]*)//; s/ at ?*:[?0]$//'";

bool weir_is_stack_frame(const char *line)
{
    const char *address = strrchr(line, '[');
    return address && address > line && address[-1] != ' ' && strncmp(address, "[0x", 3) == 0 &&
           strcmp(address + 3 + strspn(address + 3, "0123456789abcdef"), "]") == 0;
}

static bool is_in_libc(const char *frame)
{
    return strstr(frame, "/libc.so") != NULL;
}

/* These are stripped, so addr2line would name the wrong function. */
static bool is_in_system_library(const char *frame)
{
    return is_in_libc(frame) || !strncmp(frame, "/lib", 4) || !strncmp(frame, "/usr/lib", 8);
}

/* A file that was rebuilt since the process started would give the wrong lines. */
static bool is_unchanged(const weir_process *process, const char *path)
{
    struct stat status;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (stat(path, &status) != 0)
        return false;

    weir_time age =
        WEIR_SECONDS(now.tv_sec - status.st_mtim.tv_sec) + now.tv_nsec - status.st_mtim.tv_nsec;
    return age >= weir_now(process->group->supervisor->loop) - process->started_at;
}

/* Gives the file that a frame lies in, for the caller to free, or NULL. */
static char *find_object(const weir_process *process, const char *frame, const char *end)
{
    char *name = weir_format("%.*s", (int)(end - frame), frame);
    weir_manifest_command command = {.words = {&name, 1}, .program = name};
    char *path = NULL;

    if (*name == '/')
        path = weir_strdup(name);
    else
        weir_error_unref(weir_manifest_find_program(process->group->supervisor->manifest,
                                                    process->group->service, &command, &path));
    weir_free(name);
    if (path && is_unchanged(process, path))
        return path;
    weir_free(path);
    return NULL;
}

/* Frames that follow each other in one object share a pair, as reading it is slow. */
static void add_offset(weir_words *pairs, const char *object, unsigned long long offset)
{
    if (pairs->count == 0 || strcmp(pairs->items[pairs->count - 2], object) != 0) {
        weir_words_add(pairs, "%s", object);
        weir_words_add(pairs, "%llx", offset);
        return;
    }
    char **offsets = &pairs->items[pairs->count - 1];
    char *longer = weir_format("%s %llx", *offsets, offset);
    weir_free(*offsets);
    *offsets = longer;
}

static void add_frame(weir_words *pairs, const weir_process *process, const char *frame,
                      bool is_return_address)
{
    const char *offset = strstr(frame, "(+0x");
    char *object =
        offset && !is_in_system_library(frame) ? find_object(process, frame, offset) : NULL;

    if (object) {
        add_offset(pairs, object, strtoull(offset + 2, NULL, 16) - is_return_address);
    } else {
        weir_words_add(pairs, "%.*s", (int)(strrchr(frame, '[') - frame), frame);
        weir_words_add(pairs, "%s", "");
    }
    weir_free(object);
}

/* The innermost frames are the signal handler's, as far as libc's return from it. */
static weir_words pair_frames(const weir_process *process, const weir_words *frames)
{
    size_t count = frames->count;
    while (count > 0 && !is_in_libc(frames->items[count - 1]))
        count--;
    count = count > 1 ? count - 1 : frames->count;

    weir_words pairs = {0};
    for (size_t i = count; i-- > 0;)
        add_frame(&pairs, process, frames->items[i], i + 1 < count);
    return pairs;
}

static void on_line(void *group, const char *text, size_t size)
{
    weir_group_say(group, "%s", text);
}

static void on_end(void *context, int wait_status)
{
    const weir_group *group = context;
    weir_supervisor_review(group->supervisor);
}

void weir_process_report_backtrace(const weir_process *process, const weir_words *frames)
{
    weir_group *group = process->group;
    if (group->symbolizer.keeper)
        return; /* still busy with the last crash; the plain frames are in the log */

    weir_words pairs = pair_frames(process, frames);
    weir_manifest_command command = {0};
    weir_words_split(&command.words, "/bin/sh -c");
    weir_words_add(&command.words, "%s", script);
    weir_words_add(&command.words, "%s (pid %d)", weir_group_label(group, process->replica).text,
                   process->child.pid);
    weir_words_add_all(&command.words, &pairs);

    weir_launch launch = {.manifest = group->supervisor->manifest,
                          .command = &command,
                          .lifeline = -1,
                          .tether = group->supervisor->home.tether,
                          .console = group->supervisor->console,
                          .on_line = on_line,
                          .on_end = on_end,
                          .context = group};
    weir_error_unref(weir_child_start(&group->symbolizer, group->supervisor->loop, &launch));
    weir_words_clear(&command.words);
    weir_words_clear(&pairs);
}
