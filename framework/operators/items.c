#include "flux/items.h"
#include "operators/arguments.h"
#include "operators/map.h"

enum {
    LONGEST_BURST = 64
};

struct cursor {
    weir_stage stage;
    int64_t index;
};

static inline int64_t least(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

/* Sends up to `count` items, and says how many. An inner stream that spends budget cuts it short.
 * The flags are constants, so that each of the four loops tests neither. */
static inline __attribute__((always_inline)) int64_t
send_items(weir_stage *stage, int64_t index, int64_t count, bool is_range, bool to_map)
{
    const weir_items *items = stage->recipe;
    const weir_loop *loop = weir_stage_loop(stage);
    weir_stage *down = weir_stage_down(stage);
    int64_t start = items->start + index, sent = 0;

    for (int32_t budget = loop->budget; sent < count && loop->budget == budget; sent++) {
        weir_value item = is_range ? weir_int(start + sent) : items->values[index + sent];
        if (to_map && WEIR_LIKELY(!stage->ended))
            weir_map_item(down, item);
        else
            weir_stage_emit(stage, item);
    }
    return sent;
}

static inline int64_t send_burst(weir_stage *stage, int64_t index, int64_t count)
{
    bool to_map = stage->out.next == weir_map_next;
    if (((const weir_items *)stage->recipe)->is_range)
        return to_map ? send_items(stage, index, count, true, true)
                      : send_items(stage, index, count, true, false);
    return to_map ? send_items(stage, index, count, false, true)
                  : send_items(stage, index, count, false, false);
}

static inline bool items_step(weir_stage *stage)
{
    const weir_items *items = stage->recipe;
    struct cursor *self = (struct cursor *)stage;
    int64_t count = least(least(items->count - self->index, stage->demand), LONGEST_BURST);

    if (count > 0) {
        int64_t sent = send_burst(stage, self->index, count);
        self->index += sent;
        weir_stage_loop(stage)->budget -= (int32_t)sent - 1; /* the drain counts one */
        if (stage->demand != WEIR_UNBOUNDED)
            stage->demand -= sent;
    }
    if (self->index < items->count)
        return count > 0;
    weir_stage_complete(stage);
    return true;
}

static void items_pump(weir_stage *stage)
{
    weir_stage_drain(stage, items_step);
}

WEIR_OUT_OF_LINE static void drop_values(const weir_items *items)
{
    for (int64_t i = 0; i < items->count; i++)
        weir_drop(items->values[i]);
}

static void items_release(weir_flux *recipe)
{
    if (((weir_items *)recipe)->has_objects)
        drop_values((weir_items *)recipe);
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
    for (size_t i = 0; i < count; i++) {
        items->values[i] = weir_keep(values[i]);
        items->has_objects |= !weir_is_plain(values[i]);
    }
    return &items->flux;
}

weir_flux *weir_flux_from_array(const weir_value *items, size_t count)
{
    if (count > WEIR_MOST_GATHERED)
        return weir_flux_refuse(NULL, "from_array: the array is too long to copy");
    return copy_items(items, count);
}

WEIR_OUT_OF_LINE static weir_flux *just_object(weir_value item)
{
    return copy_items(&item, 1);
}

weir_flux *weir_flux_just(weir_value item)
{
    return weir_is_plain(item) ? copy_items(&item, 1) : just_object(item);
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
