/* The open streams of a connection, by id. Entries are embedded in their owners, so that a call
 * allocates nothing here. A peer chooses ids, so the hash has a seed that it cannot know. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct weir_table_entry {
    struct weir_table_entry *next;
    uint32_t id;
} weir_table_entry;

typedef struct weir_stream_table {
    weir_table_entry **buckets;
    size_t count;
    uint64_t multiplier;
    unsigned bits; /* there are 2^bits buckets */
} weir_stream_table;

void weir_stream_table_init(weir_stream_table *table, uint64_t seed);
void weir_stream_table_destroy(weir_stream_table *table);

/* The entry's id must not be in the table. */
void weir_stream_table_add(weir_stream_table *table, weir_table_entry *entry);

/* The entry must be in the table. */
void weir_stream_table_remove(weir_stream_table *table, weir_table_entry *entry);

/* The first entry at or after bucket `*cursor`, which it advances; NULL if none. Start at 0 and
 * remove each entry that it gives, to empty a table from which others are removed meanwhile. */
weir_table_entry *weir_stream_table_first(const weir_stream_table *table, size_t *cursor);

static inline weir_table_entry **weir_stream_table_bucket(const weir_stream_table *table,
                                                          uint32_t id)
{
    uint64_t hash = id * table->multiplier;

    /* Ids come in steps of two, which one multiplication spreads badly for some seeds. */
    return &table->buckets[(hash ^ hash >> 32) * table->multiplier >> (64 - table->bits)];
}

static inline weir_table_entry *weir_stream_table_find(const weir_stream_table *table, uint32_t id)
{
    weir_table_entry *entry = *weir_stream_table_bucket(table, id);

    while (entry && entry->id != id)
        entry = entry->next;
    return entry;
}
