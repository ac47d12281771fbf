/* Operators that fold their items into a total. */
#include "operators/arguments.h"

struct fold {
    weir_stage stage;
    weir_value total;  /* kept; none before the first item, unless there is a seed */
    weir_value former; /* kept, as the callback may read it after it has emitted the next */
    weir_sink into_total;
};

WEIR_OUT_OF_LINE static void set_kept_total(struct fold *self, weir_value total)
{
    weir_drop(self->former);
    self->former = self->total;
    self->total = weir_keep(total);
}

static void set_total(weir_stage *stage, weir_value total)
{
    struct fold *self = (struct fold *)stage;
    if (WEIR_LIKELY(weir_is_plain(total) && weir_is_plain(self->total)))
        self->total = total;
    else
        set_kept_total(self, total);
}

/* Returns false if the callback has failed or completed the stream. */
static inline bool fold_in(struct fold *self, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(&self->stage);

    self->into_total.state = WEIR_SINK_OPEN;
    if (WEIR_UNLIKELY(weir_is_none(self->total)))
        set_kept_total(self, item);
    else
        arguments->reduce(arguments->context, self->total, item, &self->into_total);
    return !weir_stage_raised(&self->stage) && self->into_total.state != WEIR_SINK_COMPLETE;
}

static void fold_prepare(weir_stage *stage)
{
    struct fold *self = (struct fold *)stage;
    self->total = weir_keep(weir_arguments_of(stage)->value);
    self->into_total = (weir_sink){set_total, stage};
}

static void fold_destroy(weir_stage *stage)
{
    weir_drop(((struct fold *)stage)->total);
    weir_drop(((struct fold *)stage)->former);
}

/* ---- reduce ---- */

static void reduce_start(weir_stage *stage)
{
    fold_prepare(stage);
    weir_start_lazily(stage);
}

WEIR_OUT_OF_LINE static void reduce_complete(weir_stage *stage)
{
    struct fold *self = (struct fold *)stage;
    if (weir_is_none(self->total))
        weir_stage_complete(stage);
    else
        weir_stage_resolve(stage, self->total);
}

static void reduce_next(weir_stage *stage, weir_value item)
{
    if (WEIR_UNLIKELY(!fold_in((struct fold *)stage, item)))
        reduce_complete(stage);
}

static const weir_operator reduce_operator = {
    .name = "reduce",
    .size = sizeof(struct fold),
    .start = reduce_start,
    .next = reduce_next,
    .complete = reduce_complete,
    .request = weir_request_everything,
    .destroy = fold_destroy,
    .release = weir_arguments_release,
};

weir_mono *weir_flux_reduce(weir_flux *source, weir_value seed, weir_reduce_fn reduce,
                            void *context)
{
    weir_arguments arguments = {.reduce = reduce, .context = context, .value = seed};
    return weir_flux_as_mono(weir_flux_make(source, &reduce_operator, arguments));
}

/* ---- scan ---- */

static void scan_start(weir_stage *stage)
{
    fold_prepare(stage);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void scan_next(weir_stage *stage, weir_value item)
{
    struct fold *self = (struct fold *)stage;
    bool goes_on = fold_in(self, item);

    weir_stage_emit(stage, self->total);
    if (!goes_on)
        weir_stage_complete(stage);
}

static const weir_operator scan_operator = {
    .name = "scan",
    .size = sizeof(struct fold),
    .start = scan_start,
    .next = scan_next,
    .destroy = fold_destroy,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_scan(weir_flux *source, weir_value seed, weir_reduce_fn reduce, void *context)
{
    weir_arguments arguments = {.reduce = reduce, .context = context, .value = seed};
    weir_flux *totals = weir_flux_make(source, &scan_operator, arguments);
    return weir_is_none(seed) ? totals : weir_flux_start_with(totals, &seed, 1);
}

/* ---- count ---- */

struct count {
    weir_stage stage;
    int64_t count;
};

static void count_next(weir_stage *stage, weir_value item)
{
    ((struct count *)stage)->count++;
}

static void count_complete(weir_stage *stage)
{
    weir_stage_resolve(stage, weir_int(((struct count *)stage)->count));
}

static const weir_operator count_operator = {
    .name = "count",
    .size = sizeof(struct count),
    .start = weir_start_lazily,
    .next = count_next,
    .complete = count_complete,
    .request = weir_request_everything,
};

weir_mono *weir_flux_count(weir_flux *source)
{
    return weir_flux_as_mono(weir_flux_lift(source, &count_operator));
}
