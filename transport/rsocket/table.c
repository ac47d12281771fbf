#include "rsocket/table.h"

#include <weir/memory.h>

enum {
    INITIAL_BITS = 3
};

static size_t bucket_count(const weir_stream_table *table)
{
    return (size_t)1 << table->bits;
}

static void allocate_buckets(weir_stream_table *table, unsigned bits)
{
    table->bits = bits;
    table->buckets = weir_alloc(bucket_count(table) * sizeof(weir_table_entry *));
}

static void link_entry(weir_stream_table *table, weir_table_entry *entry)
{
    weir_table_entry **bucket = weir_stream_table_bucket(table, entry->id);

    entry->next = *bucket;
    *bucket = entry;
}

static void grow(weir_stream_table *table)
{
    weir_stream_table old = *table;
    weir_table_entry *entry = NULL;
    size_t cursor = 0;

    allocate_buckets(table, old.bits + 1);
    while ((entry = weir_stream_table_first(&old, &cursor))) {
        weir_stream_table_remove(&old, entry);
        link_entry(table, entry);
    }
    weir_stream_table_destroy(&old);
}

void weir_stream_table_init(weir_stream_table *table, uint64_t seed)
{
    *table = (weir_stream_table){.multiplier = (seed ^ 0x9e3779b97f4a7c15U) | 1};
    allocate_buckets(table, INITIAL_BITS);
}

void weir_stream_table_destroy(weir_stream_table *table)
{
    weir_free(table->buckets);
}

void weir_stream_table_add(weir_stream_table *table, weir_table_entry *entry)
{
    if (++table->count > bucket_count(table) / 2)
        grow(table);
    link_entry(table, entry);
}

void weir_stream_table_remove(weir_stream_table *table, weir_table_entry *entry)
{
    weir_table_entry **place = weir_stream_table_bucket(table, entry->id);

    while (*place != entry)
        place = &(*place)->next;
    *place = entry->next;
    table->count--;
}

weir_table_entry *weir_stream_table_first(const weir_stream_table *table, size_t *cursor)
{
    for (; *cursor < bucket_count(table); ++*cursor) {
        if (table->buckets[*cursor])
            return table->buckets[*cursor];
    }
    return NULL;
}
