/* Operators that pick one item out of a stream, or none. */
#include "operators/arguments.h"

#include <inttypes.h>

struct pick {
    weir_stage stage;
    weir_value item; /* kept */
    bool found;
};

static void last_next(weir_stage *stage, weir_value item)
{
    struct pick *self = (struct pick *)stage;
    weir_replace(&self->item, item);
    self->found = true;
}

static void single_next(weir_stage *stage, weir_value item)
{
    if (((struct pick *)stage)->found)
        weir_stage_fail(
            stage, weir_error_new(WEIR_OUT_OF_RANGE, "single: the source has more than one item"));
    else
        last_next(stage, item);
}

static void pick_complete(weir_stage *stage)
{
    struct pick *self = (struct pick *)stage;
    if (self->found)
        weir_stage_resolve(stage, self->item);
    else
        weir_stage_complete(stage);
}

static void pick_destroy(weir_stage *stage)
{
    weir_drop(((struct pick *)stage)->item);
}

static const weir_operator last_operator = {
    .name = "last",
    .size = sizeof(struct pick),
    .start = weir_start_lazily,
    .next = last_next,
    .complete = pick_complete,
    .request = weir_request_everything,
    .destroy = pick_destroy,
};

static const weir_operator single_operator = {
    .name = "single",
    .size = sizeof(struct pick),
    .start = weir_start_lazily,
    .next = single_next,
    .complete = pick_complete,
    .request = weir_request_everything,
    .destroy = pick_destroy,
};

static weir_mono *or_else(weir_flux *picked, weir_flux *fallback)
{
    return weir_flux_as_mono(weir_flux_switch_if_empty(picked, fallback));
}

weir_mono *weir_flux_last(weir_flux *source)
{
    return or_else(weir_flux_lift(source, &last_operator),
                   weir_flux_error(WEIR_NOT_FOUND, "last: the source is empty"));
}

weir_mono *weir_flux_last_or(weir_flux *source, weir_value fallback)
{
    return or_else(weir_flux_lift(source, &last_operator), weir_flux_just(fallback));
}

static weir_flux *only(weir_flux *source)
{
    return weir_flux_lift(weir_flux_take(source, 2), &single_operator);
}

weir_mono *weir_flux_single(weir_flux *source)
{
    return or_else(only(source), weir_flux_error(WEIR_NOT_FOUND, "single: the source is empty"));
}

weir_mono *weir_flux_single_or(weir_flux *source, weir_value fallback)
{
    return or_else(only(source), weir_flux_just(fallback));
}

weir_mono *weir_flux_single_or_empty(weir_flux *source)
{
    return weir_flux_as_mono(only(source));
}

static weir_flux *at(weir_flux *source, int64_t index)
{
    if (index < 0)
        return weir_flux_refuse(source, "element_at: the index is negative");
    return weir_flux_take(weir_flux_skip(source, index), 1);
}

weir_mono *weir_flux_element_at(weir_flux *source, int64_t index)
{
    return or_else(
        at(source, index),
        weir_flux_error(WEIR_OUT_OF_RANGE, "element_at: the source has no item %" PRId64, index));
}

weir_mono *weir_flux_element_at_or(weir_flux *source, int64_t index, weir_value fallback)
{
    return or_else(at(source, index), weir_flux_just(fallback));
}

static void drop_item(weir_stage *stage, weir_value item)
{
}

static const weir_operator then_operator = {
    .name = "then",
    .start = weir_start_eagerly,
    .next = drop_item,
    .request = weir_ignore_request,
};

weir_mono *weir_flux_then(weir_flux *source)
{
    return weir_flux_as_mono(weir_flux_lift(source, &then_operator));
}
