#include "hot/connection.h"

weir_hot_connection *weir_hot_connection_new(weir_anchor *anchor, size_t history)
{
    weir_hot_connection *self = weir_alloc(sizeof *self);

    self->references = 1;
    self->anchor = weir_anchor_ref(anchor);
    self->emitter = weir_emitter_multicast(NULL, history);
    self->ended_at = WEIR_FOREVER;
    return self;
}

void weir_hot_connection_unref(weir_hot_connection *connection)
{
    if (!connection || !weir_references_remove(&connection->references))
        return;
    weir_emitter_unref(connection->emitter);
    weir_anchor_unref(connection->anchor);
    weir_free(connection);
}

static void source_next(weir_remote *remote, weir_value item)
{
    weir_hot_connection *self = (weir_hot_connection *)remote;

    if (weir_emitter_next(self->emitter, item) == WEIR_EMIT_CLOSED) /* its history is full */
        weir_remote_cancel(remote);
}

static void source_end(weir_remote *remote, weir_error *error)
{
    weir_hot_connection *self = (weir_hot_connection *)remote;

    self->failed = error != NULL;
    self->ended_at = weir_current_loop ? weir_now(weir_current_loop) : 0;
    weir_emitter_fail(self->emitter, error);
}

static void source_released(weir_remote *remote)
{
    weir_hot_connection_unref((weir_hot_connection *)remote);
}

static weir_scope *source_home(weir_remote *remote)
{
    return weir_anchor_scope(((weir_hot_connection *)remote)->anchor);
}

void weir_hot_connection_start(weir_hot_connection *connection, weir_flux *source)
{
    static const weir_remote_hooks hooks = {source_next, source_end, source_released, source_home};

    connection->has_started = true;
    weir_references_add(&connection->references);
    weir_remote_init(&connection->remote, &hooks, source, 0);
    weir_emitter_set_feeder(connection->emitter, &connection->remote);
    weir_remote_start(&connection->remote, weir_anchor_door(connection->anchor));
}
