/* A repeated field as a Flux, and a Flux collected into one. */
#include "flux/operator.h"
#include "message/field.h"

#include <weir/operators.h>

/* More than a message of the default size limit can carry. */
enum {
    MOST_COLLECTED = 32 << 20
};

struct field_recipe {
    weir_flux flux;
    weir_value message; /* kept */
    const weir_field *field;
};

static void field_release(weir_flux *recipe)
{
    weir_drop(((struct field_recipe *)recipe)->message);
}

/* Keeps a copy of `message` in which the field has these elements. */
static weir_value keep_with(const ProtobufCMessage *message, const weir_field *field,
                            weir_elements elements)
{
    size_t size = message->descriptor->sizeof_message;
    ProtobufCMessage *changed = memcpy(weir_block_take(size), message, size);
    *(const void **)weir_field_member(changed, field) = elements.first;
    *(size_t *)weir_field_quantifier(changed, field) = elements.count;
    weir_value kept = weir_keep(weir_message_value(changed));
    weir_block_give(changed, size);
    return kept;
}

static weir_flux *refuse_uninitialised(weir_flux *source)
{
    weir_flux_unref(source);
    return weir_flux_error(WEIR_INTERNAL, "a message was not made by its literal or __INIT macro");
}

/* ---- From a field ---- */

struct from_field {
    weir_stage stage;
    size_t next;
};

static weir_value number_value(const weir_field *field, const void *element)
{
    uint64_t bits = weir_element_bits(field, element);
    if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        return weir_double(*(const double *)element);
    if (field->type == PROTOBUF_C_TYPE_FLOAT)
        return weir_double(*(const float *)element);
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return weir_bool(bits);
    return weir_int(weir_field_is_signed(field) ? weir_element_signed(field, element)
                                                : (int64_t)bits);
}

static void deliver_element(weir_stage *stage, const weir_field *field, const void *element)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        weir_stage_deliver(stage, weir_message_value(weir_element_pointer(element)));
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        weir_stage_deliver(stage, weir_string(weir_element_pointer(element)));
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *bytes = element;
        weir_stage_deliver(stage, WEIR_BYTES(bytes->data, bytes->len));
    } else {
        weir_stage_deliver(stage, number_value(field, element));
    }
}

static bool from_field_step(weir_stage *stage)
{
    struct from_field *self = (struct from_field *)stage;
    const struct field_recipe *recipe = stage->recipe;
    weir_elements elements = weir_field_elements(recipe->message.as.object, recipe->field);

    if (self->next == elements.count)
        weir_stage_complete(stage);
    else if (stage->demand > 0)
        deliver_element(stage, recipe->field,
                        weir_element_at(recipe->field, elements, self->next++));
    else
        return false;
    return true;
}

static void from_field_pump(weir_stage *stage)
{
    weir_stage_drain(stage, from_field_step);
}

static const weir_operator from_field_operator = {
    .name = "from_field",
    .size = sizeof(struct from_field),
    .pump = from_field_pump,
    .release = field_release,
};

weir_flux *weir_flux_from_field(const ProtobufCMessage *message, uint32_t number)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (!type)
        return refuse_uninitialised(NULL);
    struct field_recipe *recipe = weir_recipe_new(&from_field_operator, sizeof *recipe, NULL);
    recipe->field = protobuf_c_message_descriptor_get_field(type, number);
    recipe->message = keep_with(weir_message_default(type), recipe->field,
                                weir_field_elements(message, recipe->field));
    return &recipe->flux;
}

/* ---- Into a field ---- */

struct collect {
    weir_stage stage;
    weir_buffer elements; /* the field's array */
    weir_buffer kept;     /* the values that it points into */
};

static void store_integer(const weir_field *field, void *element, int64_t integer)
{
    weir_element_set_bits(field, element, (uint64_t)integer);
    int64_t stored = weir_field_is_signed(field) ? weir_element_signed(field, element)
                                                 : (int64_t)weir_element_bits(field, element);
    if (stored != integer)
        weir_fail(WEIR_OUT_OF_RANGE, "%lld does not fit the field %s", (long long)integer,
                  field->name);
}

/* An item of the wrong type fails the stream. */
static void store(const weir_field *field, void *element, weir_value item)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        *(const void **)element = weir_as_message(item, field->descriptor);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        *(const char **)element = weir_as_string(item);
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        weir_bytes bytes = weir_as_bytes(item);
        *(ProtobufCBinaryData *)element = (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
    } else if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)element = weir_as_double(item);
    } else if (field->type == PROTOBUF_C_TYPE_FLOAT) {
        *(float *)element = (float)weir_as_double(item);
    } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
        *(protobuf_c_boolean *)element = weir_as_bool(item);
    } else {
        store_integer(field, element, weir_as_int(item));
    }
}

static void collect_start(weir_stage *stage)
{
    const weir_flux *recipe = stage->recipe;
    weir_stage_subscribe(stage, recipe->source, WEIR_UNBOUNDED);
}

static void collect_next(weir_stage *stage, weir_value item)
{
    struct collect *self = (struct collect *)stage;
    const weir_field *field = ((const struct field_recipe *)stage->recipe)->field;
    size_t width = weir_element_size(field);

    if (!weir_field_is_number(field)) {
        item = weir_keep(item);
        weir_buffer_append(&self->kept, &item, sizeof item);
    }
    store(field, weir_buffer_reserve(&self->elements, width), item);
    self->elements.size += width;
    if (self->elements.size > MOST_COLLECTED * width)
        weir_fail(WEIR_RESOURCE_EXHAUSTED, "the field %s cannot collect more than %d elements",
                  field->name, MOST_COLLECTED);
    weir_stage_raised(stage);
}

static void collect_complete(weir_stage *stage)
{
    const struct collect *self = (struct collect *)stage;
    const struct field_recipe *recipe = stage->recipe;
    weir_elements elements = {(const char *)self->elements.data,
                              self->elements.size / weir_element_size(recipe->field)};
    weir_value result = keep_with(recipe->message.as.object, recipe->field, elements);
    if (!weir_stage_raised(stage))
        weir_stage_resolve(stage, result);
    weir_drop(result);
}

static void collect_request(weir_stage *stage, int64_t count)
{
    /* The source already has unbounded demand. */
}

static void collect_destroy(weir_stage *stage)
{
    struct collect *self = (struct collect *)stage;
    const weir_value *kept = (const void *)self->kept.data;
    for (size_t i = 0; i < self->kept.size / sizeof *kept; i++)
        weir_drop(kept[i]);
    weir_buffer_free(&self->kept);
    weir_buffer_free(&self->elements);
}

static const weir_operator collect_operator = {
    .name = "collect_field",
    .size = sizeof(struct collect),
    .start = collect_start,
    .next = collect_next,
    .complete = collect_complete,
    .request = collect_request,
    .destroy = collect_destroy,
    .release = field_release,
};

weir_mono *weir_flux_collect_field(weir_flux *elements, const ProtobufCMessage *message,
                                   uint32_t number)
{
    if (!message->descriptor)
        return weir_flux_as_mono(refuse_uninitialised(elements));
    struct field_recipe *recipe = weir_recipe_new(&collect_operator, sizeof *recipe, elements);
    recipe->field = protobuf_c_message_descriptor_get_field(message->descriptor, number);
    recipe->message = keep_with(message, recipe->field, (weir_elements){0});
    return weir_flux_as_mono(&recipe->flux);
}
