/* How a method is spelt in C. */
#pragma once

#include "plugin/model.h"

static inline bool streams_requests(const weir_model_method *method)
{
    return weir_shape_streams_requests(method->descriptor->shape);
}

static inline bool streams_replies(const weir_model_method *method)
{
    return weir_shape_streams_replies(method->descriptor->shape);
}

static inline bool is_fire_and_forget(const weir_model_method *method)
{
    return method->descriptor->shape == WEIR_FIRE_AND_FORGET;
}

static inline const char *stub_result(const weir_model_method *method)
{
    return streams_replies(method) ? "weir_flux *" : "weir_mono *";
}

static inline const char *handler_result(const weir_model_method *method)
{
    return is_fire_and_forget(method) ? "void " : stub_result(method);
}

static inline const char *request_parameter(const weir_model_method *method)
{
    if (streams_requests(method))
        return "weir_flux *requests";
    return weir_text("const %s *request", method->request->type.name);
}

/* The comment from the .proto file, and the types that the C signature does not show. */
static inline const char *method_comment(const weir_model_method *method)
{
    const char *takes = streams_requests(method)
                            ? weir_text("Consumes a stream of %s. ", method->request->type.name)
                            : "";
    const char *gives =
        is_fire_and_forget(method)
            ? "Fire-and-forget."
            : weir_text("Gives %s %s.", streams_replies(method) ? "a stream of" : "one",
                        method->reply->type.name);
    return weir_text("%s%s%s%s", method->comment, *method->comment ? "\n\n" : "", takes, gives);
}
