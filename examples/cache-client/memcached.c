/* All the state lives on the shared loop, so it needs no lock. Requests go into one emitter, which
 * is the connection's output, and those that come together leave in one write. */
#include "memcached.h"
#include "protocol.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    MOST_PENDING = 16384
};

struct memcached {
    char *url;
    weir_time timeout;
    weir_scope *scope;    /* the connection's, or NULL */
    weir_emitter *output; /* likewise */
    uint32_t last_id;
    size_t pending_count;
    struct pending *pending[MOST_PENDING]; /* by id */
};

/* It lives in its request's scope. */
struct pending {
    struct memcached *client;
    uint32_t id;
    weir_emitter *reply;
};

/* ---- The connection ---- */

static void on_reply(void *context, weir_value item)
{
    struct memcached *self = context;
    weir_bytes frame = weir_as_bytes(item);
    struct memcached_header header = {0};

    if (frame.size >= sizeof header)
        memcpy(&header, frame.data, sizeof header);
    size_t value_at = sizeof header + header.extras_size + ntohs(header.key_size);
    if (header.magic != MEMCACHED_REPLY || value_at > frame.size) {
        weir_fail(WEIR_DATA_LOSS, "%s does not speak memcached's binary protocol", self->url);
        return;
    }
    const struct pending *pending = self->pending[header.id % MOST_PENDING];
    if (!pending || pending->id != header.id)
        return; /* its caller has given up */

    weir_bytes value = {frame.data + value_at, frame.size - value_at};
    int status = ntohs(header.status);
    if (status == MEMCACHED_OK && header.opcode == MEMCACHED_GET)
        weir_emitter_next(pending->reply, weir_bytes_value(&value));
    else if (status == MEMCACHED_OK || status == MEMCACHED_NO_SUCH_KEY)
        weir_emitter_complete(pending->reply);
    else
        weir_emitter_fail(
            pending->reply,
            weir_error_new(status == MEMCACHED_TOO_LARGE ? WEIR_RESOURCE_EXHAUSTED : WEIR_UNKNOWN,
                           "memcached says: %.*s", (int)value.size, value.data));
}

static void disconnect(void *context)
{
    struct memcached *self = context;

    if (self->scope)
        weir_scope_end(self->scope);
    weir_emitter_unref(self->output);
    self->scope = NULL;
    self->output = NULL;
}

static void on_lost(void *context, const weir_error *error)
{
    struct memcached *self = context;

    disconnect(self);
    for (size_t i = 0; i < MOST_PENDING; i++)
        if (self->pending[i])
            weir_emitter_fail(self->pending[i]->reply, weir_error_ref(error));
}

static void connect_to_server(struct memcached *self)
{
    static const weir_length_prefix framing = {
        .length_offset = offsetof(struct memcached_header, body_size),
        .header_size = sizeof(struct memcached_header),
        .keeps_header = true,
    };
    self->scope = weir_scope_new(weir_loop_scope(weir_loop_shared()));
    self->output = weir_emitter_unicast(NULL);

    weir_flux *input = weir_tcp_connect(self->url, weir_emitter_flux(self->output));
    weir_flux *replies =
        weir_flux_concat(weir_flux_split_length_prefixed(input, &framing),
                         weir_flux_error(WEIR_UNAVAILABLE, "memcached has closed the connection"));
    weir_flux_subscribe(replies, self->scope,
                        &(weir_subscriber){.context = self, .next = on_reply, .error = on_lost});
}

/* ---- Requests ---- */

static void forget(void *context)
{
    struct pending *pending = context;

    pending->client->pending[pending->id % MOST_PENDING] = NULL;
    pending->client->pending_count--;
    weir_emitter_unref(pending->reply);
}

static struct pending *add_pending(struct memcached *self, weir_scope *scope)
{
    struct pending *pending = weir_scope_alloc(scope, sizeof *pending);

    while (self->pending[++self->last_id % MOST_PENDING])
        continue;
    *pending = (struct pending){self, self->last_id, weir_emitter_one()};
    self->pending[pending->id % MOST_PENDING] = pending;
    self->pending_count++;
    weir_scope_defer(scope, forget, pending);
    return pending;
}

static weir_mono *send_request(void *context, weir_value request, weir_scope *scope)
{
    struct memcached *self = context;
    if (self->pending_count == MOST_PENDING)
        return weir_mono_error(WEIR_RESOURCE_EXHAUSTED, "%d requests are waiting", MOST_PENDING);

    struct pending *pending = add_pending(self, scope);
    weir_bytes bytes = weir_as_bytes(request);
    uint8_t *frame = memcpy(weir_scope_alloc(scope, bytes.size), bytes.data, bytes.size);

    memcpy(frame + offsetof(struct memcached_header, id), &pending->id, sizeof pending->id);
    if (!self->output)
        connect_to_server(self);
    if (self->output) /* unless that has failed already */
        weir_emitter_next(self->output, WEIR_BYTES(frame, bytes.size));
    return weir_mono_timeout(weir_emitter_mono(pending->reply), self->timeout);
}

static weir_mono *request(struct memcached *self, uint8_t opcode, const char *key, weir_bytes value)
{
    static const uint8_t extras[MEMCACHED_SET_EXTRAS];
    size_t key_size = strlen(key);
    if (key_size == 0 || key_size > MEMCACHED_LONGEST_KEY || value.size > INT32_MAX)
        return weir_mono_error(WEIR_INVALID_ARGUMENT,
                               "a key must be 1 to 250 bytes, and a value under 2 GiB");

    struct memcached_header header = {MEMCACHED_REQUEST, opcode, htons((uint16_t)key_size)};
    weir_buffer frame = {0};
    header.extras_size = opcode == MEMCACHED_SET ? sizeof extras : 0;
    header.body_size = htonl((uint32_t)(header.extras_size + key_size + value.size));
    weir_buffer_append(&frame, &header, sizeof header);
    weir_buffer_append(&frame, extras, header.extras_size);
    weir_buffer_append(&frame, key, key_size);
    weir_buffer_append(&frame, value.data, value.size);

    weir_mono *reply =
        weir_mono_flat_map(weir_mono_just(WEIR_BYTES(frame.data, frame.size)), send_request, self);
    weir_buffer_free(&frame);
    return weir_mono_subscribe_on(reply, weir_loop_shared());
}

weir_mono *memcached_get(struct memcached *client, const char *key)
{
    return request(client, MEMCACHED_GET, key, (weir_bytes){0});
}

weir_mono *memcached_set(struct memcached *client, const char *key, const void *value, size_t size)
{
    return request(client, MEMCACHED_SET, key, (weir_bytes){value, size});
}

struct memcached *memcached_open(const char *url, weir_time timeout)
{
    struct memcached *self = weir_alloc(sizeof *self);
    self->url = weir_strdup(url);
    self->timeout = timeout;
    return self;
}

void memcached_close(struct memcached *client)
{
    weir_error_unref(
        weir_mono_block(weir_mono_from_runnable(disconnect, client), WEIR_FOREVER, NULL));
    weir_free(client->url);
    weir_free(client);
}
