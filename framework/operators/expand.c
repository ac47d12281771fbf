#include "core/queue.h"
#include "operators/arguments.h"

struct expand {
    weir_stage stage;
    weir_queue unexpanded;
};

static bool expand_step(weir_stage *stage)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    struct expand *self = (struct expand *)stage;

    if (stage->up || (self->unexpanded.count > 0 && stage->demand == 0))
        return false;
    if (self->unexpanded.count == 0) {
        weir_stage_complete(stage);
        return true;
    }
    weir_scope *scope = weir_stage_open_scope(stage, NULL);
    weir_value item = weir_queue_pop(&self->unexpanded);
    weir_flux *inner = arguments->inner(arguments->context, weir_scope_keep(scope, item), scope);

    weir_drop(item);
    weir_stage_adopt(&scope->stage, inner, stage->demand);
    return true;
}

static void expand_pump(weir_stage *stage)
{
    weir_stage_drain(stage, expand_step);
}

static void expand_next(weir_stage *stage, weir_value item)
{
    struct expand *self = (struct expand *)stage;
    if (weir_stage_overflows(stage, self->unexpanded.count))
        return;
    weir_queue_push(&self->unexpanded, item);
    weir_stage_deliver(stage, item);
}

static void expand_request(weir_stage *stage, int64_t count)
{
    if (stage->up)
        weir_stage_request(stage, count);
    else
        expand_pump(stage);
}

static void expand_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct expand *)stage)->unexpanded);
}

static const weir_operator expand_operator = {
    .name = "expand",
    .size = sizeof(struct expand),
    .next = expand_next,
    .complete = expand_pump,
    .request = expand_request,
    .pump = expand_pump,
    .destroy = expand_destroy,
};

weir_flux *weir_flux_expand(weir_flux *source, weir_flux_fn inner, void *context)
{
    return weir_flux_make(source, &expand_operator,
                          (weir_arguments){.inner = inner, .context = context});
}
