/* The guarded decoder: one pass that checks the input and builds protobuf-c's structs.
 *
 * protobuf-c's own unpack is not safe on hostile input: it recurses without limit, takes quadratic
 * memory when a sub-message is repeated, and passes bad UTF-8, NULs and duplicate map keys. Here
 * depth and memory are capped, a repeated sub-message is merged in place, and time is linear but
 * for sorting each map once, at the end. */
#include "codec/wire.h"
#include "message/map.h"
#include "message/plain.h"

struct input {
    const uint8_t *at;
    const uint8_t *end;
};

/* A map with more than one entry, which may hold a key twice. */
struct unsorted_map {
    struct unsorted_map *next;
    ProtobufCMessage *message;
    const weir_field *field;
};

struct decoder {
    weir_builder builder;
    struct unsorted_map *maps;
};

#define refuse(decoder, ...) weir_builder_refuse(&(decoder)->builder, __VA_ARGS__)

static bool read_fields(struct decoder *decoder, struct input *source, ProtobufCMessage *message,
                        uint32_t group, bool merging);

WEIR_FOLDED bool read_varint(struct decoder *decoder, struct input *input, uint64_t *value)
{
    const uint8_t *at = input->at;
    uint64_t sum = 0;

    if (WEIR_LIKELY(at < input->end && *at < 0x80)) {
        *value = *at;
        input->at = at + 1;
        return true;
    }
    for (unsigned shift = 0; shift < 64 && at < input->end; shift += 7) {
        sum |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            *value = sum;
            input->at = at;
            return true;
        }
    }
    *value = 0;
    refuse(decoder, "a number is cut short, or longer than ten bytes");
    return false;
}

WEIR_FOLDED bool read_span(struct decoder *decoder, struct input *input, uint64_t size,
                           struct input *span)
{
    if (size > (size_t)(input->end - input->at)) {
        refuse(decoder, "the value is cut short");
        return false;
    }
    *span = (struct input){input->at, input->at + size};
    input->at += size;
    return true;
}

WEIR_FOLDED bool read_delimited(struct decoder *decoder, struct input *input, struct input *span)
{
    uint64_t size;
    return read_varint(decoder, input, &size) && read_span(decoder, input, size, span);
}

/* Written as `valid || refuse()`, this makes GCC 12 compile all that follows it as cold. */
WEIR_FOLDED bool read_tag(struct decoder *decoder, struct input *input, uint64_t *tag)
{
    if (!read_varint(decoder, input, tag))
        return false;
    if (*tag >= 8 && *tag <= UINT32_MAX)
        return true;
    refuse(decoder, "a field's number is not valid");
    return false;
}

WEIR_FOLDED uint64_t from_varint(const weir_field *field, uint64_t value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_SINT32:
        return (uint32_t)value >> 1 ^ -(value & 1);
    case PROTOBUF_C_TYPE_SINT64:
        return value >> 1 ^ -(value & 1);
    case PROTOBUF_C_TYPE_BOOL:
        return value != 0;
    default:
        return value;
    }
}

WEIR_FOLDED bool read_varint_element(struct decoder *decoder, struct input *input,
                                     const weir_field *field, void *element)
{
    uint64_t value;
    if (!read_varint(decoder, input, &value))
        return false;
    weir_element_set_bits(field, element, from_varint(field, value));
    return true;
}

WEIR_FOLDED bool read_fixed(struct decoder *decoder, struct input *input, size_t size,
                            void *element)
{
    struct input span = {0};
    if (!read_span(decoder, input, size, &span))
        return false;
    memcpy(element, span.at, size);
    return true;
}

WEIR_FOLDED bool read_scalar(struct decoder *decoder, struct input *input, const weir_field *field,
                             void *element)
{
    weir_wire_type type = weir_wire_type_of(field);

    if (type == WEIR_WIRE_VARINT)
        return read_varint_element(decoder, input, field, element);
    if (type == WEIR_WIRE_FIXED64)
        return read_fixed(decoder, input, sizeof(uint64_t), element);
    if (type == WEIR_WIRE_FIXED32)
        return read_fixed(decoder, input, sizeof(uint32_t), element);

    struct input span = {0};
    if (!read_delimited(decoder, input, &span))
        return false;
    size_t size = (size_t)(span.end - span.at);
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return weir_builder_string(&decoder->builder, element, (const char *)span.at, size);
    *(ProtobufCBinaryData *)element = (ProtobufCBinaryData){size, (uint8_t *)span.at};
    return true;
}

static bool read_packed(struct decoder *decoder, struct input run, ProtobufCMessage *message,
                        const weir_field *field)
{
    size_t size = (size_t)(run.end - run.at);
    if (size == 0)
        return true;
    size_t width = weir_element_size(field);
    bool fixed = weir_wire_type_of(field) != WEIR_WIRE_VARINT;
    if (fixed ? size % width != 0 : run.end[-1] >= 0x80)
        return refuse(decoder, "the last number is cut short");

    size_t count = fixed ? size / width : 0;
    for (size_t i = 0; !fixed && i < size; i++)
        count += run.at[i] < 0x80;
    char *element = weir_builder_append(&decoder->builder, message, field, count);
    if (!element)
        return false;
    if (fixed)
        return read_fixed(decoder, &run, size, element);
    for (; run.at < run.end; element += width) {
        if (!read_varint_element(decoder, &run, field, element))
            return false;
    }
    return true;
}

/* Gives an entry the value that it left out, and notes the map when it first needs sorting. */
static bool finish_entry(struct decoder *decoder, ProtobufCMessage *message, const weir_field *map,
                         ProtobufCMessage *entry)
{
    const weir_field *value = weir_map_value(map);
    void **element = weir_field_member(entry, value);
    if (value->type == PROTOBUF_C_TYPE_MESSAGE) {
        if (decoder->builder.depth + 2 > WEIR_MAX_NESTING)
            return weir_fault_too_deep(decoder->builder.fault, WEIR_INVALID_ARGUMENT);
        *element = (void *)weir_element_message(value, element);
    }
    if (weir_field_elements(message, map).count != 2)
        return true;
    struct unsorted_map *unsorted = weir_builder_take(&decoder->builder, sizeof *unsorted);
    if (!unsorted)
        return false;
    *unsorted = (struct unsorted_map){decoder->maps, message, map};
    decoder->maps = unsorted;
    return true;
}

WEIR_FOLDED bool read_child(struct decoder *decoder, struct input *input, ProtobufCMessage *message,
                            const weir_field *field)
{
    weir_builder *builder = &decoder->builder;
    bool was_set = !weir_field_is_repeated(field) && weir_field_is_set(message, field);
    void **element = weir_builder_element(builder, message, field);
    if (!element || !weir_builder_descend(builder))
        return false;
    bool merging = was_set && *element;
    if (!merging)
        *element = weir_builder_message(builder, field->descriptor);
    if (!*element)
        return false;

    struct input span = {0};
    bool read = weir_field_is(field, WEIR_FIELD_GROUP)
                    ? read_fields(decoder, input, *element, field->id, merging)
                    : read_delimited(decoder, input, &span) &&
                          read_fields(decoder, &span, *element, 0, merging);
    builder->depth--;
    return read && (!weir_field_is(field, WEIR_FIELD_MAP) ||
                    finish_entry(decoder, message, field, *element));
}

static bool skip_value(struct decoder *decoder, struct input *input, uint64_t tag);

static bool skip_group(struct decoder *decoder, struct input *input, uint32_t number)
{
    if (!weir_builder_descend(&decoder->builder))
        return false;
    for (uint64_t tag; read_tag(decoder, input, &tag);) {
        if (tag == weir_wire_tag(number, WEIR_WIRE_GROUP_END)) {
            decoder->builder.depth--;
            return true;
        }
        if (!skip_value(decoder, input, tag))
            break;
    }
    return false;
}

static bool skip_value(struct decoder *decoder, struct input *input, uint64_t tag)
{
    uint64_t number;
    struct input span = {0};
    switch (tag & 7) {
    case WEIR_WIRE_VARINT:
        return read_varint(decoder, input, &number);
    case WEIR_WIRE_FIXED64:
        return read_span(decoder, input, sizeof(uint64_t), &span);
    case WEIR_WIRE_FIXED32:
        return read_span(decoder, input, sizeof(uint32_t), &span);
    case WEIR_WIRE_LENGTH:
        return read_delimited(decoder, input, &span);
    case WEIR_WIRE_GROUP:
        return skip_group(decoder, input, (uint32_t)(tag >> 3));
    default:
        return refuse(decoder, "field %u has no valid wire type", (unsigned)(tag >> 3));
    }
}

/* A field that this schema lacks is kept as it came, so that it is passed on. */
static bool read_unknown(struct decoder *decoder, struct input *input, ProtobufCMessage *message,
                         uint64_t tag)
{
    const uint8_t *start = input->at;
    if (!skip_value(decoder, input, tag))
        return false;
    ProtobufCMessageUnknownField *unknown =
        weir_builder_extend(&decoder->builder, (void **)&message->unknown_fields,
                            message->n_unknown_fields++, 1, sizeof *unknown);
    if (!unknown)
        return false;
    *unknown = (ProtobufCMessageUnknownField){(uint32_t)(tag >> 3), (ProtobufCWireType)(tag & 7),
                                              (size_t)(input->at - start), (uint8_t *)start};
    return true;
}

static inline const weir_field *find_field(const ProtobufCMessageDescriptor *type, uint32_t number)
{
    if (number <= type->n_fields && type->fields[number - 1].id == number)
        return &type->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(type, number);
}

static bool fail_in(struct decoder *decoder, const ProtobufCMessage *message,
                    const weir_field *field)
{
    return weir_fault_in_field(decoder->builder.fault, field,
                               weir_field_elements(message, field).count - 1);
}

/* `field` is NULL if the type has none of this number. */
static __attribute__((noinline)) bool read_any_field(struct decoder *decoder, struct input *input,
                                                     ProtobufCMessage *message,
                                                     const weir_field *field, uint64_t tag,
                                                     bool *seen)
{
    weir_wire_type type = tag & 7;
    if (field && type == weir_wire_type_of(field)) {
        if (seen)
            seen[field - message->descriptor->fields] = true;
        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            return read_child(decoder, input, message, field) || fail_in(decoder, message, field);
        void *element = weir_builder_element(&decoder->builder, message, field);
        WEIR_IF_SCALAR(field, scalar, {
            if (element && read_scalar(decoder, input, &scalar, element))
                return true;
        });
        return fail_in(decoder, message, field);
    }
    if (field && type == WEIR_WIRE_LENGTH && weir_field_is_repeated(field) &&
        weir_field_is_number(field)) {
        struct input run = {0};
        return (read_delimited(decoder, input, &run) &&
                read_packed(decoder, run, message, field)) ||
               weir_fault_step(decoder->builder.fault, ".%s", field->name);
    }
    return read_unknown(decoder, input, message, tag);
}

/* It gets a copy of the input, so that its caller can keep that in registers. */
WEIR_FOLDED bool read_slowly(struct decoder *decoder, struct input *input,
                             ProtobufCMessage *message, const weir_field *field, uint64_t tag,
                             bool *seen)
{
    struct input rest = *input;
    bool read = read_any_field(decoder, &rest, message, field, tag, seen);
    input->at = rest.at;
    return read;
}

WEIR_FOLDED bool read_field(struct decoder *decoder, struct input *input, ProtobufCMessage *message,
                            const weir_field *field, uint64_t tag, bool *seen)
{
    weir_wire_type type = tag & 7;

    if (field) {
        void *member = weir_field_member(message, field);
        WEIR_IF_PLAIN(field, plain, {
            if (type == weir_wire_type_of(&plain))
                return read_scalar(decoder, input, &plain, member) ||
                       fail_in(decoder, message, field);
        });
    }
    return read_slowly(decoder, input, message, field, tag, seen);
}

/* Reads to the end of the input or, if `group` is not 0, to the end of the group of that number. */
static bool read_fields(struct decoder *decoder, struct input *source, ProtobufCMessage *message,
                        uint32_t group, bool merging)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    bool *seen = NULL;
    if (weir_traits_of(type)->has_required && !merging) {
        seen = weir_builder_checklist(&decoder->builder, type);
        if (!seen)
            return false;
    }
    struct input input = *source;
    while (input.at < input.end || group) {
        uint64_t tag;
        if (!read_tag(decoder, &input, &tag))
            return false;
        if (tag == weir_wire_tag(group, WEIR_WIRE_GROUP_END))
            break;
        if (!read_field(decoder, &input, message, find_field(type, (uint32_t)(tag >> 3)), tag,
                        seen))
            return false;
    }
    source->at = input.at;
    return !seen || weir_builder_check_required(&decoder->builder, type, seen);
}

bool weir_wire_read(weir_builder *builder, ProtobufCMessage *message, const void *data, size_t size)
{
    struct decoder decoder = {.builder = *builder};
    struct input input = {data, size ? (const uint8_t *)data + size : data};
    if (!read_fields(&decoder, &input, message, 0, false))
        return false;
    for (const struct unsorted_map *map = decoder.maps; map; map = map->next) {
        size_t *count = weir_field_quantifier(map->message, map->field);
        void **entries = weir_element_pointer(weir_field_member(map->message, map->field));
        *count = weir_map_normalise(map->field, entries, *count);
    }
    return true;
}
