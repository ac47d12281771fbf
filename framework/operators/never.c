/* The sources that never have an item. */
#include "flux/operator.h"

#include <weir/operators.h>

weir_flux *weir_flux_never(void)
{
    static const weir_operator never = {.name = "never"};
    return weir_flux_lift(NULL, &never);
}

struct error_recipe {
    weir_flux flux;
    weir_error *error;
};

static void error_start(weir_stage *stage)
{
    const struct error_recipe *recipe = stage->recipe;
    weir_stage_fail(stage, weir_error_ref(recipe->error));
}

static void error_release(weir_flux *recipe)
{
    weir_error_unref(((struct error_recipe *)recipe)->error);
}

static const weir_operator error_operator = {
    .name = "error",
    .start = error_start,
    .release = error_release,
};

weir_flux *weir_flux_error_with(weir_error *error)
{
    struct error_recipe *recipe = weir_recipe_new(&error_operator, sizeof *recipe, NULL);
    recipe->error = error;
    return &recipe->flux;
}

weir_flux *weir_flux_error(weir_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weir_error *error = weir_error_newv(code, format, arguments);
    va_end(arguments);
    return weir_flux_error_with(error);
}
