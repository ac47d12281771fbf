#include "operators/arguments.h"

static void defer_start(weir_stage *stage)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    weir_scope *scope = weir_stage_open_scope(stage, NULL);
    weir_flux *source = arguments->make(arguments->context, scope);

    weir_stage_adopt(&scope->stage, source, stage->demand);
}

weir_flux *weir_flux_defer(weir_flux_defer_fn make, void *context)
{
    static const weir_operator defer = {.name = "defer", .start = defer_start};
    return weir_flux_make(NULL, &defer, (weir_arguments){.make = make, .context = context});
}
