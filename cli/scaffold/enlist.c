/* Adds services to a manifest, and leaves the user's comments and layout as they are. */
#include "scaffold/scaffold.h"

#include <string.h>
#include <yaml.h>

/* Where entries can be put, as a line of the text, and how far in. */
struct place {
    size_t line, indent;
    bool is_found;
};

static bool is_scalar(const yaml_node_t *node, const char *text, size_t length)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.length == length &&
           memcmp(node->data.scalar.value, text, length) == 0;
}

static const yaml_node_pair_t *find_key(yaml_document_t *document, const yaml_node_t *map,
                                        const char *key, size_t length)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++)
        if (is_scalar(yaml_document_get_node(document, pair->key), key, length))
            return pair;
    return NULL;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static weir_error *find_place(yaml_document_t *document, const char *entries, struct place *place)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const yaml_node_pair_t *pair = find_key(document, root, "services", strlen("services"));
    if (!pair)
        return NULL;
    const yaml_node_t *services = yaml_document_get_node(document, pair->value);

    for (const char *line = entries; *line; line = next_line(line)) {
        size_t length = strcspn(line, ":");
        if (find_key(document, services, line, length))
            return weir_error_new(WEIR_ALREADY_EXISTS, "weir.yaml has a service \"%.*s\" already",
                                  (int)length, line);
    }
    if (is_scalar(services, "", 0)) {
        *place = (struct place){services->start_mark.line + 1, 2, true};
    } else if (services->type == YAML_MAPPING_NODE &&
               services->data.mapping.style == YAML_BLOCK_MAPPING_STYLE) {
        const yaml_node_t *first =
            yaml_document_get_node(document, services->data.mapping.pairs.start->key);
        *place = (struct place){services->end_mark.line, first->start_mark.column, true};
    }
    return NULL;
}

static void insert(weir_buffer *manifest, const char *entries, struct place place)
{
    const char *text = weir_buffer_text(manifest), *rest = text;
    const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
    weir_buffer result = {0};

    for (size_t line = 0; line < place.line; line++)
        rest = next_line(rest);
    weir_buffer_printf(&result, "%.*s%s", (int)(rest - text), text,
                       rest[-1] == '\n' ? "" : newline);
    for (const char *line = entries; *line; line = next_line(line))
        weir_buffer_printf(&result, "%*s%.*s%s", (int)place.indent, "", (int)strcspn(line, "\n"),
                           line, newline);
    weir_buffer_printf(&result, "%s", rest);
    weir_buffer_free(manifest);
    *manifest = result;
}

weir_error *weir_scaffold_enlist(weir_buffer *manifest, const char *entries)
{
    yaml_parser_t parser;
    yaml_document_t document;
    struct place place = {0};
    weir_error *error;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const uint8_t *)weir_buffer_text(manifest),
                                 manifest->size);
    if (yaml_parser_load(&parser, &document)) {
        error = find_place(&document, entries, &place);
        place.is_found &= parser.encoding == YAML_UTF8_ENCODING;
        yaml_document_delete(&document);
    } else {
        error = weir_error_new(WEIR_INVALID_ARGUMENT, "weir.yaml:%zu: %s",
                               parser.problem_mark.line + 1, parser.problem);
    }
    yaml_parser_delete(&parser);

    if (!error && !place.is_found)
        error = weir_error_new(WEIR_INVALID_ARGUMENT,
                               "to be added to, weir.yaml must be UTF-8, and have `services:` with "
                               "its entries on the lines below, not in braces");
    if (!error)
        insert(manifest, entries, place);
    return error;
}
