/* google.protobuf.FieldMask: one string of paths, "user.displayName,photo". */
#include "json/read.h"
#include "json/write.h"

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

/* Returns false for a path that would read back as another. */
static bool append_camel_case(weir_buffer *out, const char *path)
{
    for (const char *at = path; *at; at++) {
        if (is_upper(*at) || *at == ',' || (*at == '_' && !is_lower(at[1])))
            return false;
        char letter = (char)(*at == '_' ? *++at - 'a' + 'A' : *at);
        weir_buffer_append(out, &letter, 1);
    }
    return *path != '\0';
}

bool weir_json_write_field_mask(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                                const ProtobufCMessage *message)
{
    const weir_field *field = type->fields;
    weir_elements paths = weir_field_elements(message, field);
    weir_buffer joined = {0};
    bool written = paths.count == 0 || paths.first || weir_fault_no_data(writer->fault);
    for (size_t i = 0; written && i < paths.count; i++) {
        const char *path = weir_element_string(field, weir_element_at(field, paths, i));
        weir_buffer_append(&joined, ",", i > 0);
        written = append_camel_case(&joined, path) ||
                  weir_json_cannot_write(writer, "the path \"%.60s\" has no form in JSON", path);
    }
    written = written && weir_json_write_string(writer, weir_buffer_text(&joined));
    weir_buffer_free(&joined);
    return written;
}

static bool add_path(weir_scanner *scanner, ProtobufCMessage *mask, weir_json_text path)
{
    if (path.size == 0 || memchr(path.data, '_', path.size))
        return weir_scanner_refuse(scanner, "\"%.*s\" is not a path in lowerCamelCase",
                                   WEIR_JSON_SHOWN(path));
    void *element = weir_builder_element(scanner->builder, mask, mask->descriptor->fields);
    char *snake = element ? weir_builder_take(scanner->builder, 2 * path.size) : NULL;
    if (!snake)
        return false;
    size_t size = 0;
    for (size_t i = 0; i < path.size; i++) {
        char letter = path.data[i];
        if (is_upper(letter))
            snake[size++] = '_';
        snake[size++] = (char)(is_upper(letter) ? letter - 'A' + 'a' : letter);
    }
    return weir_builder_string(scanner->builder, element, snake, size);
}

bool weir_json_read_field_mask(weir_scanner *scanner, ProtobufCMessage *mask)
{
    weir_json_text text;
    if (!weir_scanner_string(scanner, &text))
        return false;
    for (size_t start = 0; text.size > 0 && start <= text.size;) {
        const char *path = text.data + start;
        const char *comma = memchr(path, ',', text.size - start);
        size_t size = comma ? (size_t)(comma - path) : text.size - start;
        if (!add_path(scanner, mask, (weir_json_text){path, size}))
            return false;
        start += size + 1;
    }
    return true;
}
