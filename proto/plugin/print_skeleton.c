/* The first draft of a service, which is then the user's. Each handler gives empty replies. */
#include "plugin/method.h"
#include "plugin/print.h"

struct skeleton {
    weir_buffer *out;
    weir_buffer table;
    weir_names names;
    const weir_model *model;
};

/* A literal with only what proto2 requires. `levels` stops a type that requires itself. */
static const char *least_message(const weir_model *model, const weir_model_message *message,
                                 int levels)
{
    const char *members = "";
    for (size_t i = 0; i < message->field_count && levels > 0; i++) {
        const weir_model_field *field = &message->fields[i];
        const weir_field *descriptor = field->descriptor;
        if (descriptor->label != PROTOBUF_C_LABEL_REQUIRED || !field->target)
            continue;
        const char *value =
            descriptor->type == PROTOBUF_C_TYPE_ENUM
                ? weir_c_default(message, field)
                : least_message(model, weir_model_message_of(model, descriptor->descriptor),
                                levels - 1);
        members = weir_text("%s%s.%s = %s", members, *members ? ", " : "", field->member, value);
    }
    return weir_text("&%s(%s)", message->literal, members);
}

static const char *reply_value(const struct skeleton *self, const weir_model_method *method)
{
    return weir_text("weir_message(%s)", least_message(self->model, method->reply, 8));
}

/* Returns the name of a function that turns one request into one reply. */
static const char *print_mapper(struct skeleton *self, const char *handler,
                                const weir_model_method *method)
{
    const char *name = weir_names_claim(&self->names, weir_text("%s_item", handler));
    weir_print(self->out,
               "/* %s(item) gives the request. */\n"
               "static void %s(void *state, weir_value item, weir_sink *out)\n{\n"
               "    weir_emit(out, %s);\n}\n\n",
               method->request->accessor, name, reply_value(self, method));
    return name;
}

static const char *handler_body(struct skeleton *self, const char *handler,
                                const weir_model_method *method)
{
    const char *reply = reply_value(self, method);
    switch (method->descriptor->shape) {
    case WEIR_UNARY:
        return weir_text("    return weir_mono_just(%s);\n", reply);
    case WEIR_SERVER_STREAM:
        return weir_text("    return weir_flux_just(%s);\n", reply);
    case WEIR_CLIENT_STREAM:
        return weir_text("    weir_mono *reply = weir_mono_just(%s);\n"
                         "    return weir_flux_then_mono(requests, reply);\n",
                         reply);
    case WEIR_BIDI_STREAM:
        return weir_text("    return weir_flux_map(requests, %s, state);\n",
                         print_mapper(self, handler, method));
    default:
        return "";
    }
}

/* Returns its name, which has the service and the method but not the package. */
static const char *print_handler(struct skeleton *self, const weir_model_method *method)
{
    const char *service = strrchr(weir_text(".%s", method->descriptor->interface->name), '.') + 1;
    const char *name =
        weir_names_claim(&self->names, weir_text("serve_%s_%s", weir_snake_case(service),
                                                 weir_snake_case(method->descriptor->short_name)));
    const char *body = handler_body(self, name, method);
    const char *head = weir_text("static %s%s(", handler_result(method), name);
    const char *request = request_parameter(method);
    bool fits = strlen(head) + strlen(request) < 70;
    weir_print_comment(self->out, "", method_comment(method));
    weir_print(self->out, "%svoid *state, weir_call *call,%s%s)\n{\n%s}\n\n", head,
               fits ? " " : "\n    ", request, body);
    return name;
}

static void print_service(struct skeleton *self, const weir_model_service *service)
{
    if (service->method_count == 0)
        return;
    weir_print(&self->table, "        %s(", service->macro);
    for (size_t i = 0; i < service->method_count; i++) {
        const weir_model_method *method = &service->methods[i];
        weir_print(&self->table, "%s\n            .%s = %s", i ? "," : "", method->member,
                   print_handler(self, method));
    }
    weir_print(&self->table, "),\n");
}

void weir_print_skeleton(weir_buffer *out, const weir_model *model,
                         const weir_model_file *const *files, size_t count)
{
    struct skeleton self = {.out = out, .model = model};
    weir_print(out, "#include \"service.h\"\n\n");
    for (size_t i = 0; i < count; i++)
        weir_print(out, "#include \"%s\"\n", files[i]->include);
    weir_print(out, "\n");
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < files[i]->service_count; j++)
            print_service(&self, &files[i]->services[j]);
    }
    weir_print(out, "const weir_service service = {\n    .endpoints = {\n%s    },\n};\n",
               weir_buffer_text(&self.table));
    weir_buffer_free(&self.table);
    weir_names_clear(&self.names);
}
