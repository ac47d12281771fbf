/* Actors, and news of their death, as values. */
#include "actors/actor.h"

static weir_actor *actor_at(const void *object)
{
    return *(weir_actor *const *)object;
}

static void reference_copy(void *block, const void *object)
{
    *(weir_actor **)block = weir_actor_ref(actor_at(object));
}

static void reference_destroy(void *copy)
{
    weir_actor_unref(actor_at(copy));
}

static void reference_format(weir_buffer *out, const void *object)
{
    weir_buffer_printf(out, "<%s>", weir_actor_label(actor_at(object)));
}

const weir_type weir_actor_reference_type = {
    .name = "actor",
    .size = sizeof(weir_actor *),
    .copy = reference_copy,
    .destroy = reference_destroy,
    .format = reference_format,
};

weir_value weir_actor_value(weir_actor *actor)
{
    static weir_actor *const nobody = NULL;
    return weir_object(&weir_actor_reference_type, actor ? &actor->self : &nobody);
}

weir_actor *weir_as_actor(weir_value value)
{
    const void *object = weir_as_object(value, &weir_actor_reference_type);
    return object ? actor_at(object) : NULL;
}

static void down_copy(void *block, const void *object)
{
    const weir_down *down = object;
    *(weir_down *)block = (weir_down){
        .actor = weir_actor_ref(down->actor),
        .reason = down->reason ? weir_error_ref(down->reason) : NULL,
    };
}

static void down_destroy(void *copy)
{
    weir_down *down = copy;
    weir_actor_unref(down->actor);
    weir_error_unref((weir_error *)down->reason);
}

static void down_format(weir_buffer *out, const void *object)
{
    const weir_down *down = object;
    weir_buffer_printf(out, "down(%s, %s)", weir_actor_label(down->actor),
                       weir_code_name(down->reason ? down->reason->code : WEIR_OK));
}

const weir_type weir_down_type = {
    .name = "down",
    .size = sizeof(weir_down),
    .copy = down_copy,
    .destroy = down_destroy,
    .format = down_format,
};
