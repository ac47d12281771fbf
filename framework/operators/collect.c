#include "operators/gather.h"

struct collect {
    weir_stage stage;
    weir_queue items;
};

static void collect_next(weir_stage *stage, weir_value item)
{
    weir_gather(stage, &((struct collect *)stage)->items, item);
}

static void collect_complete(weir_stage *stage)
{
    weir_list list = weir_gathered(&((struct collect *)stage)->items);
    weir_stage_resolve(stage, weir_list_value(&list));
}

static void collect_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct collect *)stage)->items);
}

static const weir_operator collect_operator = {
    .name = "collect_list",
    .size = sizeof(struct collect),
    .start = weir_start_lazily,
    .next = collect_next,
    .complete = collect_complete,
    .request = weir_request_everything,
    .destroy = collect_destroy,
};

weir_mono *weir_flux_collect_list(weir_flux *source)
{
    return weir_flux_as_mono(weir_flux_lift(source, &collect_operator));
}
