#include "hot/emitter.h"

#include <weir/operators.h>

#include <utlist.h>

enum {
    DEFAULT_CAPACITY = 65536,
    MOST_WHOLE_HISTORY = 1 << 20,

    /* A feeder is asked for a batch while it owes, and every queue holds, no more than the slack.
     * So it is at most 256 items ahead of the slowest follower. */
    FEED_BATCH = 128,
    FEED_SLACK = 64,
};

static void lock(weir_emitter *emitter)
{
    pthread_mutex_lock(&emitter->audience.lock);
}

static void unlock(weir_emitter *emitter)
{
    pthread_mutex_unlock(&emitter->audience.lock);
}

/* ---- Pacing a feeder ---- */

static void feed(weir_emitter *self)
{
    if (!self->feeder || self->expected > FEED_SLACK || self->crowded > 0)
        return;
    self->expected += FEED_BATCH;
    weir_remote_request(self->feeder, FEED_BATCH);
}

static void set_crowded(weir_emitter *self, weir_follower *follower, bool is_crowded)
{
    self->crowded += (size_t)is_crowded - (size_t)follower->is_crowded;
    follower->is_crowded = is_crowded;
}

/* An item that the history keeps anyway costs little more in a queue, so nobody need wait. */
static void note_length(weir_emitter *self, weir_follower *follower)
{
    size_t length = follower->backlog.items.count;
    set_crowded(self, follower, length > self->history.count + FEED_SLACK);
}

void weir_emitter_set_feeder(weir_emitter *emitter, weir_remote *feeder)
{
    lock(emitter);
    emitter->feeder = feeder;
    feed(emitter);
    unlock(emitter);
}

/* ---- Followers ---- */

static void end(weir_emitter *self, weir_error *error)
{
    if (self->audience.ended) {
        weir_error_unref(error);
        return;
    }
    self->audience.ended = true;
    self->audience.error = error;
    self->feeder = NULL;
    for (weir_follower *follower = self->followers; follower; follower = follower->next)
        weir_follower_end(follower, error);
    pthread_cond_broadcast(&self->room);
}

static void join(weir_audience *audience, weir_follower *follower, weir_value argument)
{
    weir_emitter *self = (weir_emitter *)audience;

    if (self->is_unicast && !self->awaits_subscriber) {
        weir_backlog_end(&follower->backlog,
                         weir_error_new(WEIR_FAILED_PRECONDITION,
                                        "a unicast emitter allows only one subscriber"));
        return;
    }
    follower->backlog = self->early;
    self->early = (weir_backlog){0};
    self->awaits_subscriber = false;
    for (size_t i = 0; i < self->history.count; i++)
        weir_queue_push(&follower->backlog.items, *weir_queue_at(&self->history, i));
    DL_APPEND(self->followers, follower);
    self->follower_count++;
}

static size_t take(weir_audience *audience, weir_follower *follower, weir_value *items, size_t most)
{
    weir_emitter *self = (weir_emitter *)audience;
    size_t count = 0;

    while (count < most && follower->backlog.items.count > 0)
        items[count++] = weir_queue_pop(&follower->backlog.items);
    note_length(self, follower);
    feed(self);
    pthread_cond_broadcast(&self->room);
    return count;
}

static void leave(weir_audience *audience, weir_follower *follower)
{
    weir_emitter *self = (weir_emitter *)audience;

    if (!follower->prev)
        return; /* it was turned away */
    DL_DELETE(self->followers, follower);
    self->follower_count--;
    if (self->is_unicast)
        end(self, NULL);
    set_crowded(self, follower, false);
    feed(self);
    pthread_cond_broadcast(&self->room);
}

/* ---- Emitting ---- */

static bool must_wait_for(const weir_emitter *self, const weir_backlog *backlog)
{
    if (backlog->ended)
        return false;
    if (self->buffering.on_overflow == WEIR_ON_OVERFLOW_WAIT)
        return weir_backlog_is_full(backlog, &self->buffering);
    return backlog->items.count >= WEIR_MOST_IN_TRANSIT && backlog->wanted > 0;
}

/* Returns false if the item has to wait, and this thread cannot. */
static bool await_room(weir_emitter *self)
{
    while (!self->audience.ended) {
        bool must = self->awaits_subscriber && must_wait_for(self, &self->early);
        bool may = !weir_current_loop;

        for (weir_follower *follower = self->followers; follower; follower = follower->next) {
            must = must || must_wait_for(self, &follower->backlog);
            may = may && !weir_loop_is_mine(follower->bell.loop);
        }
        if (!must || !may)
            return !must || self->buffering.on_overflow != WEIR_ON_OVERFLOW_WAIT;
        pthread_cond_wait(&self->room, &self->audience.lock);
    }
    return true;
}

static void remember(weir_emitter *self, weir_value item)
{
    weir_queue_push(&self->history, item);
    if (self->history.count > self->most_history)
        weir_drop(weir_queue_pop(&self->history));
}

static weir_emission distribute(weir_emitter *self, weir_value item)
{
    bool is_safe = self->followers || self->most_history > 0;

    if (self->awaits_subscriber)
        is_safe = weir_backlog_add(&self->early, &self->buffering, item);
    if (self->most_history > 0)
        remember(self, item);
    for (weir_follower *follower = self->followers; follower; follower = follower->next) {
        is_safe &= weir_backlog_add(&follower->backlog, &self->buffering, item);
        note_length(self, follower);
        if (follower->backlog.wanted > 0 || follower->backlog.ended)
            weir_bell_ring(&follower->bell);
    }
    self->expected--;
    feed(self);

    const weir_backlog *only = self->followers ? &self->followers->backlog : &self->early;
    if (self->ends_at_first || (self->is_unicast && only->ended))
        end(self, NULL);
    return is_safe ? WEIR_EMITTED : WEIR_EMIT_DROPPED;
}

/* The follower whose producer's hook is running on this thread, or NULL. */
static weir_follower *hooked_follower(const weir_emitter *self)
{
    weir_follower *follower = self->followers;
    return self->in_hook && follower && weir_loop_is_mine(follower->bell.loop) ? follower : NULL;
}

weir_emission weir_emitter_next(weir_emitter *emitter, weir_value item)
{
    weir_value kept = weir_keep(item); /* one copy for all, made outside the lock */
    weir_emission emission = WEIR_EMIT_FULL;

    lock(emitter);
    if (WEIR_UNLIKELY(emitter->keeps_all && emitter->history.count == MOST_WHOLE_HISTORY))
        end(emitter, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                    "cannot keep all the history: there are more than %d items",
                                    MOST_WHOLE_HISTORY));
    if (await_room(emitter))
        emission = emitter->audience.ended ? WEIR_EMIT_CLOSED : distribute(emitter, kept);
    weir_follower *hooked = hooked_follower(emitter);
    unlock(emitter);

    weir_drop(kept);
    if (hooked)
        weir_follower_flush(hooked);
    return emission;
}

void weir_emitter_fail(weir_emitter *emitter, weir_error *error)
{
    lock(emitter);
    end(emitter, error);
    unlock(emitter);
}

void weir_emitter_complete(weir_emitter *emitter)
{
    weir_emitter_fail(emitter, NULL);
}

/* ---- Asking ---- */

int64_t weir_emitter_requested(weir_emitter *emitter)
{
    lock(emitter);
    int64_t least = emitter->followers && !emitter->audience.ended ? WEIR_UNBOUNDED : 0;
    for (weir_follower *follower = emitter->followers; follower; follower = follower->next) {
        int64_t open = -weir_backlog_surplus(&follower->backlog);
        if (follower->backlog.wanted != WEIR_UNBOUNDED && open < least)
            least = open;
    }
    unlock(emitter);
    return least > 0 ? least : 0;
}

size_t weir_emitter_subscribers(weir_emitter *emitter)
{
    lock(emitter);
    size_t count = emitter->follower_count;
    unlock(emitter);
    return count;
}

bool weir_emitter_is_closed(weir_emitter *emitter)
{
    lock(emitter);
    bool ended = emitter->audience.ended;
    unlock(emitter);
    return ended;
}

/* ---- Making ---- */

static void destroy(weir_audience *audience)
{
    weir_emitter *self = (weir_emitter *)audience;

    weir_queue_clear(&self->history);
    weir_queue_clear(&self->early.items);
    weir_error_unref(self->early.error);
    pthread_cond_destroy(&self->room);
}

weir_emitter *weir_emitter_multicast(const weir_buffering *buffering, size_t history)
{
    static const weir_audience_hooks hooks = {join, take, leave, destroy};
    weir_emitter *self = weir_audience_new(&hooks, sizeof *self);

    if (buffering)
        self->buffering = *buffering;
    if (self->buffering.capacity == 0)
        self->buffering.capacity = DEFAULT_CAPACITY;
    self->keeps_all = history == WEIR_ALL_HISTORY;
    self->most_history = self->keeps_all ? MOST_WHOLE_HISTORY : history;
    /* A late subscriber's queue starts with the history, which is no fault of its own. */
    if (__builtin_add_overflow(self->buffering.capacity, self->most_history,
                               &self->buffering.capacity))
        self->buffering.capacity = UINT32_MAX;
    pthread_cond_init(&self->room, NULL);
    return self;
}

weir_emitter *weir_emitter_unicast(const weir_buffering *buffering)
{
    weir_emitter *self = weir_emitter_multicast(buffering, 0);
    self->is_unicast = self->awaits_subscriber = true;
    return self;
}

weir_emitter *weir_emitter_one(void)
{
    weir_emitter *self = weir_emitter_multicast(NULL, 1);
    self->ends_at_first = true;
    return self;
}

weir_emitter *weir_emitter_ref(weir_emitter *emitter)
{
    weir_references_add(&emitter->audience.references);
    return emitter;
}

void weir_emitter_unref(weir_emitter *emitter)
{
    weir_audience_unref((weir_audience *)emitter);
}

weir_flux *weir_emitter_flux(weir_emitter *emitter)
{
    return weir_audience_flux(&emitter->audience, weir_none());
}

weir_mono *weir_emitter_mono(weir_emitter *emitter)
{
    if (!emitter->ends_at_first)
        return weir_flux_as_mono(weir_flux_error(WEIR_INVALID_ARGUMENT,
                                                 "only weir_emitter_one() can be used as a Mono"));
    return weir_flux_as_mono(weir_emitter_flux(emitter));
}
