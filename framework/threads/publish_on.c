/* Two bridges: one that takes the source's items to the other loop, and one that brings back what
 * the section makes of them. */
#include "flux/operator.h"
#include "threads/door.h"

#include <weir/threads.h>

struct publish_on_recipe {
    weir_flux flux;
    weir_door *door;
    weir_flux_section_fn flux_section; /* one of these is NULL */
    weir_mono_section_fn mono_section;
    void *context;
};

static void publish_on_start(weir_stage *stage)
{
    const struct publish_on_recipe *recipe = stage->recipe;
    weir_flux *items =
        weir_flux_subscribe_on(weir_flux_ref(recipe->flux.source), weir_stage_loop(stage));
    weir_flux *section =
        recipe->flux_section
            ? recipe->flux_section(recipe->context, items)
            : weir_mono_as_flux(recipe->mono_section(recipe->context, weir_flux_as_mono(items)));

    if (section)
        section = weir_flux_behind_door(section, weir_door_ref(recipe->door));
    weir_stage_adopt(stage, section, stage->demand);
}

static void publish_on_release(weir_flux *recipe)
{
    weir_door_unref(((struct publish_on_recipe *)recipe)->door);
}

static const weir_operator publish_on_operator = {
    .name = "publish_on",
    .start = publish_on_start,
    .release = publish_on_release,
};

static struct publish_on_recipe *publish_on(weir_flux *source, weir_loop *loop, void *context)
{
    struct publish_on_recipe *recipe =
        weir_recipe_new(&publish_on_operator, sizeof *recipe, source);
    recipe->door = weir_door_of(loop);
    recipe->context = context;
    return recipe;
}

weir_flux *weir_flux_publish_on(weir_flux *source, weir_loop *loop, weir_flux_section_fn section,
                                void *context)
{
    struct publish_on_recipe *recipe = publish_on(source, loop, context);
    recipe->flux_section = section;
    return &recipe->flux;
}

weir_mono *weir_mono_publish_on(weir_mono *source, weir_loop *loop, weir_mono_section_fn section,
                                void *context)
{
    struct publish_on_recipe *recipe = publish_on(weir_mono_as_flux(source), loop, context);
    recipe->mono_section = section;
    return weir_flux_as_mono(&recipe->flux);
}
