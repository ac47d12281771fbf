/* Operators that give their source a scope with a changed context. */
#include "flux/operator.h"

struct with_recipe {
    weir_flux flux;
    weir_time limit;
    weir_context changes; /* a zeroed field changes nothing */
    weir_metadata entry;
    char text[];
};

struct with_scope {
    weir_scope scope;
    weir_context context;
    weir_metadata entry;
    weir_timer timer;
};

static void with_expired(weir_timer *timer)
{
    weir_stage *stage = &WEIR_CONTAINER(timer, struct with_scope, timer)->scope.stage;
    const struct with_recipe *recipe = weir_stage_down(stage)->recipe;

    weir_stage_fail(stage, weir_error_new(WEIR_DEADLINE_EXCEEDED, "the deadline of %g ms passed",
                                          (double)recipe->limit / WEIR_MS(1)));
}

static void with_stop(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((struct with_scope *)stage)->timer);
}

static const weir_operator with_scope_operator = {
    .name = "context",
    .size = sizeof(struct with_scope),
    .stop = with_stop,
};

static void apply(weir_context *context, const weir_context *changes)
{
    if (memcmp(changes->trace.id, weir_empty_context.trace.id, sizeof changes->trace.id) != 0)
        context->trace = changes->trace;
    if (changes->bearer)
        context->bearer = changes->bearer;
    if (changes->replica_key)
        context->replica_key = changes->replica_key;
    if (changes->window)
        context->window = changes->window;
}

static void with_start(weir_stage *stage)
{
    const struct with_recipe *recipe = stage->recipe;
    struct with_scope *self = weir_stage_open_scope(stage, &with_scope_operator);

    self->context = *self->scope.context;
    self->scope.context = &self->context;
    apply(&self->context, &recipe->changes);
    if (recipe->entry.key) {
        self->entry = recipe->entry;
        self->entry.next = self->context.metadata;
        self->context.metadata = &self->entry;
    }
    if (recipe->limit != WEIR_FOREVER) {
        weir_timer_start(self->scope.loop, &self->timer, recipe->limit, with_expired);
        if (weir_timer_running(&self->timer) && self->timer.due < self->context.deadline)
            self->context.deadline = self->timer.due;
    }
    weir_stage_subscribe(&self->scope.stage, recipe->flux.source, stage->demand);
}

static const weir_operator with_operator = {.name = "with", .start = with_start};

/* A recipe that changes nothing yet, with a copy of `text` and `more`, one after the other. */
static struct with_recipe *with(weir_flux *source, const char *text, const char *more)
{
    size_t size = strlen(text) + 1, more_size = strlen(more) + 1;
    struct with_recipe *recipe =
        weir_recipe_new(&with_operator, sizeof *recipe + size + more_size, source);

    recipe->limit = WEIR_FOREVER;
    memcpy(mempcpy(recipe->text, text, size), more, more_size);
    return recipe;
}

weir_flux *weir_flux_with_deadline(weir_flux *source, weir_time limit)
{
    struct with_recipe *recipe = with(source, "", "");
    recipe->limit = limit;
    return &recipe->flux;
}

weir_flux *weir_flux_with_metadata(weir_flux *source, const char *key, const char *value)
{
    struct with_recipe *recipe = with(source, key, value);
    recipe->entry.key = recipe->text;
    recipe->entry.value = recipe->text + strlen(key) + 1;
    return &recipe->flux;
}

weir_flux *weir_flux_with_trace(weir_flux *source, const weir_trace *trace)
{
    struct with_recipe *recipe = with(source, "", "");
    recipe->changes.trace = *trace;
    return &recipe->flux;
}

weir_flux *weir_flux_with_bearer(weir_flux *source, const char *token)
{
    if (!token)
        return source;
    struct with_recipe *recipe = with(source, token, "");
    recipe->changes.bearer = recipe->text;
    return &recipe->flux;
}

weir_flux *weir_flux_with_replica_key(weir_flux *source, const char *key)
{
    struct with_recipe *recipe = with(source, key, "");
    recipe->changes.replica_key = recipe->text;
    return &recipe->flux;
}

weir_flux *weir_flux_with_window(weir_flux *source, uint32_t items)
{
    struct with_recipe *recipe = with(source, "", "");
    recipe->changes.window = items;
    return &recipe->flux;
}

weir_mono *weir_mono_with_deadline(weir_mono *source, weir_time limit)
{
    return weir_flux_as_mono(weir_flux_with_deadline(weir_mono_as_flux(source), limit));
}

weir_mono *weir_mono_with_metadata(weir_mono *source, const char *key, const char *value)
{
    return weir_flux_as_mono(weir_flux_with_metadata(weir_mono_as_flux(source), key, value));
}

weir_mono *weir_mono_with_trace(weir_mono *source, const weir_trace *trace)
{
    return weir_flux_as_mono(weir_flux_with_trace(weir_mono_as_flux(source), trace));
}

weir_mono *weir_mono_with_bearer(weir_mono *source, const char *token)
{
    return weir_flux_as_mono(weir_flux_with_bearer(weir_mono_as_flux(source), token));
}

weir_mono *weir_mono_with_replica_key(weir_mono *source, const char *key)
{
    return weir_flux_as_mono(weir_flux_with_replica_key(weir_mono_as_flux(source), key));
}

const char *weir_context_get(const weir_context *context, const char *key)
{
    for (const weir_metadata *entry = context->metadata; entry; entry = entry->next)
        if (strcmp(entry->key, key) == 0)
            return entry->value;
    return NULL;
}
