/* A resource that lasts for one subscription. The stream that uses it runs in a member, whose
 * destruction says that nothing can touch the resource any more. */
#include "operators/arguments.h"

struct using_recipe {
    weir_flux flux;
    void *(*acquire)(void *context);
    weir_flux_defer_fn use;
    weir_action_fn release;
    void *context;
    bool (*next)(void *cursor, weir_value *item); /* an iterable's, in place of `use` */
};

struct using
{
    weir_stage stage;
    weir_stage *user; /* the member, until it is destroyed */
    void *resource;
    weir_error *error;
};

static void user_error(weir_stage *user, const weir_error *error)
{
    ((struct using *)weir_stage_down(user))->error = weir_error_ref(error);
    weir_stage_cancel(user);
}

static void user_destroy(weir_stage *user)
{
    struct using *self = (struct using *)weir_stage_down(user);
    const struct using_recipe *recipe = self->stage.recipe;

    self->user = NULL;
    if (recipe->release)
        recipe->release(self->resource);
    if (!self->error && !self->stage.ended)
        self->error = weir_take_raised();
    weir_stage_schedule(&self->stage);
}

static const weir_operator user_operator = {
    .name = "using",
    .size = sizeof(weir_scope),
    .error = user_error,
    .destroy = user_destroy,
};

static void advance(void *state, weir_sink *out)
{
    const struct using *self = state;
    const struct using_recipe *recipe = self->stage.recipe;
    weir_value item = weir_none();

    if (recipe->next(self->resource, &item))
        weir_emit(out, item);
    else
        weir_complete(out);
}

static void using_start(weir_stage *stage)
{
    const struct using_recipe *recipe = stage->recipe;
    struct using *self = (struct using *)stage;

    self->resource = recipe->acquire ? recipe->acquire(recipe->context) : recipe->context;
    if (weir_stage_raised(stage))
        return;
    weir_scope *scope = weir_member_new(stage, &user_operator);
    self->user = &scope->stage;
    weir_flux *source =
        recipe->use ? recipe->use(self->resource, scope) : weir_flux_generate(self, 0, advance);
    weir_stage_adopt(self->user, source, stage->demand);
}

static void using_request(weir_stage *stage, int64_t count)
{
    struct using *self = (struct using *)stage;
    if (self->user)
        weir_stage_request(self->user, count);
}

static void using_finish(weir_stage *stage)
{
    weir_stage_end_with(stage, ((struct using *)stage)->error);
}

static void using_destroy(weir_stage *stage)
{
    weir_error_unref(((struct using *)stage)->error);
}

static const weir_operator using_operator = {
    .name = "using",
    .size = sizeof(struct using),
    .start = using_start,
    .request = using_request,
    .pump = using_finish,
    .destroy = using_destroy,
};

weir_flux *weir_flux_using(void *(*acquire)(void *context), weir_flux_defer_fn use,
                           weir_action_fn release, void *context)
{
    struct using_recipe *recipe = weir_recipe_new(&using_operator, sizeof *recipe, NULL);
    recipe->acquire = acquire;
    recipe->use = use;
    recipe->release = release;
    recipe->context = context;
    return &recipe->flux;
}

weir_flux *weir_flux_from_iterable(const weir_iterable *iterable)
{
    weir_flux *recipe = weir_flux_using(iterable->open, NULL, iterable->close, iterable->context);
    ((struct using_recipe *)recipe)->next = iterable->next;
    return recipe;
}
