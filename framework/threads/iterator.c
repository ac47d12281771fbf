/* A bridge whose near side is a thread that waits. */
#include "threads/remote.h"
#include "threads/waiting.h"

#include <weir/blocking.h>

struct weir_iterator {
    weir_remote remote;
    weir_references references; /* the loop's and the user's */
    atomic_bool wants_waking;
    sem_t news;
    sem_t released;
    weir_channel channel;

    int64_t ahead;
    weir_value current; /* kept */
    weir_error *error;  /* for weir_iterator_close() */
};

static void unref(weir_iterator *self)
{
    if (!weir_references_remove(&self->references))
        return;
    weir_channel_clear(&self->channel);
    sem_destroy(&self->news);
    sem_destroy(&self->released);
    weir_free(self);
}

/* ---- On the loop ---- */

static void wake(weir_iterator *self)
{
    if (self->wants_waking && atomic_exchange(&self->wants_waking, false))
        sem_post(&self->news);
}

static void far_next(weir_remote *remote, weir_value item)
{
    wake((weir_iterator *)remote);
}

static void far_end(weir_remote *remote, weir_error *error)
{
    weir_iterator *self = (weir_iterator *)remote;
    weir_channel_end(&self->channel, error);
    wake(self);
}

static void far_released(weir_remote *remote)
{
    weir_iterator *self = (weir_iterator *)remote;
    sem_post(&self->released);
    unref(self);
}

/* ---- On the user's thread ---- */

weir_iterator *weir_flux_iterate(weir_flux *flux, uint32_t ahead)
{
    static const weir_remote_hooks hooks = {far_next, far_end, far_released};
    weir_iterator *self = weir_alloc(sizeof *self);

    self->references = 2;
    self->ahead = ahead ? (int64_t)ahead : WEIR_UNBOUNDED;
    sem_init(&self->news, 0, 0);
    sem_init(&self->released, 0, 0);
    weir_remote_init_with_channel(&self->remote, &hooks, flux, &self->channel);
    weir_remote_grant(&self->remote, self->ahead);
    weir_remote_start_shared(&self->remote);
    return self;
}

/* Returns false at the end. A wake-up may be left over from before, so it looks again each time. */
static bool await_item(weir_iterator *self)
{
    while (!weir_channel_read(&self->channel, &self->current)) {
        if (weir_channel_is_over(&self->channel))
            return false;
        if (atomic_exchange(&self->wants_waking, true))
            weir_await(&self->news);
    }
    return true;
}

bool weir_iterator_next(weir_iterator *iterator, weir_value *item)
{
    weir_drop(iterator->current);
    *item = iterator->current = weir_none();
    if (!iterator->error)
        iterator->error = weir_refuse_to_block(__func__);
    if (iterator->error)
        return false;

    weir_remote_grant(&iterator->remote, iterator->ahead);
    if (await_item(iterator)) {
        *item = iterator->current;
        return true;
    }
    if (iterator->channel.error)
        iterator->error = weir_error_ref(iterator->channel.error);
    return false;
}

weir_error *weir_iterator_close(weir_iterator *iterator)
{
    weir_error *error = iterator->error;

    weir_drop(iterator->current);
    weir_remote_cancel(&iterator->remote);
    if (!weir_current_loop)
        weir_await(&iterator->released);
    else if (!error)
        error = weir_refuse_to_block(__func__);
    unref(iterator);
    return error;
}
