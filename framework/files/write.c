/* The loop gathers one batch while the pool writes the one before. */
#include "files/output.h"
#include "io/bytes.h"
#include "io/descriptor.h"
#include "threads/pool.h"

#include <errno.h>

struct write_recipe {
    weir_flux flux;
    weir_write_options options;
    char path[];
};

struct writer {
    weir_stage stage;
    weir_intake intake;
    bool source_ended;
    weir_error *source_error;
    weir_job job;
    bool in_pool;

    /* The job's, while it is in the pool. */
    weir_buffer batch;
    weir_bytes rest; /* of the batch */
    bool is_stalled; /* by a pipe, so the job is to be run again */
    enum {
        GO_ON,
        COMMIT,
        ABANDON
    } order;
    enum {
        UNOPENED,
        OPEN,
        CLOSED
    } state;
    weir_output_file file;
    int64_t written;
    weir_error *error;
};

static void write_batch(weir_job *job)
{
    struct writer *self = (struct writer *)job->stage;
    const struct write_recipe *recipe = self->stage.recipe;
    bool is_well = self->state == OPEN ||
                   weir_output_file_open(&self->file, recipe->path, recipe->options.append);

    if (is_well) {
        self->state = OPEN;
        is_well = weir_output_file_write(&self->file, &self->rest);
    }
    self->is_stalled = !is_well && errno == EAGAIN && !job->cancelled;
    if (self->is_stalled)
        return;
    if (is_well && self->order == COMMIT && !job->cancelled)
        is_well = weir_output_file_commit(&self->file, recipe->options.durable);
    if (!is_well)
        self->error = weir_error_of_errno(errno, "cannot write %s", recipe->path);
    if (!is_well || self->order != GO_ON) {
        weir_output_file_close(&self->file);
        self->state = CLOSED;
    }
    self->written += (int64_t)self->batch.size;
}

static void submit(struct writer *self)
{
    weir_buffer empty = self->batch;

    self->batch = self->intake.bytes;
    self->rest = (weir_bytes){self->batch.data, self->batch.size};
    self->intake.bytes = empty;
    self->intake.bytes.size = 0;
    if (self->stage.ended || self->source_ended)
        self->order = self->stage.ended || self->source_error ? ABANDON : COMMIT;
    self->in_pool = true;
    weir_pool_submit(weir_pool_system(), &self->job);
}

static void writer_pump(weir_stage *stage)
{
    struct writer *self = (struct writer *)stage;

    if (!self->in_pool && self->state == CLOSED)
        return;
    if (!self->in_pool && (self->intake.bytes.size > 0 || self->source_ended))
        submit(self);
    weir_intake_request(&self->intake, stage);
}

static void report(struct writer *self)
{
    const weir_error *error = self->source_error ? self->source_error : self->error;

    if (error)
        weir_stage_fail(&self->stage, weir_error_ref(error));
    else
        weir_stage_resolve(&self->stage, weir_int(self->written));
}

static void batch_done(weir_job *job)
{
    struct writer *self = (struct writer *)job->stage;

    self->in_pool = self->is_stalled;
    if (self->is_stalled)
        weir_pool_submit(weir_pool_system(), job);
    else if (self->state == CLOSED)
        report(self);
    else if (!self->stage.ended)
        writer_pump(&self->stage);
    else
        submit(self);
}

static void writer_next(weir_stage *stage, weir_value item)
{
    weir_intake_add(&((struct writer *)stage)->intake, item);
    if (!weir_stage_raised(stage))
        weir_stage_schedule(stage);
}

static void writer_complete(weir_stage *stage)
{
    ((struct writer *)stage)->source_ended = true;
    weir_stage_schedule(stage);
}

static void writer_error(weir_stage *stage, const weir_error *error)
{
    ((struct writer *)stage)->source_error = weir_error_ref(error);
    writer_complete(stage);
}

static void writer_start(weir_stage *stage)
{
    struct writer *self = (struct writer *)stage;
    const struct write_recipe *recipe = stage->recipe;

    self->job = (weir_job){stage, write_batch, batch_done};
    submit(self); /* opens the file, so that a bad path fails before a quiet source speaks */
    weir_stage_subscribe(stage, recipe->flux.source, weir_intake_credit(&self->intake));
}

static void writer_stop(weir_stage *stage)
{
    struct writer *self = (struct writer *)stage;

    self->job.cancelled = true;
    if (!self->in_pool && self->state == OPEN)
        submit(self);
}

static void writer_destroy(weir_stage *stage)
{
    struct writer *self = (struct writer *)stage;

    weir_buffer_free(&self->intake.bytes);
    weir_buffer_free(&self->batch);
    weir_error_unref(self->source_error);
    weir_error_unref(self->error);
}

static const weir_operator write_operator = {
    .name = "file_write",
    .size = sizeof(struct writer),
    .start = writer_start,
    .next = writer_next,
    .complete = writer_complete,
    .error = writer_error,
    .pump = writer_pump,
    .stop = writer_stop,
    .destroy = writer_destroy,
};

weir_mono *weir_file_write(weir_flux *source, const char *path, const weir_write_options *options)
{
    size_t size = strlen(path) + 1;
    struct write_recipe *recipe = weir_recipe_new(&write_operator, sizeof *recipe + size, source);

    if (options)
        recipe->options = *options;
    memcpy(recipe->path, path, size);
    return weir_flux_as_mono(&recipe->flux);
}
