#include "process/build.h"

#include "process/child.h"
#include "process/signals.h"

#include <weir/loop.h>
#include <weir/memory.h>

#include <signal.h>

struct build {
    weir_loop *loop;
    const weir_manifest *manifest;
    weir_child child;
    int wait_status;
    bool is_cancelled;
};

static void on_end(void *context, int wait_status)
{
    struct build *self = context;
    self->wait_status = wait_status;
}

static void on_stop(void *context, int signal)
{
    struct build *self = context;

    weir_child_signal(&self->child, self->is_cancelled ? SIGKILL : SIGTERM);
    self->is_cancelled = true;
}

static bool has_ended(void *context)
{
    const struct build *self = context;
    return !self->child.keeper;
}

static weir_error *run(struct build *self, const weir_manifest_service *service,
                       const weir_manifest_command *command)
{
    if (!command->words.count)
        return NULL;
    weir_error *error = weir_child_start(&self->child, self->loop,
                                         &(weir_launch){.manifest = self->manifest,
                                                        .service = service,
                                                        .command = command,
                                                        .lifeline = -1,
                                                        .tether = -1,
                                                        .on_end = on_end,
                                                        .context = self});
    if (error)
        return error;

    weir_loop_run_until(self->loop, has_ended, self, WEIR_FOREVER);
    if (self->is_cancelled)
        return weir_error_new(WEIR_CANCELLED, "the build was interrupted");
    if (self->wait_status == 0)
        return NULL;
    char *ending = weir_describe_wait_status(self->wait_status);
    error = weir_error_new(WEIR_FAILED_PRECONDITION, "%s:%d: the build %s", self->manifest->path,
                           command->line, ending);
    weir_free(ending);
    return error;
}

weir_error *weir_build(weir_loop *loop, const weir_manifest *manifest,
                       const weir_manifest_service *only)
{
    struct build self = {.loop = loop, .manifest = manifest};
    weir_signals *signals = weir_signals_open(loop, on_stop, &self);

    weir_error *error = run(&self, NULL, &manifest->build);
    for (size_t i = 0; i < manifest->service_count && !error; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        if (!only || only == service)
            error = run(&self, service, &service->build);
    }
    weir_signals_close(signals);
    return error;
}
