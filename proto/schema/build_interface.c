#include <stdio.h>

#include "schema/loader.h"

static weir_error *find_shape(const weir_schema *schema, const Weir__Descriptor__Method *source,
                              weir_shape *shape)
{
    static const weir_shape shapes[2][2] = {{WEIR_UNARY, WEIR_SERVER_STREAM},
                                            {WEIR_CLIENT_STREAM, WEIR_BIDI_STREAM}};
    *shape = shapes[source->streams_requests][source->streams_replies];
    if (!schema->has_weir_options || !source->options || !source->options->fire_and_forget)
        return NULL;
    if (*shape != WEIR_UNARY)
        return weir_schema_refuse("%s is fire-and-forget, so it cannot have a stream",
                                  source->name);
    *shape = WEIR_FIRE_AND_FORGET;
    return NULL;
}

static weir_error *build_method(weir_schema *schema, const Weir__Descriptor__Method *source,
                                weir_method *method)
{
    weir_error *error = weir_schema_check_name(source->name);
    if (error)
        return error;
    size_t size = strlen(method->interface->name) + strlen(source->name) + 2;
    char *name = weir_schema_take(schema, size, 1);
    (void)snprintf(name, size, "%s.%s", method->interface->name, source->name);
    method->name = name;
    method->short_name = source->name;
    if (source->options && source->options->idempotency_level <= WEIR_IDEMPOTENT)
        method->idempotency = source->options->idempotency_level;
    method->request = weir_schema_message(schema, source->request);
    method->reply = weir_schema_message(schema, source->reply);
    if (!method->request || !method->reply)
        return weir_schema_refuse("%s uses a message that is not declared", source->name);
    return find_shape(schema, source, &method->shape);
}

weir_error *weir_build_interface(weir_schema *schema, weir_symbol *symbol)
{
    const Weir__Descriptor__Service *source = symbol->source.service;
    weir_method *methods = weir_schema_take(schema, source->n_methods, sizeof *methods);
    symbol->built.interface = (weir_interface){
        .name = symbol->name, .methods = methods, .method_count = source->n_methods};
    for (size_t i = 0; i < source->n_methods; i++) {
        methods[i] = (weir_method){.interface = &symbol->built.interface, .index = i};
        weir_error *error = build_method(schema, source->methods[i], &methods[i]);
        if (error)
            return error;
    }
    return NULL;
}
