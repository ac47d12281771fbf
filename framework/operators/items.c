#include "operators/items.h"
#include "operators/arguments.h"

struct cursor {
    weir_stage stage;
    int64_t index;
};

static inline bool items_step(weir_stage *stage)
{
    const weir_items *items = stage->recipe;
    struct cursor *self = (struct cursor *)stage;

    if (WEIR_UNLIKELY(self->index == items->count))
        weir_stage_complete(stage);
    else if (WEIR_LIKELY(stage->demand > 0))
        weir_stage_deliver(stage, weir_items_at(items, self->index++));
    else
        return false;
    return true;
}

static void items_pump(weir_stage *stage)
{
    weir_stage_drain(stage, items_step);
}

static void items_release(weir_flux *recipe)
{
    const weir_items *items = (weir_items *)recipe;
    for (int64_t i = 0; !items->is_range && i < items->count; i++)
        weir_drop(items->values[i]);
}

const weir_operator weir_items_operator = {
    .name = "items",
    .size = sizeof(struct cursor),
    .pump = items_pump,
    .release = items_release,
};

static inline weir_flux *copy_items(const weir_value *values, size_t count)
{
    weir_items *items =
        weir_recipe_new(&weir_items_operator, sizeof *items + count * sizeof *values, NULL);

    items->count = (int64_t)count;
    for (size_t i = 0; i < count; i++)
        items->values[i] = weir_keep(values[i]);
    return &items->flux;
}

weir_flux *weir_flux_from_array(const weir_value *items, size_t count)
{
    if (count > WEIR_MOST_GATHERED)
        return weir_flux_refuse(NULL, "from_array: the array is too long to copy");
    return copy_items(items, count);
}

weir_flux *weir_flux_just(weir_value item)
{
    return copy_items(&item, 1);
}

weir_flux *weir_flux_empty(void)
{
    return copy_items(NULL, 0);
}

weir_flux *weir_flux_range(int64_t start, int64_t count)
{
    int64_t last;
    if (count < 0 || (count > 0 && __builtin_add_overflow(start, count - 1, &last)))
        return weir_flux_refuse(NULL, "range: the count is negative or too large");

    weir_items *items = weir_recipe_new(&weir_items_operator, sizeof *items, NULL);
    items->count = count;
    items->start = start;
    items->is_range = true;
    return &items->flux;
}
