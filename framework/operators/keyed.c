/* Operators that remember keys. */
#include "operators/arguments.h"
#include "operators/dict.h"

/* Returns false, with nothing to drop, if the stage has ended. */
static bool apply(weir_stage *stage, weir_map_fn map, weir_value item, weir_value *result)
{
    *result = weir_value_apply(map, weir_arguments_of(stage)->context, item);
    if (!weir_stage_raised(stage) && !stage->ended)
        return true;
    weir_drop(*result);
    return false;
}

static bool key_of(weir_stage *stage, weir_value item, weir_value *key)
{
    return apply(stage, weir_arguments_of(stage)->map, item, key);
}

struct keyed {
    weir_stage stage;
    weir_dict keys;
};

static void remember(weir_stage *stage, weir_value key, weir_value value)
{
    weir_dict *keys = &((struct keyed *)stage)->keys;
    if (!weir_stage_overflows(stage, keys->count))
        weir_dict_add(keys, key, value);
}

static void keyed_destroy(weir_stage *stage)
{
    weir_dict_clear(&((struct keyed *)stage)->keys);
}

/* ---- distinct ---- */

static void distinct_next(weir_stage *stage, weir_value item)
{
    weir_value key;
    if (!key_of(stage, item, &key))
        return;
    if (weir_dict_find(&((struct keyed *)stage)->keys, key)) {
        weir_stage_replenish(stage);
    } else {
        remember(stage, key, weir_none());
        weir_stage_emit(stage, item);
    }
    weir_drop(key);
}

static const weir_operator distinct_operator = {
    .name = "distinct",
    .size = sizeof(struct keyed),
    .next = distinct_next,
    .destroy = keyed_destroy,
};

weir_flux *weir_flux_distinct(weir_flux *source, weir_map_fn key, void *context)
{
    return weir_flux_make(source, &distinct_operator,
                          (weir_arguments){.map = key, .context = context});
}

/* ---- collect_map ---- */

static void collect_next(weir_stage *stage, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    weir_value key, value;

    if (!key_of(stage, item, &key))
        return;
    if (apply(stage, arguments->second_map, item, &value)) {
        weir_entry *entry = weir_dict_find(&((struct keyed *)stage)->keys, key);
        if (entry)
            weir_replace(&entry->value, value);
        else
            remember(stage, key, value);
        weir_drop(value);
    }
    weir_drop(key);
}

static void collect_complete(weir_stage *stage)
{
    weir_value dict = weir_dict_seal(&((struct keyed *)stage)->keys);
    weir_stage_resolve(stage, dict);
    weir_drop(dict);
}

static const weir_operator collect_operator = {
    .name = "collect_map",
    .size = sizeof(struct keyed),
    .start = weir_start_lazily,
    .next = collect_next,
    .complete = collect_complete,
    .request = weir_request_everything,
    .destroy = keyed_destroy,
};

weir_mono *weir_flux_collect_map(weir_flux *source, weir_map_fn key, weir_map_fn value,
                                 void *context)
{
    weir_arguments arguments = {.map = key, .second_map = value, .context = context};
    return weir_flux_as_mono(weir_flux_make(source, &collect_operator, arguments));
}

static void emit_true(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_bool(true));
}

weir_mono *weir_flux_collect_set(weir_flux *source)
{
    return weir_flux_collect_map(source, NULL, emit_true, NULL);
}

/* ---- distinct_until_changed ---- */

struct changes {
    weir_stage stage;
    weir_value previous; /* kept */
    bool has_previous;
};

static void changes_next(weir_stage *stage, weir_value item)
{
    struct changes *self = (struct changes *)stage;
    weir_value key;
    if (!key_of(stage, item, &key))
        return;

    bool is_repeat = self->has_previous && weir_value_equal(self->previous, key);
    weir_drop(self->previous);
    self->previous = key;
    self->has_previous = true;
    if (is_repeat)
        weir_stage_replenish(stage);
    else
        weir_stage_emit(stage, item);
}

static void changes_destroy(weir_stage *stage)
{
    weir_drop(((struct changes *)stage)->previous);
}

static const weir_operator changes_operator = {
    .name = "distinct_until_changed",
    .size = sizeof(struct changes),
    .next = changes_next,
    .destroy = changes_destroy,
};

weir_flux *weir_flux_distinct_until_changed(weir_flux *source, weir_map_fn key, void *context)
{
    return weir_flux_make(source, &changes_operator,
                          (weir_arguments){.map = key, .context = context});
}
