/* Reads the values that have parts. */
#pragma once

#include "manifest/document.h"
#include "manifest/manifest.h"

struct weir_reader;

/* A table of these ends with zeroes. */
typedef struct weir_key {
    const char *name;
    void (*read)(struct weir_reader *reader, const weir_field *field);
} weir_key;

/* Reads a mapping by two tables, of which the second may be NULL. A key without a
 * value is skipped, and so is one that starts with `x-`. Any other is a mistake. */
void weir_field_read_keys(const weir_field *field, struct weir_reader *reader, const weir_key *keys,
                          const weir_key *more_keys);

/* Reads a command line, or a list of a program and its arguments. */
void weir_field_read_command(const weir_field *field, weir_manifest_command *command);

/* Puts a mapping, or a list of NAME=value, into `entries`. */
void weir_field_read_values(const weir_field *field, weir_words *entries);
