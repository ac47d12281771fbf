/* One inner stream at a time, which gets the subscriber's own demand. concat_map asks for an item
 * when it has room for one, and switch_map makes room for whatever comes. */
#include "operators/inner.h"

struct serial {
    weir_stage stage;
    weir_stage *current; /* the member whose inner stream is running, or NULL */
    bool asked;          /* an item is on its way, or being dealt with */
    bool source_done;
};

static bool switches(const weir_stage *stage)
{
    return weir_arguments_of(stage)->option;
}

static inline void carry_on(struct serial *self)
{
    weir_stage *stage = &self->stage;

    if (self->current || stage->draining)
        return;
    if (self->source_done) {
        weir_stage_complete(stage);
    } else if (!self->asked && stage->demand > 0) {
        self->asked = true;
        weir_stage_request(stage, 1);
    }
}

static void inner_next(weir_stage *member, weir_value item)
{
    weir_stage_deliver(weir_stage_down(member), item);
}

static void inner_complete(weir_stage *member)
{
    struct serial *self = (struct serial *)weir_stage_down(member);

    weir_stage_complete(member);
    self->current = NULL;
    carry_on(self);
}

static const weir_operator inner_operator = {
    .name = "concat_map",
    .size = sizeof(weir_inner),
    .next = inner_next,
    .complete = inner_complete,
    .error = weir_member_fail_owner,
    .destroy = weir_inner_destroy,
};

static void serial_start(weir_stage *stage)
{
    int64_t demand = switches(stage) ? WEIR_UNBOUNDED : stage->demand > 0;
    ((struct serial *)stage)->asked = demand > 0;
    weir_stage_subscribe(stage, weir_source_of(stage), demand);
}

static void serial_next(weir_stage *stage, weir_value item)
{
    struct serial *self = (struct serial *)stage;

    if (self->current) {
        weir_stage_cancel(self->current);
        self->current = NULL;
    }
    weir_flux *flux;
    weir_inner *inner = weir_inner_open(stage, &inner_operator, item, true, &flux);

    self->asked = switches(stage);
    if (!inner) {
        carry_on(self);
        return;
    }
    self->current = &inner->scope.stage;
    weir_stage_adopt(self->current, flux, stage->demand);
}

static void serial_complete(weir_stage *stage)
{
    struct serial *self = (struct serial *)stage;
    self->source_done = true;
    carry_on(self);
}

static void serial_request(weir_stage *stage, int64_t count)
{
    struct serial *self = (struct serial *)stage;
    if (self->current)
        weir_stage_request(self->current, count);
    else
        carry_on(self);
}

static const weir_operator serial_operator = {
    .name = "concat_map",
    .size = sizeof(struct serial),
    .start = serial_start,
    .next = serial_next,
    .complete = serial_complete,
    .request = serial_request,
};

/* A Mono has one item at most, so it can be given the subscriber's first request as it is. */
static const weir_operator mono_operator = {
    .name = "flat_map",
    .size = sizeof(struct serial),
    .next = serial_next,
    .complete = serial_complete,
    .request = serial_request,
};

/* A recipe with `room` bytes after it. */
static inline struct weir_plain_recipe *serial(weir_flux *source, weir_flux_fn inner, void *context,
                                               size_t room)
{
    struct weir_plain_recipe *recipe =
        weir_recipe_new(&serial_operator, sizeof *recipe + room, source);
    recipe->arguments.inner = inner;
    recipe->arguments.context = context;
    return recipe;
}

weir_flux *weir_flux_concat_map(weir_flux *source, weir_flux_fn inner, void *context)
{
    return &serial(source, inner, context, 0)->flux;
}

weir_flux *weir_flux_switch_map(weir_flux *source, weir_flux_fn inner, void *context)
{
    struct weir_plain_recipe *recipe = serial(source, inner, context, 0);
    recipe->arguments.option = true;
    return &recipe->flux;
}

weir_flux *weir_mono_flat_map_many(weir_mono *source, weir_flux_fn inner, void *context)
{
    weir_flux *recipe = weir_flux_switch_map(weir_mono_as_flux(source), inner, context);
    recipe->kind = &mono_operator;
    return recipe;
}

weir_flux *weir_flux_concat_map_holding(weir_flux *source, weir_flux_fn inner, const void *context,
                                        size_t size)
{
    struct weir_plain_recipe *recipe = serial(source, inner, NULL, size);
    recipe->arguments.context = memcpy(recipe + 1, context, size);
    return &recipe->flux;
}

static weir_flux *items_of_list(void *context, weir_value item, weir_scope *scope)
{
    weir_list list = weir_as_list(item);
    return weir_flux_from_array(list.items, list.count);
}

weir_flux *weir_flux_flat_map_iterable(weir_flux *source)
{
    return weir_flux_concat_map(source, items_of_list, NULL);
}
