#include "manifest/compound.h"

#include <weir/memory.h>

#include <string.h>

enum {
    VALUES_MAX = 1000,
    VALUE_SIZE_MAX = 100000
};

struct lookup {
    struct weir_reader *reader;
    const weir_key *tables[2];
};

/* ---- Mappings of known keys ---- */

static void refuse_key(const struct lookup *lookup, const weir_field *field)
{
    weir_words names = {0};
    for (size_t i = 0; i < 2; i++) {
        for (const weir_key *key = lookup->tables[i]; key && key->name; key++)
            weir_words_add(&names, "%s", key->name);
    }
    const char *nearest = weir_words_nearest(&names, field->key);
    char *all = weir_words_join(&names, ", ");

    if (nearest)
        weir_document_fail(field->document, field->line, "unknown key \"%s\"; did you mean \"%s\"?",
                           field->key, nearest);
    else
        weir_document_fail(field->document, field->line, "unknown key \"%s\"; the keys here are %s",
                           field->key, all);
    weir_free(all);
    weir_words_clear(&names);
}

static void read_entry(void *context, const weir_field *field)
{
    const struct lookup *lookup = context;
    if (strncmp(field->key, "x-", 2) == 0)
        return; /* a place for anchors */

    for (size_t i = 0; i < 2; i++) {
        for (const weir_key *key = lookup->tables[i]; key && key->name; key++) {
            if (strcmp(key->name, field->key) != 0)
                continue;
            if (!weir_field_is_null(field))
                key->read(lookup->reader, field);
            return;
        }
    }
    refuse_key(lookup, field);
}

void weir_field_read_keys(const weir_field *field, struct weir_reader *reader, const weir_key *keys,
                          const weir_key *more_keys)
{
    weir_field_each_entry(field, read_entry, &(struct lookup){reader, {keys, more_keys}});
}

/* ---- Commands ---- */

static void add_word(void *words, const weir_field *field)
{
    weir_words_add(words, "%s", weir_field_text(field));
}

static void read_command_line(weir_manifest_command *command, const weir_field *field)
{
    char *line = weir_strdup(weir_field_text(field));
    for (size_t size = strlen(line); size && line[size - 1] == '\n';)
        line[--size] = '\0';

    weir_split split = weir_words_split(&command->words, line);
    if (split == WEIR_SPLIT_UNCLOSED_QUOTE)
        weir_document_fail(field->document, field->line, "\"%s\" has a quote that is never closed",
                           field->key);
    /* To a shell, a bare first word may be a keyword or a built-in command. */
    if (command->words.count && (split == WEIR_SPLIT_PLAIN || strchr(*command->words.items, '/')))
        command->program = weir_strdup(*command->words.items);
    if (split == WEIR_SPLIT_SHELL) {
        weir_words_clear(&command->words);
        weir_words_split(&command->words, "/bin/sh -c");
        weir_words_add(&command->words, "%s", line);
    }
    weir_free(line);
}

void weir_field_read_command(const weir_field *field, weir_manifest_command *command)
{
    command->line = field->line;
    if (field->node->type == YAML_SCALAR_NODE) {
        read_command_line(command, field);
    } else if (field->node->type == YAML_SEQUENCE_NODE) {
        weir_field_each_item(field, add_word, &command->words);
        command->program = command->words.count ? weir_strdup(*command->words.items) : NULL;
    }
    if (!command->words.count)
        weir_field_expect(field, "a command line, or a list of a program and its arguments");
}

/* ---- Names and values ---- */

static void put_entry(weir_words *entries, const weir_field *field, const char *entry)
{
    if (strlen(entry) > VALUE_SIZE_MAX)
        weir_document_fail(field->document, field->line, "a value is over the limit of %d bytes",
                           VALUE_SIZE_MAX);
    else if (entries->count == VALUES_MAX)
        weir_document_fail(field->document, field->line, "values are over the limit of %d",
                           VALUES_MAX);
    else
        weir_words_put(entries, entry);
}

static void put_pair(void *entries, const weir_field *field)
{
    if (!*field->key || strchr(field->key, '='))
        weir_document_fail(field->document, field->line,
                           "\"%s\" cannot be a name; write `NAME: value`", field->key);
    char *entry = weir_format("%s=%s", field->key, weir_field_text(field));
    put_entry(entries, field, entry);
    weir_free(entry);
}

static void put_assignment(void *entries, const weir_field *field)
{
    const char *entry = weir_field_text(field);
    if (*entry == '=' || !strchr(entry, '='))
        weir_field_expect(field, "`NAME: value` pairs, or a list of NAME=value");
    put_entry(entries, field, entry);
}

void weir_field_read_values(const weir_field *field, weir_words *entries)
{
    if (field->node->type == YAML_MAPPING_NODE)
        weir_field_each_entry(field, put_pair, entries);
    else
        weir_field_each_item(field, put_assignment, entries);
}
