/* Operators that note each item's place or time. */
#include "operators/arguments.h"

struct stamp {
    weir_stage stage;
    int64_t mark;
};

static weir_time now(const weir_stage *stage)
{
    return weir_now(weir_stage_loop(stage));
}

static void index_next(weir_stage *stage, weir_value item)
{
    weir_stage_emit_pair(stage, weir_int(((struct stamp *)stage)->mark++), item);
}

weir_flux *weir_flux_index(weir_flux *source)
{
    static const weir_operator index = {"index", sizeof(struct stamp), .next = index_next};
    return weir_flux_lift(source, &index);
}

static void timestamp_next(weir_stage *stage, weir_value item)
{
    weir_stage_emit_pair(stage, weir_int(now(stage)), item);
}

weir_flux *weir_flux_timestamp(weir_flux *source)
{
    static const weir_operator timestamp = {.name = "timestamp", .next = timestamp_next};
    return weir_flux_lift(source, &timestamp);
}

static void mark_start(weir_stage *stage)
{
    ((struct stamp *)stage)->mark = now(stage);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void elapsed_next(weir_stage *stage, weir_value item)
{
    struct stamp *self = (struct stamp *)stage;
    weir_time before = self->mark;

    self->mark = now(stage);
    weir_stage_emit_pair(stage, weir_int(self->mark - before), item);
}

weir_flux *weir_flux_elapsed(weir_flux *source)
{
    static const weir_operator elapsed = {"elapsed", sizeof(struct stamp), .start = mark_start,
                                          .next = elapsed_next};
    return weir_flux_lift(source, &elapsed);
}

/* The mark is the time from which an item may pass. */
static void throttle_next(weir_stage *stage, weir_value item)
{
    struct stamp *self = (struct stamp *)stage;
    weir_time time = now(stage);

    if (time < self->mark) {
        weir_stage_replenish(stage);
        return;
    }
    self->mark = weir_time_after(time, weir_arguments_of(stage)->time);
    weir_stage_emit(stage, item);
}

weir_flux *weir_flux_sample_first(weir_flux *source, weir_time period)
{
    static const weir_operator throttle = {"sample_first", sizeof(struct stamp),
                                           .next = throttle_next};
    return weir_flux_make(source, &throttle, (weir_arguments){.time = period});
}
