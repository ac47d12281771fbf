/* A schema's table of names. */
#include <stdio.h>
#include <stdlib.h>

#include "codec/codec.h"
#include "schema/loader.h"

enum {
    MAX_NAME = 1024
};

void *weir_schema_take(weir_schema *schema, size_t count, size_t size)
{
    schema->arena.allowance = SIZE_MAX; /* what is built is in proportion to what was decoded */
    return memset(weir_arena_take(&schema->arena, count * size + 1), 0, count * size);
}

static weir_error *check_characters(const char *name, bool dotted)
{
    static const char allowed[] =
        ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    size_t length = strspn(name, dotted ? allowed : allowed + 1);
    if (name[length] != '\0' || (length == 0 && !dotted))
        return weir_schema_refuse("the name that starts '%.*s' is not an identifier",
                                  length < 80 ? (int)length : 80, name);
    if (length > MAX_NAME)
        return weir_schema_refuse("the name '%.80s...' is longer than %d bytes", name, MAX_NAME);
    return NULL;
}

weir_error *weir_schema_check_name(const char *name)
{
    return check_characters(name, false);
}

const ProtobufCIntRange *weir_schema_ranges(weir_schema *schema, const void *first, size_t stride,
                                            unsigned count, unsigned *range_count)
{
    ProtobufCIntRange *ranges = weir_schema_take(schema, count + 1, sizeof *ranges);
    int64_t expected = INT64_MIN;
    *range_count = 0;
    for (unsigned i = 0; i < count; i++) {
        int number = *(const int *)((const char *)first + i * stride);
        if (number != expected)
            ranges[(*range_count)++] = (ProtobufCIntRange){number, i};
        expected = (int64_t)number + 1;
    }
    ranges[*range_count].orig_index = count;
    return ranges;
}

struct collector {
    weir_schema *schema;
    const Weir__Descriptor__File *file;
    weir_buffer symbols;
    weir_error *error;
};

/* Returns the full name. */
static const char *collect(struct collector *collector, const char *scope, const char *name,
                           weir_symbol_kind kind, const void *source)
{
    if (!collector->error)
        collector->error = weir_schema_check_name(name);
    if (collector->error)
        return scope;
    size_t size = strlen(scope) + strlen(name) + 2;
    char *full_name = weir_schema_take(collector->schema, size, 1);
    (void)snprintf(full_name, size, "%s%s%s", scope, *scope ? "." : "", name);
    collector->error = check_characters(full_name, true);

    weir_symbol symbol = {.name = full_name, .kind = kind, .file = collector->file};
    symbol.source.any = source;
    weir_buffer_append(&collector->symbols, &symbol, sizeof symbol);
    return full_name;
}

static void collect_message(struct collector *collector, const char *scope,
                            const Weir__Descriptor__Message *message)
{
    scope = collect(collector, scope, message->name, WEIR_SYMBOL_MESSAGE, message);
    for (size_t i = 0; i < message->n_messages; i++)
        collect_message(collector, scope, message->messages[i]);
    for (size_t i = 0; i < message->n_enums; i++)
        collect(collector, scope, message->enums[i]->name, WEIR_SYMBOL_ENUM, message->enums[i]);
}

static void collect_file(struct collector *collector, const Weir__Descriptor__File *file)
{
    collector->file = file;
    collector->schema->has_weir_options |= strcmp(file->name, "weir/options.proto") == 0;
    if (strcmp(file->syntax, "editions") == 0)
        collector->error = weir_schema_refuse(
            "%s uses protobuf editions, which protobuf-c's messages cannot express; replace its "
            "`edition` line with `syntax = \"proto3\";` and remove any `features` options",
            file->name);
    for (size_t i = 0; i < file->n_messages; i++)
        collect_message(collector, file->package, file->messages[i]);
    for (size_t i = 0; i < file->n_enums; i++)
        collect(collector, file->package, file->enums[i]->name, WEIR_SYMBOL_ENUM, file->enums[i]);
    for (size_t i = 0; i < file->n_services; i++)
        collect(collector, file->package, file->services[i]->name, WEIR_SYMBOL_SERVICE,
                file->services[i]);
}

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const weir_symbol *)left)->name, ((const weir_symbol *)right)->name);
}

static weir_error *collect_symbols(weir_schema *schema, const Weir__Descriptor__FileSet *set)
{
    struct collector collector = {.schema = schema};
    weir_buffer_reserve(&collector.symbols, sizeof(weir_symbol));
    for (size_t i = 0; i < set->n_files && !collector.error; i++)
        collect_file(&collector, set->files[i]);
    schema->symbols = (void *)collector.symbols.data;
    schema->symbol_count = collector.symbols.size / sizeof(weir_symbol);
    qsort(schema->symbols, schema->symbol_count, sizeof(weir_symbol), compare_symbols);
    return collector.error;
}

static weir_error *build_symbols(weir_schema *schema)
{
    static weir_error *(*const builders[])(weir_schema *, weir_symbol *) = {
        [WEIR_SYMBOL_MESSAGE] = weir_build_message,
        [WEIR_SYMBOL_ENUM] = weir_build_enum,
        [WEIR_SYMBOL_SERVICE] = weir_build_interface,
    };
    for (size_t i = 0; i < schema->symbol_count; i++) {
        weir_symbol *symbol = &schema->symbols[i];
        weir_error *error = i > 0 && compare_symbols(symbol - 1, symbol) == 0
                                ? weir_schema_refuse("it is declared twice")
                                : builders[symbol->kind](schema, symbol);
        if (error)
            return weir_error_wrap(error, "%s", symbol->name);
    }
    return NULL;
}

weir_error *weir_schema_load(const void *file_descriptor_set, size_t size, weir_schema **schema)
{
    weir_schema *loading = weir_alloc(sizeof *loading);
    weir_value set = weir_none();
    weir_error *error =
        weir_arena_decode(&loading->arena, WEIR_PROTOBUF, &weir__descriptor__file_set__descriptor,
                          file_descriptor_set, size, &set);
    if (!error)
        error = collect_symbols(loading, set.as.object);
    if (!error)
        error = build_symbols(loading);
    if (error)
        weir_schema_free(loading);
    else
        *schema = loading;
    return error;
}

void weir_schema_free(weir_schema *schema)
{
    if (!schema)
        return;
    weir_arena_free(&schema->arena);
    weir_free(schema->symbols);
    weir_free(schema);
}

weir_symbol *weir_schema_find(const weir_schema *schema, const char *name, weir_symbol_kind kind)
{
    weir_symbol wanted = {.name = name + (*name == '.')};
    weir_symbol *found =
        bsearch(&wanted, schema->symbols, schema->symbol_count, sizeof wanted, compare_symbols);
    return found && found->kind == kind ? found : NULL;
}

const ProtobufCMessageDescriptor *weir_schema_message(const weir_schema *schema, const char *name)
{
    const weir_symbol *symbol = weir_schema_find(schema, name, WEIR_SYMBOL_MESSAGE);
    return symbol ? &symbol->built.message : NULL;
}

const ProtobufCEnumDescriptor *weir_schema_enum(const weir_schema *schema, const char *name)
{
    const weir_symbol *symbol = weir_schema_find(schema, name, WEIR_SYMBOL_ENUM);
    return symbol ? &symbol->built.enumeration : NULL;
}

const weir_interface *weir_schema_interface(const weir_schema *schema, const char *name)
{
    const weir_symbol *symbol = weir_schema_find(schema, name, WEIR_SYMBOL_SERVICE);
    return symbol ? &symbol->built.interface : NULL;
}
