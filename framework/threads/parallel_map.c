/* Each item in hand has a *piece*, which goes from the loop to the pool and back. A call on a pool
 * is the map of one item, which is refused if the pool is full. */
#include "flux/operator.h"
#include "threads/pool.h"

#include <utlist.h>

struct parallel_recipe {
    weir_flux flux;
    weir_pool *pool;
    weir_map_fn work;
    void *context;
    weir_parallelism options;
    bool is_call;
};

struct piece {
    weir_job job;
    weir_value item;   /* kept */
    weir_value result; /* kept */
    weir_sink out;
    bool has_result;
    weir_error *error;
    bool is_done;
    struct piece *prev, *next;
};

struct parallel {
    weir_stage stage;
    struct piece *pieces; /* in the order of delivery */
    struct piece *unsent; /* from here on they are waiting for room in the pool */
    uint32_t in_pool;
    bool source_ended;
    weir_error *source_error;
};

static void keep_result(weir_stage *target, weir_value result)
{
    struct piece *piece = (struct piece *)target;
    piece->result = weir_keep(result);
    piece->has_result = true;
}

static void run_piece(weir_job *job)
{
    struct piece *piece = (struct piece *)job;
    const struct parallel_recipe *recipe = job->stage->recipe;

    piece->out = (weir_sink){keep_result, (weir_stage *)piece, WEIR_SINK_OPEN};
    recipe->work(recipe->context, piece->item, &piece->out);
    piece->error = weir_take_raised();
}

static void free_piece(struct parallel *self, struct piece *piece)
{
    DL_DELETE(self->pieces, piece);
    weir_drop(piece->item);
    weir_drop(piece->result);
    weir_error_unref(piece->error);
    weir_block_give(piece, sizeof *piece);
}

static void send_pieces(struct parallel *self)
{
    const struct parallel_recipe *recipe = self->stage.recipe;

    for (; self->unsent; self->unsent = self->unsent->next, self->in_pool++) {
        if (self->in_pool == 0 && !recipe->is_call)
            weir_pool_submit(recipe->pool, &self->unsent->job);
        else if (!weir_pool_offer(recipe->pool, &self->unsent->job))
            break;
    }
    if (self->unsent && recipe->is_call)
        weir_stage_fail(&self->stage, weir_pool_refuse(recipe->pool));
}

static bool parallel_step(weir_stage *stage)
{
    struct parallel *self = (struct parallel *)stage;
    struct piece *piece = self->pieces;

    if (!piece && self->source_ended) {
        weir_stage_end_with(stage, self->source_error);
        return true;
    }
    if (!piece || !piece->is_done || (piece->has_result && stage->demand == 0))
        return false;
    if (piece->has_result)
        weir_stage_deliver(stage, piece->result);
    if (piece->error || piece->out.state == WEIR_SINK_COMPLETE)
        weir_stage_end_with(stage, piece->error);
    free_piece(self, piece);
    weir_stage_request(stage, 1);
    return true;
}

static void parallel_pump(weir_stage *stage)
{
    weir_stage_drain(stage, parallel_step);
}

/* Puts `piece` behind the others that are done, which are at the front. */
static void overtake(struct parallel *self, struct piece *piece)
{
    struct piece *first_busy = self->pieces;
    while (first_busy->is_done)
        first_busy = first_busy->next;
    if (first_busy != piece) {
        DL_DELETE(self->pieces, piece);
        DL_PREPEND_ELEM(self->pieces, first_busy, piece);
    }
}

static void piece_done(weir_job *job)
{
    struct piece *piece = (struct piece *)job;
    struct parallel *self = (struct parallel *)job->stage;
    const struct parallel_recipe *recipe = self->stage.recipe;

    if (self->stage.ended)
        return;
    if (recipe->options.unordered)
        overtake(self, piece);
    piece->is_done = true;
    self->in_pool--;
    send_pieces(self);
    parallel_pump(&self->stage);
}

static void parallel_next(weir_stage *stage, weir_value item)
{
    struct parallel *self = (struct parallel *)stage;
    struct piece *piece = weir_block_take(sizeof *piece);

    *piece = (struct piece){.job = {stage, run_piece, piece_done}, .item = weir_keep(item)};
    DL_APPEND(self->pieces, piece);
    if (!self->unsent)
        self->unsent = piece;
    send_pieces(self);
}

static void parallel_complete(weir_stage *stage)
{
    ((struct parallel *)stage)->source_ended = true;
    parallel_pump(stage);
}

static void parallel_error(weir_stage *stage, const weir_error *error)
{
    ((struct parallel *)stage)->source_error = weir_error_ref(error);
    parallel_complete(stage);
}

static void parallel_start(weir_stage *stage)
{
    const struct parallel_recipe *recipe = stage->recipe;
    weir_stage_subscribe(stage, recipe->flux.source, recipe->options.concurrency);
}

static void parallel_stop(weir_stage *stage)
{
    struct parallel *self = (struct parallel *)stage;
    const struct parallel_recipe *recipe = stage->recipe;

    for (struct piece *piece = self->pieces; piece != self->unsent; piece = piece->next)
        weir_pool_withdraw(recipe->pool, &piece->job);
}

static void parallel_destroy(weir_stage *stage)
{
    struct parallel *self = (struct parallel *)stage;

    while (self->pieces)
        free_piece(self, self->pieces);
    weir_error_unref(self->source_error);
}

static void parallel_release(weir_flux *recipe)
{
    weir_pool_unref(((struct parallel_recipe *)recipe)->pool);
}

static const weir_operator parallel_operator = {
    .name = "parallel_map",
    .size = sizeof(struct parallel),
    .start = parallel_start,
    .next = parallel_next,
    .complete = parallel_complete,
    .error = parallel_error,
    .pump = parallel_pump,
    .stop = parallel_stop,
    .destroy = parallel_destroy,
    .release = parallel_release,
};

weir_flux *weir_flux_parallel_map(weir_flux *source, weir_pool *pool, weir_map_fn work,
                                  void *context, const weir_parallelism *options)
{
    struct parallel_recipe *recipe = weir_recipe_new(&parallel_operator, sizeof *recipe, source);

    recipe->pool = weir_pool_ref(pool);
    recipe->work = work;
    recipe->context = context;
    if (options)
        recipe->options = *options;
    if (recipe->options.concurrency == 0)
        recipe->options.concurrency = weir_pool_size(pool);
    return &recipe->flux;
}

weir_mono *weir_mono_map_on(weir_mono *source, weir_pool *pool, weir_map_fn work, void *context)
{
    weir_flux *flux = weir_flux_parallel_map(weir_mono_as_flux(source), pool, work, context, NULL);
    ((struct parallel_recipe *)flux)->is_call = true;
    return weir_flux_as_mono(flux);
}

weir_mono *weir_pool_call(weir_pool *pool, weir_map_fn work, void *context, weir_value argument)
{
    return weir_mono_map_on(weir_mono_just(argument), pool, work, context);
}
