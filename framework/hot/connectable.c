/* When a shared source starts, stops and starts again. Each run of it is a connection. */
#include "hot/connection.h"

#include <weir/hot.h>

struct weir_connectable {
    weir_references references;
    weir_flux *source;
    weir_anchor *anchor;
    size_t history;

    pthread_mutex_t lock;
    weir_hot_connection *current; /* the one that a new subscriber joins; may be NULL */
};

struct shared_recipe {
    weir_flux flux;
    weir_connectable *connectable;
    size_t quorum;       /* the subscribers that make it connect, or SIZE_MAX */
    bool stops_if_alone; /* it disconnects with the last of them */
    weir_time lifetime;  /* of a connection that has ended */
    bool forgets_failure;
};

struct sharer {
    weir_stage stage;
    weir_hot_connection *connection;
    bool is_counted;
};

/* ---- Under the lock ---- */

static void let_go(weir_connectable *self)
{
    if (self->current && self->current->has_started)
        weir_remote_cancel(&self->current->remote);
    weir_hot_connection_unref(self->current);
    self->current = NULL;
}

static weir_hot_connection *current_connection(weir_connectable *self)
{
    if (!self->current)
        self->current = weir_hot_connection_new(self->anchor, self->history);
    return self->current;
}

static void start(weir_connectable *self)
{
    if (!current_connection(self)->has_started)
        weir_hot_connection_start(self->current, weir_flux_ref(self->source));
}

static bool has_ended(const weir_hot_connection *connection)
{
    return connection && connection->ended_at != WEIR_FOREVER;
}

static bool has_expired(const weir_hot_connection *connection, const weir_stage *stage)
{
    const struct shared_recipe *recipe = stage->recipe;

    if (!has_ended(connection))
        return false;
    return recipe->lifetime <= 0 || (recipe->forgets_failure && connection->failed) ||
           weir_now(weir_stage_loop(stage)) - connection->ended_at >= recipe->lifetime;
}

/* ---- A subscriber ---- */

static weir_connectable *lock_connectable(const weir_stage *stage)
{
    weir_connectable *connectable = ((const struct shared_recipe *)stage->recipe)->connectable;
    pthread_mutex_lock(&connectable->lock);
    return connectable;
}

/* It is counted only once it listens, or another thread could connect too soon for it. */
static void count_in(struct sharer *self)
{
    const struct shared_recipe *recipe = self->stage.recipe;
    weir_connectable *connectable = lock_connectable(&self->stage);

    self->is_counted = true;
    if (++self->connection->subscribers >= recipe->quorum && !self->connection->has_started)
        weir_hot_connection_start(self->connection, weir_flux_ref(connectable->source));
    pthread_mutex_unlock(&connectable->lock);
}

static void sharer_start(weir_stage *stage)
{
    struct sharer *self = (struct sharer *)stage;
    weir_connectable *connectable = lock_connectable(stage);

    if (has_expired(connectable->current, stage))
        let_go(connectable);
    self->connection = current_connection(connectable);
    self->connection->holders++;
    weir_references_add(&self->connection->references);
    pthread_mutex_unlock(&connectable->lock);

    weir_stage_adopt(stage, weir_emitter_flux(self->connection->emitter), stage->demand);
    if (!stage->ended)
        count_in(self);
}

static void sharer_stop(weir_stage *stage)
{
    const struct shared_recipe *recipe = stage->recipe;
    struct sharer *self = (struct sharer *)stage;
    weir_connectable *connectable = lock_connectable(stage);

    self->connection->subscribers -= self->is_counted;
    if (--self->connection->holders == 0 && recipe->stops_if_alone &&
        self->connection == connectable->current)
        let_go(connectable);
    pthread_mutex_unlock(&connectable->lock);
}

static void sharer_destroy(weir_stage *stage)
{
    weir_hot_connection_unref(((struct sharer *)stage)->connection);
}

static void shared_release(weir_flux *recipe)
{
    weir_connectable_unref(((struct shared_recipe *)recipe)->connectable);
}

static const weir_operator shared_operator = {
    .name = "share",
    .size = sizeof(struct sharer),
    .start = sharer_start,
    .stop = sharer_stop,
    .destroy = sharer_destroy,
    .release = shared_release,
};

/* ---- Connectables ---- */

weir_connectable *weir_flux_replay(weir_flux *source, weir_scope *owner, size_t history)
{
    weir_connectable *self = weir_alloc(sizeof *self);

    self->references = 1;
    self->source = source;
    self->anchor = weir_anchor_new(owner);
    self->history = history;
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

weir_connectable *weir_flux_publish(weir_flux *source, weir_scope *owner)
{
    return weir_flux_replay(source, owner, 0);
}

void weir_connectable_unref(weir_connectable *connectable)
{
    if (!connectable || !weir_references_remove(&connectable->references))
        return;
    let_go(connectable);
    weir_flux_unref(connectable->source);
    weir_anchor_unref(connectable->anchor);
    pthread_mutex_destroy(&connectable->lock);
    weir_free(connectable);
}

void weir_connect(weir_connectable *connectable)
{
    pthread_mutex_lock(&connectable->lock);
    if (has_ended(connectable->current))
        let_go(connectable);
    start(connectable);
    pthread_mutex_unlock(&connectable->lock);
}

void weir_disconnect(weir_connectable *connectable)
{
    pthread_mutex_lock(&connectable->lock);
    if (connectable->current && connectable->current->has_started)
        let_go(connectable);
    pthread_mutex_unlock(&connectable->lock);
}

/* With no history, a connection that has ended has nothing for a new subscriber. */
static struct shared_recipe *shared(weir_connectable *connectable, size_t quorum)
{
    struct shared_recipe *recipe = weir_recipe_new(&shared_operator, sizeof *recipe, NULL);

    recipe->connectable = connectable;
    recipe->quorum = quorum;
    recipe->lifetime = connectable->history > 0 ? WEIR_FOREVER : 0;
    return recipe;
}

weir_flux *weir_connectable_flux(weir_connectable *connectable)
{
    weir_references_add(&connectable->references);
    return &shared(connectable, SIZE_MAX)->flux;
}

weir_flux *weir_connectable_ref_count(weir_connectable *connectable, size_t subscribers)
{
    struct shared_recipe *recipe = shared(connectable, subscribers);
    recipe->stops_if_alone = true;
    return &recipe->flux;
}

weir_flux *weir_connectable_auto_connect(weir_connectable *connectable, size_t subscribers)
{
    struct shared_recipe *recipe = shared(connectable, subscribers);

    recipe->lifetime = WEIR_FOREVER;
    if (subscribers == 0)
        weir_connect(connectable);
    return &recipe->flux;
}

/* ---- The usual combinations ---- */

weir_flux *weir_flux_share(weir_flux *source, weir_scope *owner)
{
    return weir_connectable_ref_count(weir_flux_publish(source, owner), 1);
}

weir_flux *weir_flux_cache(weir_flux *source, weir_scope *owner, size_t history)
{
    return weir_connectable_auto_connect(weir_flux_replay(source, owner, history), 1);
}

/* The history is for a subscriber that comes between the item and the end. */
weir_mono *weir_mono_share(weir_mono *source, weir_scope *owner)
{
    struct shared_recipe *recipe = shared(weir_flux_replay(weir_mono_as_flux(source), owner, 1), 1);

    recipe->stops_if_alone = true;
    recipe->lifetime = 0;
    return weir_flux_as_mono(&recipe->flux);
}

weir_mono *weir_mono_cache(weir_mono *source, weir_scope *owner)
{
    return weir_flux_as_mono(weir_flux_cache(weir_mono_as_flux(source), owner, 1));
}

weir_mono *weir_mono_cache_for(weir_mono *source, weir_scope *owner, weir_time lifetime)
{
    struct shared_recipe *recipe = (struct shared_recipe *)weir_mono_cache(source, owner);

    recipe->lifetime = lifetime;
    recipe->forgets_failure = true;
    return weir_flux_as_mono(&recipe->flux);
}
