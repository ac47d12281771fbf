/* JSON to messages. Depth and memory have the limits of the binary decoder. */
#include "json/read.h"

#include "message/map.h"
#include "json/json.h"

/* The field that an array or a map is read into. */
struct place {
    ProtobufCMessage *message;
    const weir_field *field;
};

/* Adds a message to the field, and goes down into it. */
static ProtobufCMessage *open_child(weir_builder *builder, struct place place)
{
    void **element = weir_builder_element(builder, place.message, place.field);
    if (!element || !weir_builder_descend(builder))
        return NULL;
    return *element = weir_builder_message(builder, place.field->descriptor);
}

static bool read_element(weir_scanner *scanner, struct place place)
{
    if (place.field->type != PROTOBUF_C_TYPE_MESSAGE) {
        void *element = weir_builder_element(scanner->builder, place.message, place.field);
        return element && weir_json_read_scalar(scanner, place.field, element);
    }
    ProtobufCMessage *child = open_child(scanner->builder, place);
    bool read = child && weir_json_read_message(scanner, child);
    scanner->builder->depth--;
    return read;
}

static bool read_list_element(weir_scanner *scanner, void *context)
{
    const struct place *list = context;
    size_t index = weir_field_elements(list->message, list->field).count;
    return read_element(scanner, *list) || weir_fault_step(scanner->builder->fault, "[%zu]", index);
}

static bool read_entry(weir_scanner *scanner, weir_json_text text, void *context)
{
    const struct place *map = context;
    const weir_field *key = weir_map_key(map->field);
    ProtobufCMessage *entry = open_child(scanner->builder, *map);
    bool read = entry && weir_json_parse_key(scanner, text, key, weir_field_member(entry, key)) &&
                read_element(scanner, (struct place){entry, weir_map_value(map->field)});
    scanner->builder->depth--;
    return read || weir_fault_step(scanner->builder->fault, "[\"%.*s\"]", WEIR_JSON_SHOWN(text));
}

static bool read_map(weir_scanner *scanner, struct place map)
{
    if (!weir_scanner_object(scanner, read_entry, &map))
        return false;
    weir_elements entries = weir_field_elements(map.message, map.field);
    return entries.count < 2 ||
           weir_map_normalise(map.field, (void **)entries.first, entries.count) == entries.count ||
           weir_scanner_refuse(scanner, "a key is given twice");
}

bool weir_json_read_field(weir_scanner *scanner, ProtobufCMessage *message, const weir_field *field)
{
    struct place place = {message, field};
    if (weir_field_is(field, WEIR_FIELD_MAP))
        return read_map(scanner, place);
    if (weir_field_is_repeated(field))
        return weir_scanner_array(scanner, read_list_element, &place);
    return read_element(scanner, place);
}

struct object {
    ProtobufCMessage *message;
    bool *seen;
    unsigned expected; /* the field after the last one, since most writers keep their order */
    bool in_any;
};

static const weir_field *find_field(const struct object *object, weir_json_text name)
{
    const ProtobufCMessageDescriptor *type = object->message->descriptor;
    for (unsigned i = 0, index = object->expected; i < type->n_fields; i++, index++) {
        index = index == type->n_fields ? 0 : index;
        if (weir_json_text_is(name, weir_field_json_name(&type->fields[index])))
            return &type->fields[index];
    }
    for (unsigned i = 0; i < type->n_fields; i++) {
        if (weir_json_text_is(name, type->fields[i].name))
            return &type->fields[i];
    }
    return NULL;
}

static bool read_known_member(weir_scanner *scanner, struct object *object, const weir_field *field)
{
    const ProtobufCMessageDescriptor *type = object->message->descriptor;
    unsigned index = (unsigned)(field - type->fields);
    object->expected = index + 1;
    if (object->seen[index])
        return weir_scanner_refuse(scanner, "the field is given twice");
    bool takes_null = weir_field_is(field, WEIR_FIELD_TAKES_NULL) && !weir_field_is_repeated(field);
    if (!takes_null && weir_scanner_accept(scanner, "null"))
        return true;
    object->seen[index] = true;

    const uint32_t *chosen = weir_field_quantifier(object->message, field);
    if (weir_field_is_in_oneof(field) && *chosen != 0)
        return weir_scanner_refuse(scanner, "it shares a oneof with %s, which is also given",
                                   protobuf_c_message_descriptor_get_field(type, *chosen)->name);
    return weir_json_read_field(scanner, object->message, field);
}

static bool refuse_unknown_field(weir_scanner *scanner, const ProtobufCMessageDescriptor *type)
{
    enum {
        MOST_SHOWN = 90 /* characters */
    };
    weir_buffer names = {0};

    for (unsigned i = 0; i < type->n_fields; i++) {
        bool is_full = names.size > MOST_SHOWN;
        weir_buffer_printf(&names, "%s%s", i ? ", " : "; it has ",
                           is_full ? "..." : weir_field_json_name(&type->fields[i]));
        if (is_full)
            break;
    }
    weir_builder_refuse(scanner->builder, "%s has no such field%s", type->name,
                        weir_buffer_text(&names));
    weir_buffer_free(&names);
    return false;
}

static bool read_member(weir_scanner *scanner, weir_json_text name, void *context)
{
    struct object *object = context;
    if (object->in_any && weir_json_text_is(name, "@type"))
        return weir_scanner_skip(scanner);
    const weir_field *field = find_field(object, name);
    bool read = field ? read_known_member(scanner, object, field)
                      : refuse_unknown_field(scanner, object->message->descriptor);
    return read || weir_fault_step(scanner->builder->fault, ".%.*s", WEIR_JSON_SHOWN(name));
}

bool weir_json_read_fields(weir_scanner *scanner, ProtobufCMessage *message, bool in_any)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    struct object object = {.message = message, .in_any = in_any};
    object.seen = weir_builder_checklist(scanner->builder, type);
    return object.seen && weir_scanner_object(scanner, read_member, &object) &&
           (!weir_traits_of(type)->has_required ||
            weir_builder_check_required(scanner->builder, type, object.seen));
}

bool weir_json_read_message(weir_scanner *scanner, ProtobufCMessage *message)
{
    switch (weir_traits_of(message->descriptor)->json_form) {
    case WEIR_JSON_UNWRAPPED:
        return weir_json_read_field(scanner, message, message->descriptor->fields);
    case WEIR_JSON_VALUE:
        return weir_json_read_value(scanner, message);
    case WEIR_JSON_ANY:
        return weir_json_read_any(scanner, message);
    case WEIR_JSON_TIMESTAMP:
        return weir_json_read_timestamp(scanner, message);
    case WEIR_JSON_DURATION:
        return weir_json_read_duration(scanner, message);
    case WEIR_JSON_FIELD_MASK:
        return weir_json_read_field_mask(scanner, message);
    default:
        return weir_json_read_fields(scanner, message, false);
    }
}

static bool is_utf16(const uint8_t *data, size_t size)
{
    return size >= 2 && (data[0] >= 0xfe || (data[0] == 0) != (data[1] == 0));
}

bool weir_json_read(weir_builder *builder, ProtobufCMessage *message, const void *data, size_t size)
{
    weir_scanner scanner = {.at = data, .start = data, .builder = builder};
    scanner.end = scanner.at + size;
    if (is_utf16(data, size))
        return weir_scanner_refuse(&scanner, "JSON must be UTF-8, and this looks like UTF-16");
    if (weir_scanner_accept(&scanner, "\xef\xbb\xbf")) /* a byte order mark */
        scanner.start = scanner.at;
    if (!weir_json_read_message(&scanner, message))
        return false;
    weir_scanner_peek(&scanner);
    return scanner.at == scanner.end || weir_scanner_expected(&scanner, "nothing more");
}
