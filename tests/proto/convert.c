/* Converts messages for agreement.py. Each line in is "TYPE FROM TO HEX", where FROM and TO are
 * json or protobuf, and each line out is "ok HEX" or "error MESSAGE". The types are those of the
 * FileDescriptorSet named as the argument, or else the generated ones. */
#include <stdio.h>
#include <stdlib.h>

#include "legacy.weir.h"
#include "modern.weir.h"
#include "schema/registry.h"

static weir_schema *load(const char *path)
{
    static uint8_t set[1 << 22];
    FILE *file = fopen(path, "rb");
    weir_schema *schema;
    if (!file || weir_schema_load(set, fread(set, 1, sizeof set, file), &schema) || fclose(file))
        abort();
    return schema;
}

static weir_encoding next_encoding(char **line)
{
    return strcmp(strsep(line, " "), "json") == 0 ? WEIR_JSON : WEIR_PROTOBUF;
}

static int nibble(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static void convert(const weir_schema *schema, char *line)
{
    const char *name = strsep(&line, " ");
    const ProtobufCMessageDescriptor *type =
        schema                        ? weir_schema_message(schema, name)
        : strcmp(name, "Record") == 0 ? &record__descriptor
                                      : weir_find_message_type(&modern__tree__descriptor, name);
    weir_encoding from = next_encoding(&line);
    weir_encoding to = next_encoding(&line);
    size_t size = strlen(line) / 2;
    for (size_t i = 0; i < size; i++)
        line[i] = (char)(nibble(line[2 * i]) << 4 | nibble(line[2 * i + 1]));

    weir_value message = weir_none();
    weir_buffer out = {0};
    weir_error *error = weir_message_decode(from, type, line, size, &message);
    if (!error)
        error = weir_message_encode(to, weir_message_of(message), &out);
    printf("%s %s", error ? "error" : "ok", error ? error->message : "");
    for (size_t i = 0; i < out.size; i++) {
        putchar("0123456789abcdef"[out.data[i] >> 4]);
        putchar("0123456789abcdef"[out.data[i] & 15]);
    }
    putchar('\n');
    weir_error_unref(error);
    weir_buffer_free(&out);
    weir_drop(message);
}

int main(int argc, char **argv)
{
    weir_schema *schema = argc > 1 ? load(argv[1]) : NULL;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;)
        convert(schema, line);
    free(line);
    weir_schema_free(schema);
    return 0;
}
