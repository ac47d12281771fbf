#include "codecs/framing.h"

struct encode_recipe {
    weir_flux flux;
    weir_encode_fn encode;
    weir_length_prefix prefix;
    const weir_type *type;
};

struct encoder {
    weir_stage stage;
    weir_buffer out;
};

static void encoder_next(weir_stage *stage, weir_value item)
{
    const struct encode_recipe *recipe = stage->recipe;
    weir_buffer *out = &((struct encoder *)stage)->out;

    out->size = 0;
    recipe->encode(&recipe->prefix, item, out);
    if (weir_stage_raised(stage))
        return;
    weir_stage_emit(stage, recipe->type == &weir_string_type ? weir_string(weir_buffer_text(out))
                                                             : WEIR_BYTES(out->data, out->size));
}

static void encoder_destroy(weir_stage *stage)
{
    weir_buffer_free(&((struct encoder *)stage)->out);
}

static const weir_operator encode_operator = {
    .name = "encode",
    .size = sizeof(struct encoder),
    .next = encoder_next,
    .destroy = encoder_destroy,
};

weir_flux *weir_flux_encode(weir_flux *source, weir_encode_fn encode,
                            const weir_length_prefix *prefix, const weir_type *type)
{
    struct encode_recipe *recipe = weir_recipe_new(&encode_operator, sizeof *recipe, source);

    recipe->encode = encode;
    recipe->type = type;
    if (prefix)
        recipe->prefix = *prefix;
    return &recipe->flux;
}
