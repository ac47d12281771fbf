/* Operators that hold items until the source completes, and then send them on demand. */
#include "operators/gather.h"
#include "operators/outbox.h"

struct hoard {
    weir_outbox outbox;
    weir_queue held;
};

static void hoard_send(weir_stage *stage)
{
    struct hoard *self = (struct hoard *)stage;
    self->outbox.queue = self->held;
    self->held = (weir_queue){0};
    weir_outbox_close(stage);
}

static void hoard_request(weir_stage *stage, int64_t count)
{
    weir_request_everything(stage, count);
    weir_outbox_pump(stage);
}

static void hoard_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct hoard *)stage)->held);
    weir_outbox_destroy(stage);
}

/* ---- sort ---- */

static bool in_order(weir_stage *stage, weir_value left, weir_value right)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    if (weir_raised || stage->ended)
        return true;
    return (arguments->compare ? arguments->compare(arguments->context, left, right)
                               : weir_value_compare(left, right)) <= 0;
}

/* Unlike qsort(), this is stable, and safe whatever the comparator says. */
static void merge_sort(weir_stage *stage, weir_value *items, size_t count, weir_value *spare)
{
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half;

    merge_sort(stage, items, half, spare);
    merge_sort(stage, items + half, count - half, spare);
    memcpy(spare, items, half * sizeof *items);
    for (weir_value *to = items; left < half; to++) {
        bool from_left = right == count || in_order(stage, spare[left], items[right]);
        *to = from_left ? spare[left++] : items[right++];
    }
}

static void sort_next(weir_stage *stage, weir_value item)
{
    weir_gather(stage, &((struct hoard *)stage)->held, item);
}

static void sort_complete(weir_stage *stage)
{
    weir_queue *held = &((struct hoard *)stage)->held;
    weir_value *spare = weir_alloc((held->count / 2 + 1) * sizeof *spare);

    merge_sort(stage, held->items, held->count, spare);
    weir_free(spare);
    if (!weir_stage_raised(stage))
        hoard_send(stage);
}

static const weir_operator sort_operator = {
    .name = "sort",
    .size = sizeof(struct hoard),
    .start = weir_start_lazily,
    .next = sort_next,
    .complete = sort_complete,
    .request = hoard_request,
    .pump = weir_outbox_pump,
    .destroy = hoard_destroy,
};

weir_flux *weir_flux_sort(weir_flux *source, weir_compare_fn compare, void *context)
{
    return weir_flux_make(source, &sort_operator,
                          (weir_arguments){.compare = compare, .context = context});
}

weir_mono *weir_flux_collect_sorted_list(weir_flux *source, weir_compare_fn compare, void *context)
{
    return weir_flux_collect_list(weir_flux_sort(source, compare, context));
}

/* ---- take_last ---- */

static void take_last_next(weir_stage *stage, weir_value item)
{
    weir_queue *held = &((struct hoard *)stage)->held;

    weir_queue_push(held, item);
    if ((int64_t)held->count > weir_arguments_of(stage)->count)
        weir_drop(weir_queue_pop(held));
    else
        weir_stage_overflows(stage, held->count - 1);
}

static const weir_operator take_last_operator = {
    .name = "take_last",
    .size = sizeof(struct hoard),
    .start = weir_start_eagerly,
    .next = take_last_next,
    .complete = hoard_send,
    .pump = weir_outbox_pump,
    .destroy = hoard_destroy,
};

weir_flux *weir_flux_take_last(weir_flux *source, int64_t count)
{
    if (count < 0)
        return weir_flux_refuse(source, "take_last: the count is negative");
    return weir_flux_make(source, &take_last_operator, (weir_arguments){.count = count});
}
