#include <math.h>

#include "json/base64.h"
#include "json/read.h"

static bool store_integer(weir_scanner *scanner, const weir_number *number, const weir_field *field,
                          void *element)
{
    unsigned bits = 8 * (unsigned)weir_element_size(field);
    bool is_signed = weir_field_is_signed(field);
    uint64_t most = UINT64_MAX >> (64 - bits + is_signed);
    if (number->negative)
        most = is_signed ? most + 1 : 0;

    uint64_t magnitude;
    if (!weir_number_magnitude(number, &magnitude) || magnitude > most)
        return weir_scanner_refuse(
            scanner, "%.*s is not a whole number in the range of %sint%u",
            WEIR_JSON_SHOWN(((weir_json_text){number->text, number->length})), is_signed ? "" : "u",
            bits);
    weir_element_set_bits(field, element, number->negative ? -magnitude : magnitude);
    return true;
}

static bool is_real(const weir_field *field)
{
    return field->type == PROTOBUF_C_TYPE_DOUBLE || field->type == PROTOBUF_C_TYPE_FLOAT;
}

/* Returns whether what was stored is finite. */
static bool store_real(double real, const weir_field *field, void *element)
{
    if (field->type == PROTOBUF_C_TYPE_FLOAT)
        return isfinite(*(float *)element = (float)real);
    return isfinite(*(double *)element = real);
}

static bool store_number(weir_scanner *scanner, const weir_number *number, const weir_field *field,
                         void *element)
{
    if (!is_real(field))
        return store_integer(scanner, number, field, element);
    return store_real(weir_number_real(number), field, element) ||
           weir_scanner_refuse(scanner, "the number is too large for a %s",
                               field->type == PROTOBUF_C_TYPE_FLOAT ? "float" : "double");
}

static bool parse_special_real(weir_json_text text, const weir_field *field, void *element)
{
    static const struct {
        const char *name;
        double real;
    } specials[] = {{"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
    for (size_t i = 0; i < WEIR_COUNT(specials); i++) {
        if (weir_json_text_is(text, specials[i].name)) {
            store_real(specials[i].real, field, element);
            return true;
        }
    }
    return false;
}

static bool parse_enum_name(weir_json_text text, const ProtobufCEnumDescriptor *type, void *element)
{
    for (unsigned low = 0, high = type->n_value_names; low < high;) {
        unsigned middle = low + (high - low) / 2;
        const ProtobufCEnumValueIndex *entry = &type->values_by_name[middle];
        if (weir_json_text_is(text, entry->name)) {
            *(int *)element = type->values[entry->index].value;
            return true;
        }
        if (strncmp(entry->name, text.data, text.size) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* A number of any kind may be written as a string. */
static bool parse_number(weir_scanner *scanner, weir_json_text text, const weir_field *field,
                         void *element)
{
    weir_number number;
    if (weir_number_scan(text.data, text.data + text.size, &number) && number.length == text.size)
        return store_number(scanner, &number, field, element);
    if (field->type != PROTOBUF_C_TYPE_ENUM)
        return (is_real(field) && parse_special_real(text, field, element)) ||
               weir_scanner_refuse(scanner, "\"%.*s\" is not a number", WEIR_JSON_SHOWN(text));
    const ProtobufCEnumDescriptor *type = field->descriptor;
    return parse_enum_name(text, type, element) ||
           weir_scanner_refuse(scanner, "\"%.*s\" is not a value of %s", WEIR_JSON_SHOWN(text),
                               type->name);
}

static bool parse_bytes(weir_scanner *scanner, weir_json_text text, ProtobufCBinaryData *bytes)
{
    bytes->data = weir_builder_take(scanner->builder, text.size * 3 / 4 + 1);
    return bytes->data && (weir_base64_decode(text.data, text.size, bytes->data, &bytes->len) ||
                           weir_scanner_refuse(scanner, "the text is not base64"));
}

static bool parse_text(weir_scanner *scanner, weir_json_text text, const weir_field *field,
                       void *element)
{
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return weir_builder_string(scanner->builder, element, text.data, text.size);
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return parse_bytes(scanner, text, element);
    return parse_number(scanner, text, field, element);
}

bool weir_json_parse_key(weir_scanner *scanner, weir_json_text text, const weir_field *key,
                         void *element)
{
    if (key->type != PROTOBUF_C_TYPE_BOOL)
        return parse_text(scanner, text, key, element);
    bool truth = weir_json_text_is(text, "true");
    *(protobuf_c_boolean *)element = truth;
    return truth || weir_json_text_is(text, "false") ||
           weir_scanner_refuse(scanner, "the key must be \"true\" or \"false\"");
}

bool weir_json_read_scalar(weir_scanner *scanner, const weir_field *field, void *element)
{
    if (field->type == PROTOBUF_C_TYPE_BOOL) {
        bool truth = weir_scanner_accept(scanner, "true");
        *(protobuf_c_boolean *)element = truth;
        return truth || weir_scanner_accept(scanner, "false") ||
               weir_scanner_expected(scanner, "true or false");
    }
    if (weir_field_is(field, WEIR_FIELD_TAKES_NULL) && weir_scanner_accept(scanner, "null")) {
        weir_element_set_bits(field, element, 0);
        return true;
    }
    if (weir_field_is_number(field) && weir_scanner_peek(scanner) != '"') {
        weir_number number;
        return weir_scanner_number(scanner, &number) &&
               store_number(scanner, &number, field, element);
    }
    weir_json_text text;
    return weir_scanner_string(scanner, &text) && parse_text(scanner, text, field, element);
}
