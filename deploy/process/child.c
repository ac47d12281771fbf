#include "process/child.h"

#include "manifest/check.h"
#include "process/keeper.h"
#include "process/readable.h"
#include "process/spawn.h"

#include <weir/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OURS,
    THEIRS
};

struct channels {
    int orders;
    int leash[2];
    int output[2];
};

/* ---- Ending ---- */

weir_time weir_time_to_stop(const weir_manifest_service *service)
{
    return service->settings.grace + (weir_manifest_is_native(service) ? WEIR_SECONDS(2) : 0);
}

char *weir_describe_wait_status(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return weir_format("exited with status %d", WEXITSTATUS(wait_status));

    int signal = WTERMSIG(wait_status);
    if (!sigabbrev_np(signal))
        return weir_format("was killed by signal %d", signal);
    if (signal == SIGKILL)
        return weir_strdup("was killed by SIGKILL");
    return weir_format("was killed by SIG%s (%s)", sigabbrev_np(signal), sigdescr_np(signal));
}

void weir_child_signal(const weir_child *child, int signal)
{
    if (!child->keeper)
        return;
    send(child->leash, &(unsigned char){(unsigned char)signal}, 1, MSG_NOSIGNAL);
    kill(child->keeper, SIGCONT);
}

static void end(weir_child *self)
{
    if (!self->has_status) { /* the keeper was killed, and took only the program with it */
        self->wait_status = W_EXITCODE(0, SIGKILL);
        if (self->pid)
            kill(-self->pid, SIGKILL);
    }
    waitpid(self->keeper, NULL, 0);
    self->keeper = 0;
    weir_readable_close(self->readable);
    weir_output_close(self->output);
    self->on_end(self->context, self->wait_status);
}

static void take_report(weir_child *self, weir_keeper_report report)
{
    self->is_suspended = report.event == WEIR_KEEPER_SUSPENDED;
    if (report.event == WEIR_KEEPER_STARTED)
        self->pid = report.value;
    if (report.event == WEIR_KEEPER_ENDED) {
        self->has_status = true;
        self->wait_status = report.value;
    }
}

static void read_leash(void *context)
{
    weir_child *self = context;
    weir_keeper_report report;

    ssize_t size = read(self->leash, &report, sizeof report);
    if (size == sizeof report)
        take_report(self, report);
    else if (size == 0)
        end(self);
}

/* ---- Starting ---- */

static void append_words(weir_buffer *text, const weir_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        weir_buffer_append(text, words->items[i], strlen(words->items[i]) + 1);
}

static void put_all(weir_words *environment, const weir_words *entries)
{
    for (size_t i = 0; entries && i < entries->count; i++)
        weir_words_put(environment, entries->items[i]);
}

static weir_buffer compose_orders(const weir_launch *launch, const char *path)
{
    const weir_manifest_service *service = launch->service;
    const weir_manifest_settings *settings =
        service ? &service->settings : &launch->manifest->defaults;
    const char *directory = service ? service->directory : launch->manifest->directory;
    weir_time grace = service ? weir_time_to_stop(service) : settings->grace;

    weir_words environment = {0};
    for (char **entry = environ; *entry; entry++)
        weir_words_add(&environment, "%s", *entry);
    put_all(&environment, launch->variables);
    put_all(&environment, &settings->environment);

    weir_buffer text = {0};
    weir_buffer_printf(&text, "%" PRId64 "%c%s%c%s%c%zu%c", grace / WEIR_MS(1), 0, directory, 0,
                       path, 0, launch->command->words.count, 0);
    append_words(&text, &launch->command->words);
    append_words(&text, &environment);
    weir_words_clear(&environment);
    return text;
}

/* These give 0 or an errno. */
static int open_channels(struct channels *channels, const weir_launch *launch, const char *path)
{
    channels->orders = memfd_create("orders", MFD_CLOEXEC);
    if (channels->orders < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channels->leash) != 0 ||
        (launch->on_line && pipe2(channels->output, O_CLOEXEC) != 0))
        return errno;

    weir_buffer text = compose_orders(launch, path);
    bool is_written = write(channels->orders, text.data, text.size) == (ssize_t)text.size;
    weir_buffer_free(&text);
    return is_written ? 0 : ENOMEM;
}

static void close_all(const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
}

static int spawn_keeper(const struct channels *channels, const weir_launch *launch, pid_t *keeper)
{
    const int sources[WEIR_KEEPER_DESCRIPTORS] = {
        [STDIN_FILENO] = launch->on_line ? -1 : STDIN_FILENO,
        [STDOUT_FILENO] = launch->on_line ? channels->output[THEIRS] : STDOUT_FILENO,
        [STDERR_FILENO] = launch->on_line ? channels->output[THEIRS] : STDERR_FILENO,
        [WEIR_KEEPER_LIFELINE] = launch->lifeline,
        [WEIR_KEEPER_ORDERS] = channels->orders,
        [WEIR_KEEPER_LEASH] = channels->leash[THEIRS],
        [WEIR_KEEPER_OUTPUT] = channels->output[OURS],
        [WEIR_KEEPER_TETHER] = launch->tether,
    };
    char name[] = WEIR_KEEPER_NAME;
    return weir_spawn_self((char *[]){name, NULL}, sources, WEIR_KEEPER_DESCRIPTORS, keeper);
}

weir_error *weir_child_start(weir_child *child, weir_loop *loop, const weir_launch *launch)
{
    char *path = NULL;
    weir_error *missing =
        weir_manifest_find_program(launch->manifest, launch->service, launch->command, &path);
    if (missing)
        return missing;

    struct channels channels = {-1, {-1, -1}, {-1, -1}};
    pid_t keeper = 0;
    int error = open_channels(&channels, launch, path);
    if (!error)
        error = spawn_keeper(&channels, launch, &keeper);
    weir_free(path);
    close_all((int[]){channels.orders, channels.leash[THEIRS], channels.output[THEIRS]}, 3);
    if (error) {
        close_all((int[]){channels.leash[OURS], channels.output[OURS]}, 2);
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "no new process: %s", strerror(error));
    }

    *child = (weir_child){
        .keeper = keeper,
        .leash = channels.leash[OURS],
        .readable = weir_readable_open(loop, channels.leash[OURS], read_leash, child),
        .on_end = launch->on_end,
        .context = launch->context,
    };
    if (launch->on_line)
        child->output = weir_output_open(loop, channels.output[OURS], launch->console,
                                         launch->on_line, launch->context);
    return NULL;
}
