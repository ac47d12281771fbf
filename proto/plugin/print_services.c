/* Handler tables, clients, and the tables that the host and the client read. */
#include "plugin/method.h"
#include "plugin/print.h"

static void print_handlers(weir_buffer *out, const weir_model_service *service)
{
    weir_print_comment(out, "", service->comment);
    weir_print(out, "typedef struct %s_handlers {\n", service->name);
    for (size_t i = 0; i < service->method_count; i++) {
        const weir_model_method *method = &service->methods[i];
        weir_print_comment(out, "    ", method_comment(method));
        weir_print(out, "    %s(*%s)(void *state, weir_call *call, %s);\n", handler_result(method),
                   method->member, request_parameter(method));
    }
    if (service->method_count == 0)
        weir_print(out, "    void (*no_methods)(void);\n");
    weir_print(out, "} %s_handlers;\n\n", service->name);
    weir_print(out,
               "/* Initialises a weir_endpoints. A method that is left out is unimplemented. */\n"
               "#define %s(...) {&%s_interface, &(const %s_handlers){__VA_ARGS__}}\n\n",
               service->macro, service->name, service->name);
}

static void print_client(weir_buffer *out, const char *name)
{
    weir_print(out, "/* A weir_client for this service: see weir/client.h. */\n");
    weir_print(out, "typedef struct %s %s;\n\n", name, name);
    weir_print(out,
               "static inline %s *%s_from_client(weir_client *client)\n{\n"
               "    return (%s *)client;\n}\n\n",
               name, name, name);
    weir_print(out,
               "static inline weir_client *%s_client(%s *client)\n{\n"
               "    return (weir_client *)client;\n}\n\n",
               name, name);
    weir_print(out,
               "static inline %s *%s_connect(weir_scope *scope, const char *name_or_url)\n{\n"
               "    return %s_from_client(weir_client_connect(scope, name_or_url));\n}\n\n",
               name, name, name);
    weir_print(out,
               "static inline void %s_close(%s *client)\n{\n"
               "    weir_client_close(%s_client(client));\n}\n\n",
               name, name, name);
}

static void print_stub(weir_buffer *out, const char *service, const weir_model_method *method)
{
    const char *call = weir_text(
        "weir_client_%s(\n        %s_client(client), &%s_interface.methods[%zu], %s)",
        streams_requests(method) ? "channel" : "call", service, service, method->descriptor->index,
        streams_requests(method) ? "requests" : "weir_message(request)");
    weir_print_comment(out, "", method_comment(method));
    weir_print(out, "static inline %s%s(%s *client, %s)\n{\n    return %s;\n}\n\n",
               stub_result(method), method->stub, service, request_parameter(method),
               streams_replies(method) ? call : weir_text("weir_flux_as_mono(%s)", call));
}

void weir_print_service_api(weir_buffer *out, const weir_model_service *service)
{
    weir_print(out, "/* ---- %s ---- */\n\nextern const weir_interface %s_interface;\n\n",
               service->descriptor->name, service->name);
    print_handlers(out, service);
    print_client(out, service->name);
    for (size_t i = 0; i < service->method_count; i++)
        print_stub(out, service->name, &service->methods[i]);
}

static void print_thunk(weir_buffer *out, const char *service, const weir_model_method *method)
{
    const char *request = streams_requests(method)
                              ? "input.stream"
                              : weir_text("(const %s *)input.message", method->request->type.name);
    const char *call = weir_text("(table->%s)(state, call, %s)", method->member, request);
    weir_print(out,
               "static weir_flux *%s__thunk(const void *handlers, void *state, weir_call *call,\n"
               "                            weir_handler_input input)\n{\n"
               "    const %s_handlers *table = (const %s_handlers *)handlers;\n",
               method->stub, service, service);
    if (is_fire_and_forget(method))
        weir_print(out, "    %s;\n    return NULL;\n}\n\n", call);
    else if (streams_replies(method))
        weir_print(out, "    return %s;\n}\n\n", call);
    else
        weir_print(out, "    return weir_mono_as_flux(%s);\n}\n\n", call);
}

static void print_method(weir_buffer *out, const char *service, const weir_model_method *method)
{
    static const char *const shapes[] = {"UNARY", "SERVER_STREAM", "CLIENT_STREAM", "BIDI_STREAM",
                                         "FIRE_AND_FORGET"};
    static const char *const levels[] = {"IDEMPOTENCY_UNKNOWN", "NO_SIDE_EFFECTS", "IDEMPOTENT"};
    const weir_method *built = method->descriptor;
    weir_print(out,
               "    {\n        .name = \"%s\",\n        .short_name = \"%s\",\n"
               "        .interface = &%s_interface,\n        .index = %zu,\n"
               "        .shape = WEIR_%s,\n        .idempotency = WEIR_%s,\n"
               "        .request = &%s__descriptor,\n        .reply = &%s__descriptor,\n"
               "        .thunk = %s__thunk,\n    },\n",
               built->name, built->short_name, service, built->index, shapes[built->shape],
               levels[built->idempotency], method->request->type.symbol, method->reply->type.symbol,
               method->stub);
}

void weir_print_service_tables(weir_buffer *out, const weir_model_file *file,
                               const weir_model_service *service)
{
    weir_print(out, "\n");
    for (size_t i = 0; i < service->method_count; i++)
        print_thunk(out, service->name, &service->methods[i]);
    if (service->method_count > 0) {
        weir_print(out, "static const weir_method %s__methods[] = {\n", service->name);
        for (size_t i = 0; i < service->method_count; i++)
            print_method(out, service->name, &service->methods[i]);
        weir_print(out, "};\n\n");
    }
    weir_print(out,
               "const weir_interface %s_interface = {\n    .name = \"%s\",\n    .methods = %s,\n"
               "    .method_count = %zu,\n    .file = &%s,\n};\n",
               service->name, service->descriptor->name,
               service->method_count ? weir_text("%s__methods", service->name) : "NULL",
               service->method_count, file->symbol);
}
