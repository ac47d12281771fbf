/* libyaml accepts repeated keys and cyclic aliases, and takes quadratic time over
 * deep nesting and many anchors. So a file is scanned against limits before it is
 * loaded, and mappings are checked as they are read. */
#include "manifest/document.h"

#include <weir/memory.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    FILE_SIZE_MAX = 1 << 20,
    DEPTH_MAX = 32,
    ANCHORS_MAX = 2000,
    ENTRIES_MAX = 2000,
    VISITS_MAX = 1 << 20,
};

struct source {
    unsigned char *bytes;
    size_t size;
};

void weir_document_fail(weir_document *document, int line, const char *format, ...)
{
    if (document->error)
        return;

    weir_buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    document->error = weir_error_new(WEIR_INVALID_ARGUMENT, "%s:%d: %s", document->path, line,
                                     weir_buffer_text(&cause));
    weir_buffer_free(&cause);
}

static int line_of(yaml_mark_t mark)
{
    return (int)mark.line + 1;
}

static int line_at_offset(const struct source *source, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && i < source->size; i++)
        line += source->bytes[i] == '\n';
    return line;
}

/* The source ends with a NUL, as its buffer is larger than any file. */
static const char *text_from_line(const struct source *source, int line)
{
    const char *text = (const char *)source->bytes;
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    return text;
}

static void fail_to_parse(weir_document *document, const struct source *source,
                          const yaml_parser_t *parser)
{
    int line = line_of(parser->problem_mark);
    const char *text = text_from_line(source, line);
    const char *start = (const char *)source->bytes;
    const char *hard_space = strstr(text_from_line(source, line - 1), "\xc2\xa0");

    if (parser->error == YAML_READER_ERROR)
        weir_document_fail(document, line_at_offset(source, parser->problem_offset),
                           "%s; save the file as UTF-8 text", parser->problem);
    else if (text[strspn(text, " ")] == '\t')
        weir_document_fail(document, line, "this line is indented with a tab; YAML needs spaces");
    else if (strncmp(text, "```", 3) == 0)
        weir_document_fail(document, line, "this line is a Markdown fence; remove it");
    else if (hard_space && hard_space < strchrnul(text, '\n'))
        weir_document_fail(document, line_at_offset(source, (size_t)(hard_space - start)),
                           "this line has a no-break space; YAML needs plain ones");
    else if (parser->context)
        weir_document_fail(document, line, "%s (%s, from line %d)", parser->problem,
                           parser->context, line_of(parser->context_mark));
    else
        weir_document_fail(document, line, "%s", parser->problem);
}

static void read_source(weir_document *document, struct source *source)
{
    FILE *file = fopen(document->path, "rbe");
    if (file)
        source->size = fread(source->bytes, 1, FILE_SIZE_MAX + 1, file);

    if (!file || ferror(file))
        document->error = weir_error_new(WEIR_INVALID_ARGUMENT, "cannot read %s: %s",
                                         document->path, strerror(errno));
    else if (source->size > FILE_SIZE_MAX)
        weir_document_fail(document, 1, "the file is over the limit of 1 MiB");
    if (file)
        (void)fclose(file);
}

static int depth_change(yaml_token_type_t type)
{
    switch (type) {
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
        return 1;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
        return -1;
    default:
        return 0;
    }
}

/* Stops quietly at a mistake in the syntax, which loading will report. */
static void check_limits(weir_document *document, yaml_parser_t *parser)
{
    int depth = 0;
    int anchors = 0;
    yaml_token_t token;

    while (!document->error && depth >= 0 && yaml_parser_scan(parser, &token) && token.type) {
        int line = line_of(token.start_mark);
        depth += depth_change(token.type);
        anchors += token.type == YAML_ANCHOR_TOKEN;
        if (depth > DEPTH_MAX)
            weir_document_fail(document, line, "nesting is over the limit of %d", DEPTH_MAX);
        if (anchors > ANCHORS_MAX)
            weir_document_fail(document, line, "anchors are over the limit of %d", ANCHORS_MAX);
        yaml_token_delete(&token);
    }
}

static void refuse_more_documents(weir_document *document, const struct source *source,
                                  yaml_parser_t *parser)
{
    for (bool has_more = true; has_more && !document->error;) {
        yaml_document_t next;
        if (!yaml_parser_load(parser, &next)) {
            fail_to_parse(document, source, parser);
            return;
        }
        weir_field root = {.node = yaml_document_get_root_node(&next)};
        has_more = root.node != NULL;
        if (has_more && !weir_field_is_null(&root))
            weir_document_fail(document, line_of(next.start_mark),
                               "a second document starts here, and a manifest is one");
        yaml_document_delete(&next);
    }
}

static void start_parser(yaml_parser_t *parser, const struct source *source)
{
    if (!yaml_parser_initialize(parser))
        abort();
    yaml_parser_set_input_string(parser, source->bytes, source->size);
}

static void load(weir_document *document, const struct source *source)
{
    yaml_parser_t parser;
    start_parser(&parser, source);
    check_limits(document, &parser);
    yaml_parser_delete(&parser);
    if (document->error)
        return;

    start_parser(&parser, source);
    if (yaml_parser_load(&parser, &document->yaml))
        refuse_more_documents(document, source, &parser);
    else
        fail_to_parse(document, source, &parser);
    yaml_parser_delete(&parser);
}

bool weir_document_open(weir_document *document, const char *path, weir_field *root)
{
    *document = (weir_document){.path = path};
    struct source source = {.bytes = weir_alloc(FILE_SIZE_MAX + 1)};
    read_source(document, &source);
    if (!document->error)
        load(document, &source);
    weir_free(source.bytes);

    yaml_node_t *node = yaml_document_get_root_node(&document->yaml);
    if (!node)
        weir_document_fail(document, 1, "the file is empty; a manifest needs \"services\"");
    *root = (weir_field){document, "manifest", node, node ? line_of(node->start_mark) : 1};
    return !document->error;
}

weir_error *weir_document_close(weir_document *document)
{
    yaml_document_delete(&document->yaml);
    return document->error;
}

/* ---- Lists and mappings ---- */

static weir_field child(const weir_field *parent, int index)
{
    weir_document *document = parent->document;
    yaml_node_t *node = yaml_document_get_node(&document->yaml, index);

    if (++document->visits > VISITS_MAX)
        weir_document_fail(document, parent->line, "aliases expand to over %d values", VISITS_MAX);
    return (weir_field){document, parent->key, node, line_of(node->start_mark)};
}

void weir_field_each_item(const weir_field *field, weir_field_fn *visit, void *context)
{
    if (field->node->type != YAML_SEQUENCE_NODE) {
        visit(context, field);
        return;
    }
    for (yaml_node_item_t *index = field->node->data.sequence.items.start;
         index < field->node->data.sequence.items.top && !field->document->error; index++) {
        weir_field item = child(field, *index);
        visit(context, &item);
    }
}

/* A mapping's own entries come first, and so win over merged ones. */
struct entries {
    weir_field fields[ENTRIES_MAX];
    size_t count;
    int depth;
};

static void add_entry(struct entries *entries, size_t first_own, const weir_field *entry)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (strcmp(entries->fields[i].key, entry->key) != 0)
            continue;
        if (i >= first_own)
            weir_document_fail(entry->document, entry->line,
                               "\"%s\" is repeated; it is also on line %d", entry->key,
                               entries->fields[i].line);
        return;
    }
    if (entries->count == ENTRIES_MAX)
        weir_document_fail(entry->document, entry->line, "keys are over the limit of %d",
                           ENTRIES_MAX);
    else
        entries->fields[entries->count++] = *entry;
}

static weir_field entry_of(const weir_field *mapping, const yaml_node_pair_t *pair)
{
    weir_field key = child(mapping, pair->key);
    weir_field entry = child(mapping, pair->value);

    if (key.node->type != YAML_SCALAR_NODE)
        weir_document_fail(key.document, key.line, "a key must be a name");
    entry.key = weir_field_text(&key);
    entry.line = key.line;
    return entry;
}

static void gather(void *context, const weir_field *mapping)
{
    struct entries *entries = context;
    weir_document *document = mapping->document;

    if (mapping->node->type != YAML_MAPPING_NODE)
        weir_field_expect(mapping, "a mapping of `key: value` pairs");
    if (entries->depth == DEPTH_MAX)
        weir_document_fail(document, mapping->line, "this mapping is merged into itself");
    if (document->error)
        return;

    size_t first_own = entries->count;
    weir_field merge = {0};
    for (yaml_node_pair_t *pair = mapping->node->data.mapping.pairs.start;
         pair < mapping->node->data.mapping.pairs.top && !document->error; pair++) {
        weir_field entry = entry_of(mapping, pair);
        if (strcmp(entry.key, "<<") != 0)
            add_entry(entries, first_own, &entry);
        else if (merge.node)
            weir_document_fail(document, entry.line, "\"<<\" is repeated; write `<<: [*a, *b]`");
        else
            merge = entry;
    }
    if (merge.node) {
        entries->depth++;
        weir_field_each_item(&merge, gather, entries);
        entries->depth--;
    }
}

void weir_field_each_entry(const weir_field *field, weir_field_fn *visit, void *context)
{
    struct entries *entries = weir_alloc(sizeof *entries);
    gather(entries, field);
    for (size_t i = 0; i < entries->count && !field->document->error; i++)
        visit(context, &entries->fields[i]);
    weir_free(entries);
}
