/* An entry is a type, a length in three bytes, and a body. A well-known type is one byte with its
 * top bit set. Any other is a name, after a byte that holds its length less one. */
#include "rsocket/composite.h"

#include <assert.h>

#define MIME_AUTHENTICATION "message/x.rsocket.authentication.v0"
#define MIME_TIMEOUT "message/x.weir.timeout"
#define MIME_TRACEPARENT "message/x.weir.traceparent"
#define MIME_HEADER "message/x.weir.header"
#define MIME_PEER "message/x.weir.peer"
#define MIME_DRAINING "message/x.weir.draining"
#define MIME_NO_ITEM "message/x.weir.no-item"

enum {
    WELL_KNOWN = 0x80,
    TYPE_AUTHENTICATION = WELL_KNOWN | 0x7c,
    TYPE_ROUTING = WELL_KNOWN | 0x7e,
    AUTHENTICATION_BEARER = WELL_KNOWN | 0x01,
    LENGTH_SIZE = 3,
    TIMEOUT_SIZE = 8
};

/* Far enough away to be no limit, and near enough to add to any clock. */
static const uint64_t longest_timeout = INT64_MAX / 4;

struct entry {
    uint32_t type;
    weir_bytes name; /* empty for a well-known type */
    weir_bytes body;
};

static inline bool take_entry(weir_bytes *rest, struct entry *entry)
{
    *entry = (struct entry){0};
    return weir_bytes_take_number(rest, 1, &entry->type) &&
           ((entry->type & WELL_KNOWN) || weir_bytes_take(rest, entry->type + 1, &entry->name)) &&
           weir_bytes_take_counted(rest, LENGTH_SIZE, &entry->body);
}

static bool parse_authentication(weir_bytes body, weir_composite *metadata)
{
    uint32_t scheme = 0;

    if (!weir_bytes_take_number(&body, 1, &scheme))
        return false;
    if (scheme == AUTHENTICATION_BEARER)
        metadata->token = body;
    return true;
}

static bool parse_timeout(weir_bytes body, weir_composite *metadata)
{
    if (body.size != TIMEOUT_SIZE)
        return false;
    uint64_t nanoseconds = weir_load_long(body.data);
    metadata->timeout = (weir_time)(nanoseconds < longest_timeout ? nanoseconds : longest_timeout);
    return true;
}

static bool parse_header(weir_bytes body, weir_bytes *key, weir_bytes *value)
{
    *value = body;
    return weir_bytes_take_counted(value, 1, key);
}

/* `from_here` is the metadata from this entry to its end. */
static bool parse_entry(const struct entry *entry, weir_bytes from_here, weir_composite *metadata)
{
    weir_bytes key;
    weir_bytes value;

    if (entry->type == TYPE_ROUTING || weir_bytes_equal(entry->name, WEIR_MIME_ROUTING))
        return weir_composite_parse_routing(entry->body, metadata);
    if (entry->type == TYPE_AUTHENTICATION || weir_bytes_equal(entry->name, MIME_AUTHENTICATION))
        return parse_authentication(entry->body, metadata);
    if (weir_bytes_equal(entry->name, MIME_TIMEOUT))
        return parse_timeout(entry->body, metadata);
    if (weir_bytes_equal(entry->name, MIME_HEADER)) {
        if (metadata->headers.size == 0)
            metadata->headers = from_here;
        return parse_header(entry->body, &key, &value);
    }
    if (weir_bytes_equal(entry->name, MIME_TRACEPARENT))
        metadata->traceparent = entry->body;
    else if (weir_bytes_equal(entry->name, MIME_NO_ITEM))
        metadata->no_item = true;
    else if (weir_bytes_equal(entry->name, MIME_PEER))
        metadata->from_weir = true;
    else if (weir_bytes_equal(entry->name, MIME_DRAINING))
        metadata->draining = true;
    return true;
}

bool weir_composite_parse(weir_bytes entries, weir_composite *metadata)
{
    while (entries.size > 0) {
        weir_bytes from_here = entries;
        struct entry entry;

        if (!take_entry(&entries, &entry) || !parse_entry(&entry, from_here, metadata))
            return false;
    }
    return true;
}

bool weir_composite_parse_routing(weir_bytes tags, weir_composite *metadata)
{
    return tags.size == 0 || metadata->route.size > 0 ||
           weir_bytes_take_counted(&tags, 1, &metadata->route);
}

bool weir_composite_next_header(weir_bytes *rest, weir_bytes *key, weir_bytes *value)
{
    struct entry entry;

    while (take_entry(rest, &entry)) {
        if (weir_bytes_equal(entry.name, MIME_HEADER))
            return parse_header(entry.body, key, value);
    }
    return false;
}

/* These two append an entry, and return the room for its body. */

static inline uint8_t *append_well_known(weir_buffer *out, uint32_t type, size_t size)
{
    uint8_t *to = weir_buffer_extend(out, 1 + LENGTH_SIZE + size);

    return weir_store_number(weir_store_number(to, 1, type), LENGTH_SIZE, (uint32_t)size);
}

static inline uint8_t *append_named(weir_buffer *out, const char *type, size_t size)
{
    weir_bytes name = weir_bytes_of(type);
    uint8_t *to = weir_buffer_extend(out, 1 + name.size + LENGTH_SIZE + size);

    to = weir_store_number(to, 1, (uint32_t)name.size - 1);
    return weir_store_number(weir_store_bytes(to, name), LENGTH_SIZE, (uint32_t)size);
}

static uint8_t *store_name(uint8_t *to, weir_bytes name)
{
    assert(name.size <= WEIR_METADATA_MAX_NAME);
    return weir_store_bytes(weir_store_number(to, 1, (uint32_t)name.size), name);
}

void weir_composite_write(weir_buffer *out, const weir_composite *metadata)
{
    if (metadata->route.size > 0)
        store_name(append_well_known(out, TYPE_ROUTING, 1 + metadata->route.size), metadata->route);
    if (metadata->token.size > 0) {
        uint8_t *to = append_well_known(out, TYPE_AUTHENTICATION, 1 + metadata->token.size);
        weir_store_bytes(weir_store_number(to, 1, AUTHENTICATION_BEARER), metadata->token);
    }
    if (metadata->timeout > 0)
        weir_store_long(append_named(out, MIME_TIMEOUT, TIMEOUT_SIZE), (uint64_t)metadata->timeout);
    if (metadata->traceparent.size > 0)
        weir_store_bytes(append_named(out, MIME_TRACEPARENT, metadata->traceparent.size),
                         metadata->traceparent);
    if (metadata->no_item)
        append_named(out, MIME_NO_ITEM, 0);
    if (metadata->from_weir)
        append_named(out, MIME_PEER, 0);
    if (metadata->draining)
        append_named(out, MIME_DRAINING, 0);
}

void weir_composite_write_header(weir_buffer *out, weir_bytes key, weir_bytes value)
{
    uint8_t *to = append_named(out, MIME_HEADER, 1 + key.size + value.size);

    weir_store_bytes(store_name(to, key), value);
}
