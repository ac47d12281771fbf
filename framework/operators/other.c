/* Operators that follow their source, with an eye on another stream. That is subscribed to first,
 * in a member. */
#include "operators/arguments.h"

struct watcher {
    weir_stage stage;
    weir_value latest; /* kept */
    bool signalled;
};

static void watch(weir_stage *stage, const weir_operator *kind, int64_t demand)
{
    weir_stage_subscribe(weir_member_new(stage, kind), weir_arguments_of(stage)->other, demand);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

/* ---- take_until_other and skip_until_other ---- */

static void trigger_complete(weir_stage *member)
{
    weir_stage *stage = weir_stage_down(member);
    bool is_take = weir_arguments_of(stage)->option;

    weir_stage_cancel(member);
    ((struct watcher *)stage)->signalled = true;
    if (is_take)
        weir_stage_complete(stage);
}

static void trigger_next(weir_stage *member, weir_value item)
{
    trigger_complete(member);
}

static const weir_operator trigger_operator = {
    .name = "trigger",
    .size = sizeof(weir_scope),
    .next = trigger_next,
    .complete = trigger_complete,
    .error = weir_member_fail_owner,
};

static void until_start(weir_stage *stage)
{
    watch(stage, &trigger_operator, 1);
}

static void until_next(weir_stage *stage, weir_value item)
{
    if (weir_arguments_of(stage)->option || ((struct watcher *)stage)->signalled)
        weir_stage_emit(stage, item);
    else
        weir_stage_replenish(stage);
}

static const weir_operator until_operator = {
    .name = "until_other",
    .size = sizeof(struct watcher),
    .start = until_start,
    .next = until_next,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_take_until_other(weir_flux *source, weir_flux *other)
{
    return weir_flux_make(source, &until_operator,
                          (weir_arguments){.other = other, .option = true});
}

weir_flux *weir_flux_skip_until_other(weir_flux *source, weir_flux *other)
{
    return weir_flux_make(source, &until_operator, (weir_arguments){.other = other});
}

weir_flux *weir_flux_take_for(weir_flux *source, weir_time duration)
{
    return weir_flux_take_until_other(source, weir_mono_as_flux(weir_mono_delay(duration)));
}

weir_flux *weir_flux_skip_for(weir_flux *source, weir_time duration)
{
    return weir_flux_skip_until_other(source, weir_mono_as_flux(weir_mono_delay(duration)));
}

/* ---- with_latest_from ---- */

static void other_next(weir_stage *member, weir_value item)
{
    struct watcher *self = (struct watcher *)weir_stage_down(member);
    weir_replace(&self->latest, item);
    self->signalled = true;
}

static void other_complete(weir_stage *member)
{
    struct watcher *self = (struct watcher *)weir_stage_down(member);
    weir_stage_complete(self->signalled ? member : &self->stage);
}

static const weir_operator other_operator = {
    .name = "with_latest_from",
    .size = sizeof(weir_scope),
    .next = other_next,
    .complete = other_complete,
    .error = weir_member_fail_owner,
};

static void latest_start(weir_stage *stage)
{
    watch(stage, &other_operator, WEIR_UNBOUNDED);
}

static void latest_next(weir_stage *stage, weir_value item)
{
    struct watcher *self = (struct watcher *)stage;
    weir_value latest = weir_keep(self->latest);

    if (self->signalled)
        weir_stage_emit_pair(stage, item, latest);
    else
        weir_stage_replenish(stage);
    weir_drop(latest);
}

static void latest_destroy(weir_stage *stage)
{
    weir_drop(((struct watcher *)stage)->latest);
}

static const weir_operator latest_operator = {
    .name = "with_latest_from",
    .size = sizeof(struct watcher),
    .start = latest_start,
    .next = latest_next,
    .destroy = latest_destroy,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_with_latest_from(weir_flux *source, weir_flux *other)
{
    return weir_flux_make(source, &latest_operator, (weir_arguments){.other = other});
}
