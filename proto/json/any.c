/* google.protobuf.Any: the packed message's members after "@type" or, if it has a JSON form of its
 * own, that form as "value". */
#include "codec/codec.h"
#include "codec/wire.h"
#include "schema/registry.h"
#include "json/read.h"
#include "json/write.h"

/* Each level goes over all that is inside it again. */
enum {
    MOST_NESTED = 16
};

static const char **type_url(const ProtobufCMessageDescriptor *type, const ProtobufCMessage *any)
{
    return weir_field_member(any, &type->fields[0]);
}

static ProtobufCBinaryData *content(const ProtobufCMessageDescriptor *type,
                                    const ProtobufCMessage *any)
{
    return weir_field_member(any, &type->fields[1]);
}

static bool has_own_form(const ProtobufCMessageDescriptor *type)
{
    return weir_traits_of(type)->json_form != WEIR_JSON_OBJECT;
}

/* An empty message of the type that `url` names, one level down. */
static ProtobufCMessage *open_content(weir_builder *builder, const ProtobufCMessageDescriptor *any,
                                      const char *url, unsigned nested)
{
    const char *slash = strrchr(url, '/');
    const ProtobufCMessageDescriptor *type = weir_find_message_type(any, slash ? slash + 1 : url);
    if (!type)
        weir_builder_refuse(builder, "the type \"%.120s\" is not known to this program", url);
    else if (nested > MOST_NESTED)
        weir_builder_refuse(builder, "Any nests more than %d levels deep", MOST_NESTED);
    else if (weir_builder_descend(builder))
        return weir_builder_message(builder, type);
    return NULL;
}

struct survey {
    const char *url;
    size_t members;
};

static bool survey_member(weir_scanner *scanner, weir_json_text key, void *context)
{
    struct survey *survey = context;
    survey->members++;
    if (!weir_json_text_is(key, "@type"))
        return weir_scanner_skip(scanner);
    if (survey->url)
        return weir_scanner_refuse(scanner, "\"@type\" is given twice");
    weir_json_text url;
    return weir_scanner_string(scanner, &url) &&
           weir_builder_string(scanner->builder, &survey->url, url.data, url.size);
}

static bool read_own_form(weir_scanner *scanner, weir_json_text key, void *message)
{
    if (weir_json_text_is(key, "@type"))
        return weir_scanner_skip(scanner);
    if (!weir_json_text_is(key, "value"))
        return weir_scanner_refuse(scanner, "expected \"value\", but found \"%.*s\"",
                                   WEIR_JSON_SHOWN(key));
    return weir_json_read_message(scanner, message) ||
           weir_fault_step(scanner->builder->fault, ".value");
}

static bool read_content(weir_scanner *scanner, ProtobufCMessage *message, size_t members)
{
    if (!has_own_form(message->descriptor))
        return weir_json_read_fields(scanner, message, true);
    if (members != 2)
        return weir_scanner_refuse(scanner, "an Any of %s has just \"@type\" and \"value\"",
                                   message->descriptor->name);
    return weir_scanner_object(scanner, read_own_form, message);
}

static bool pack(weir_builder *builder, const ProtobufCMessage *message, ProtobufCBinaryData *bytes)
{
    weir_buffer packed = {0};
    weir_error *error = weir_message_encode(WEIR_PROTOBUF, message, &packed);

    *bytes = (ProtobufCBinaryData){packed.size};
    if (error)
        weir_builder_refuse(builder, "%s", error->message);
    else if ((bytes->data = weir_builder_take(builder, packed.size + 1)))
        memcpy(bytes->data, packed.data, packed.size);
    weir_error_unref(error);
    weir_buffer_free(&packed);
    return bytes->data;
}

/* "@type" may come last, so the object is read twice. */
bool weir_json_read_any(weir_scanner *scanner, ProtobufCMessage *any)
{
    const char *start = scanner->at;
    struct survey survey = {0};
    if (!weir_scanner_object(scanner, survey_member, &survey))
        return false;
    if (!survey.url)
        return survey.members == 0 || weir_scanner_refuse(scanner, "an Any needs \"@type\"");
    scanner->at = start;
    *type_url(any->descriptor, any) = survey.url;

    weir_builder *builder = scanner->builder;
    ProtobufCMessage *message = open_content(builder, any->descriptor, survey.url, ++scanner->anys);
    bool read = message && read_content(scanner, message, survey.members) &&
                pack(builder, message, content(any->descriptor, any));
    scanner->anys--;
    builder->depth--;
    return read;
}

static bool write_content(weir_json_writer *writer, const ProtobufCMessage *message)
{
    if (!has_own_form(message->descriptor))
        return weir_json_write_fields(writer, message->descriptor, message, true);
    return weir_json_put(writer, ",\"value\":") &&
           weir_json_write_message(writer, message->descriptor, message);
}

bool weir_json_write_any(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                         const ProtobufCMessage *message)
{
    const char *url = weir_element_string(type->fields, type_url(type, message));
    const ProtobufCBinaryData *bytes = content(type, message);
    if (*url == '\0' && bytes->len == 0)
        return weir_json_put(writer, "{}");
    if (bytes->len > 0 && !bytes->data)
        return weir_fault_no_data(writer->fault);

    weir_arena arena = {0};
    weir_arena_reset(&arena, bytes->len);
    weir_builder builder = {.arena = &arena, .fault = writer->fault, .depth = writer->depth};
    weir_json_writer inner = {writer->out, writer->fault, writer->depth + 1, writer->anys + 1};
    ProtobufCMessage *packed = open_content(&builder, type, url, inner.anys);
    bool written = packed && weir_wire_read(&builder, packed, bytes->data, bytes->len) &&
                   weir_json_put(writer, "{\"@type\":") && weir_json_write_string(writer, url) &&
                   write_content(&inner, packed) && weir_json_put(writer, "}");
    weir_arena_free(&arena);
    return written;
}
