/* Operators that replace an error. */
#include "operators/arguments.h"
#include "operators/codes.h"

struct recover {
    weir_stage stage;
    weir_error *error; /* the one that was replaced; a second is passed on */
};

static void recover_error(weir_stage *stage, const weir_error *error)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    struct recover *self = (struct recover *)stage;

    if (self->error || !weir_codes_match((weir_codes)arguments->count, error)) {
        weir_stage_fail(stage, weir_error_ref(error));
        return;
    }
    self->error = weir_error_ref(error);
    if (arguments->other) {
        weir_stage_subscribe(stage, arguments->other, stage->demand);
        return;
    }
    weir_scope *scope = weir_stage_open_scope(stage, NULL);
    weir_flux *fallback = arguments->recover(arguments->context, error, scope);
    weir_stage_adopt(&scope->stage, fallback, stage->demand);
}

static void recover_destroy(weir_stage *stage)
{
    weir_error_unref(((struct recover *)stage)->error);
}

static const weir_operator recover_operator = {
    .name = "on_error_resume",
    .size = sizeof(struct recover),
    .next = weir_stage_deliver,
    .error = recover_error,
    .destroy = recover_destroy,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_on_error_resume(weir_flux *source, weir_codes codes,
                                     weir_flux_recover_fn recover, void *context)
{
    return weir_flux_make(source, &recover_operator,
                          (weir_arguments){.recover = recover, .context = context, .count = codes});
}

weir_flux *weir_flux_on_error_return(weir_flux *source, weir_codes codes, weir_value fallback)
{
    return weir_flux_make(source, &recover_operator,
                          (weir_arguments){.other = weir_flux_just(fallback), .count = codes});
}

weir_flux *weir_flux_on_error_complete(weir_flux *source, weir_codes codes)
{
    return weir_flux_make(source, &recover_operator,
                          (weir_arguments){.other = weir_flux_empty(), .count = codes});
}

static void map_error(weir_stage *stage, const weir_error *error)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    weir_error *mapped = arguments->map_error(arguments->context, error);

    weir_stage_raised(stage);
    weir_stage_fail(stage, mapped ? mapped : weir_error_ref(error));
}

weir_flux *weir_flux_on_error_map(weir_flux *source, weir_error_map_fn map, void *context)
{
    static const weir_operator on_error_map = {.name = "on_error_map", .error = map_error};
    return weir_flux_make(source, &on_error_map,
                          (weir_arguments){.map_error = map, .context = context});
}

static void checkpoint_error(weir_stage *stage, const weir_error *error)
{
    weir_error marked = *error;
    if (!marked.checkpoint)
        marked.checkpoint = weir_as_string(weir_arguments_of(stage)->value);
    weir_stage_fail(stage, weir_error_from(&marked));
}

static const weir_operator checkpoint_operator = {
    .name = "checkpoint",
    .error = checkpoint_error,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_checkpoint(weir_flux *source, const char *name)
{
    return weir_flux_make(source, &checkpoint_operator,
                          (weir_arguments){.value = weir_string(name)});
}
