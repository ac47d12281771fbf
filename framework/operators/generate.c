/* Sources that call the user for each item. */
#include "operators/arguments.h"

struct generate_recipe {
    weir_flux flux;
    weir_generate_fn generate;
    void *shared;
    size_t size;
    char state[];
};

struct generate {
    weir_stage stage;
    void *state;
};

static inline bool generate_step(weir_stage *stage)
{
    const struct generate_recipe *recipe = stage->recipe;
    if (stage->demand == 0)
        return false;
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand--;

    recipe->generate(((struct generate *)stage)->state, weir_stage_open_sink(stage));
    if (weir_stage_close_sink(stage))
        weir_stage_fail(stage, weir_error_new(WEIR_INTERNAL, "generate: the callback did not emit, "
                                                             "complete or fail"));
    return true;
}

static void generate_pump(weir_stage *stage)
{
    weir_stage_drain(stage, generate_step);
}

static void generate_start(weir_stage *stage)
{
    const struct generate_recipe *recipe = stage->recipe;
    struct generate *self = (struct generate *)stage;

    self->state = recipe->size ? memcpy(weir_block_take(recipe->size), recipe->state, recipe->size)
                               : recipe->shared;
    generate_pump(stage);
}

static void generate_destroy(weir_stage *stage)
{
    const struct generate_recipe *recipe = stage->recipe;
    if (recipe->size)
        weir_block_give(((struct generate *)stage)->state, recipe->size);
}

static const weir_operator generate_operator = {
    .name = "generate",
    .size = sizeof(struct generate),
    .start = generate_start,
    .pump = generate_pump,
    .destroy = generate_destroy,
};

weir_flux *weir_flux_generate(const void *state, size_t size, weir_generate_fn generate)
{
    struct generate_recipe *recipe =
        weir_recipe_new(&generate_operator, sizeof *recipe + size, NULL);

    recipe->generate = generate;
    recipe->shared = (void *)state;
    recipe->size = size;
    if (size)
        memcpy(recipe->state, state, size);
    return &recipe->flux;
}

/* ---- A Mono from one call ---- */

struct call {
    union {
        weir_generate_fn callable;
        weir_value (*supplier)(void *context);
    };
    void *context;
};

static void call_once(void *state, weir_sink *out)
{
    const struct call *call = state;
    call->callable(call->context, out);
    weir_complete(out);
}

weir_mono *weir_mono_from_callable(weir_generate_fn callable, void *context)
{
    struct call call = {.callable = callable, .context = context};
    return weir_flux_as_mono(WEIR_GENERATE(call, call_once));
}

static void supply_once(void *state, weir_sink *out)
{
    const struct call *call = state;
    weir_value item = call->supplier(call->context);
    if (!weir_is_none(item))
        weir_emit(out, item);
    weir_complete(out);
}

weir_mono *weir_mono_from_supplier(weir_value (*supplier)(void *context), void *context)
{
    struct call call = {.supplier = supplier, .context = context};
    return weir_flux_as_mono(WEIR_GENERATE(call, supply_once));
}

weir_mono *weir_mono_from_runnable(weir_action_fn runnable, void *context)
{
    return weir_flux_as_mono(weir_flux_do_on_subscribe(weir_flux_empty(), runnable, context));
}
