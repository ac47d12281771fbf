#include "support/process.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

static weir_buffer allocations, processes; /* of pointers */
static char folder[] = "/tmp/weir-test-XXXXXX";
static bool has_folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

__attribute__((destructor)) static void clean_up(void)
{
    process **children = (process **)(void *)processes.data;
    for (size_t i = 0; i < processes.size / sizeof *children; i++)
        if (!children[i]->ended && kill(children[i]->pid, SIGKILL) == 0)
            waitpid(children[i]->pid, NULL, 0);
    if (has_folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* The memory stays reachable, so it is no leak. */
static void *for_the_case(void *memory)
{
    weir_buffer_append(&allocations, &memory, sizeof memory);
    return memory;
}

WEIR_PRINTF(1, 0) static char *vtext(const char *format, va_list arguments)
{
    weir_buffer out = {0};
    weir_buffer_vprintf(&out, format, arguments);
    return for_the_case(weir_buffer_text(&out));
}

#define FORMATTED(result, format)              \
    va_list arguments;                         \
    va_start(arguments, format);               \
    char *(result) = vtext(format, arguments); \
    va_end(arguments)

char *text(const char *format, ...)
{
    FORMATTED(result, format);
    return result;
}

/* ---- Files ---- */

char *scratch(const char *name)
{
    if (!has_folder)
        ck_assert_ptr_nonnull(mkdtemp(folder));
    has_folder = true;
    return text("%s/%s", folder, name);
}

char *scratch_url(const char *name)
{
    return text("ipc://%s", scratch(name));
}

char *read_file(const char *path)
{
    weir_buffer contents = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t got;
         file >= 0 && (got = read(file, weir_buffer_reserve(&contents, 512), 512)) > 0;)
        contents.size += (size_t)got;
    if (file >= 0)
        close(file);
    return for_the_case(weir_buffer_text(&contents));
}

void write_file(const char *path, const char *contents)
{
    FILE *file = fopen(path, "we");
    ck_assert_msg(file && fputs(contents, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

/* ---- Waiting ---- */

static bool never(void *context)
{
    return false;
}

void run_loop_for(weir_time duration)
{
    weir_loop_run_until(loop, never, NULL, duration);
}

void keep_waiting(weir_time *began, const char *what)
{
    weir_time now = (weir_time)uv_hrtime();
    if (!*began)
        *began = now;
    if (now - *began > WEIR_SECONDS(60))
        ck_abort_msg("gave up waiting for %.2000s", what);
    run_loop_for(WEIR_MS(1));
}

/* ---- Processes ---- */

static process *start_shell(const char *script)
{
    process *child = for_the_case(weir_alloc(sizeof *child));
    child->log = scratch(text("%zu.log", processes.size / sizeof child));
    int log = open(child->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    child->pid = fork();
    if (child->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* for a case that crashes */
        signal(SIGPIPE, SIG_DFL);
        if (dup2(nothing, 0) == 0 && dup2(log, 1) == 1 && dup2(log, 2) == 2 && chdir(folder) == 0)
            execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    ck_assert_int_gt(child->pid, 0);
    close(log);
    close(nothing);
    weir_buffer_append(&processes, &child, sizeof child);
    return child;
}

process *start(const char *format, ...)
{
    FORMATTED(command, format);
    return start_shell(text("exec env %s", command));
}

char *output_of(const process *child)
{
    return read_file(child->log);
}

bool has_ended(process *child)
{
    int status;
    if (!child->ended && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->ended = true;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return child->ended;
}

void await_output(process *child, const char *part)
{
    for (weir_time began = 0;;) {
        bool ended = has_ended(child);
        const char *output = output_of(child);
        if (strstr(output, part))
            return;
        ck_assert_msg(!ended, "it ended with %d, without '%s':\n%.2000s", child->status, part,
                      output);
        keep_waiting(&began, text("'%s' in:\n%.1500s", part, output));
    }
}

char *await_url(process *server, const char *scheme)
{
    const char *start = text("%s://127.0.0.1:", scheme);
    await_output(server, start);
    return text("%s%ld", start, strtol(strstr(output_of(server), start) + strlen(start), NULL, 10));
}

int await_exit(process *child)
{
    wait_until(has_ended(child));
    return child->status;
}

int stop(process *child, int signal)
{
    if (!has_ended(child))
        kill(child->pid, signal);
    return await_exit(child);
}

char *run(int status, const char *format, ...)
{
    FORMATTED(script, format);
    process *child = start_shell(script);
    await_exit(child);

    char *output = output_of(child);
    size_t length = strlen(output);
    ck_assert_msg(child->status == status, "%.500s\nended with %d, not %d:\n%s", script,
                  child->status, status, output + (length > 2500 ? length - 2500 : 0));
    return output;
}

size_t resident_bytes(pid_t pid)
{
    const char *resident = strchr(read_file(text("/proc/%d/statm", pid)), ' ');
    ck_assert_ptr_nonnull(resident);
    return strtoul(resident, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}
