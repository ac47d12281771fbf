/* A topic's queues hold *posts*, which all subscribers share. A post is marked once its key has a
 * newer one, so a slow subscriber finds the latest of each key with no table of its own. */
#include "core/value.h"
#include "hot/audience.h"

#include <weir/topic.h>

#include <stdlib.h>
#include <utlist.h>

#define HASH_FUNCTION(key, length, hash) \
    ((hash) = (unsigned)weir_value_hash(*(const weir_value *)(key)))
#define HASH_KEYCMP(left, right, length) \
    (!weir_value_equal(*(const weir_value *)(left), *(const weir_value *)(right)))
#include <uthash.h>

enum {
    DEFAULT_BACKLOG = 1024,
    DEFAULT_MOST_KEYS = 1 << 20,
    KEYS_BETWEEN_SWEEPS = 256,
};

struct post {
    weir_value item; /* kept */
    uint64_t number;
    bool is_stale;
};

/* A key, while it has posts or subscribers of its own. */
struct weir_room {
    weir_value key;   /* kept */
    weir_queue posts; /* the history or, with none, the latest while someone may be slow */
    weir_follower *followers;
    UT_hash_handle hh;
};

struct weir_topic {
    weir_audience audience;
    weir_topic_options options;
    struct weir_room *rooms;
    struct weir_room lobby; /* has the subscribers to all keys */
    size_t keys;            /* the rooms that have posts */
    size_t next_sweep;      /* in keys */
    uint64_t published;
    weir_topic_counts counts;
};

/* ---- Posts and rooms ---- */

static void destroy_post(void *post)
{
    weir_drop(((struct post *)post)->item);
}

static struct post *post_of(weir_value value)
{
    return (struct post *)value.as.object;
}

static weir_value new_post(weir_value item)
{
    static const weir_type type = {.name = "post", .destroy = destroy_post};
    void *post;
    weir_value value = weir_value_create(&type, sizeof(struct post), &post);

    *(struct post *)post = (struct post){.item = weir_keep(item)};
    return value;
}

static struct weir_room *open_room(weir_topic *self, weir_value key)
{
    struct weir_room *room;

    HASH_FIND(hh, self->rooms, &key, sizeof key, room);
    if (!room) {
        room = weir_alloc(sizeof *room);
        room->key = weir_keep(key);
        HASH_ADD(hh, self->rooms, key, sizeof key, room);
    }
    return room;
}

static void close_if_empty(weir_topic *self, struct weir_room *room)
{
    if (room == &self->lobby || room->followers || room->posts.count > 0)
        return;
    HASH_DEL(self->rooms, room);
    weir_drop(room->key);
    weir_free(room);
}

static void forget_room(weir_topic *self, struct weir_room *room)
{
    self->keys -= room->posts.count > 0;
    weir_queue_clear(&room->posts);
    close_if_empty(self, room);
}

/* ---- Subscribers ---- */

static int by_number(const void *left, const void *right)
{
    return post_of(*(const weir_value *)left)->number < post_of(*(const weir_value *)right)->number
               ? -1
               : 1;
}

static void copy_history(const struct weir_room *room, weir_queue *queue)
{
    for (size_t i = 0; i < room->posts.count; i++)
        weir_queue_push(queue, *weir_queue_at(&room->posts, i));
}

static void replay(const weir_topic *self, const struct weir_room *room, weir_queue *queue)
{
    if (room != &self->lobby) {
        copy_history(room, queue);
        return;
    }
    for (room = self->rooms; room; room = room->hh.next)
        copy_history(room, queue);
    if (queue->count > 0) /* a queue that has only been pushed to starts at its first slot */
        qsort(queue->items, queue->count, sizeof *queue->items, by_number);
}

/* `keys` is a list of the one key, or none for all. */
static void join(weir_audience *audience, weir_follower *follower, weir_value keys)
{
    weir_topic *self = (weir_topic *)audience;

    follower->room = weir_is_none(keys) ? &self->lobby : open_room(self, weir_list_at(keys, 0));
    if (self->options.history > 0)
        replay(self, follower->room, &follower->backlog.items);
    follower->limit = self->options.backlog + follower->backlog.items.count;
    DL_APPEND(follower->room->followers, follower);
    self->counts.subscribers++;
}

static size_t take(weir_audience *audience, weir_follower *follower, weir_value *items, size_t most)
{
    weir_topic *self = (weir_topic *)audience;
    weir_queue *queue = &follower->backlog.items;
    size_t count = 0;

    while (count < most && queue->count > 0) {
        weir_value post = weir_queue_pop(queue);
        if (follower->is_behind && post_of(post)->is_stale)
            self->counts.skipped++;
        else
            items[count++] = weir_keep(post_of(post)->item);
        weir_drop(post);
    }
    if (queue->count == 0) {
        follower->is_behind = false;
        follower->limit = self->options.backlog;
    }
    return count;
}

static void leave(weir_audience *audience, weir_follower *follower)
{
    weir_topic *self = (weir_topic *)audience;

    DL_DELETE(follower->room->followers, follower);
    close_if_empty(self, follower->room);
    self->counts.subscribers--;
}

/* ---- Publishing ---- */

/* The limit then leaves room for as many again, so that this takes constant time for each post. */
static void skip_stale_posts(weir_topic *self, weir_follower *follower)
{
    weir_queue *queue = &follower->backlog.items;

    for (size_t left = queue->count; left > 0; left--) {
        weir_value post = weir_queue_pop(queue);
        if (post_of(post)->is_stale)
            self->counts.skipped++;
        else
            weir_queue_push(queue, post);
        weir_drop(post);
    }
    follower->is_behind = true;
    follower->limit = self->options.backlog + 2 * queue->count;
}

static void evict(weir_topic *self, weir_follower *follower)
{
    weir_error *error =
        weir_error_new(WEIR_RESOURCE_EXHAUSTED, "evicted from a topic for being %zu items behind",
                       follower->backlog.items.count);

    weir_queue_clear(&follower->backlog.items);
    weir_follower_end(follower, error);
    weir_error_unref(error);
    self->counts.evicted++;
}

static void offer(weir_topic *self, weir_follower *follower, weir_value post)
{
    weir_backlog *backlog = &follower->backlog;

    if (backlog->ended)
        return;
    weir_queue_push(&backlog->items, post);
    if (backlog->wanted > 0)
        weir_bell_ring(&follower->bell);
    if (weir_backlog_surplus(backlog) <= (int64_t)follower->limit &&
        backlog->items.count <= WEIR_MOST_IN_TRANSIT + follower->limit)
        return;

    bool may_skip = self->options.when_slow == WEIR_SLOW_GETS_LATEST;
    if (may_skip)
        skip_stale_posts(self, follower);
    if (!may_skip || backlog->items.count > self->options.most_keys)
        evict(self, follower);
}

/* Returns false if the history has no room. */
static bool record(weir_topic *self, struct weir_room *room, weir_value post)
{
    weir_queue *posts = &room->posts;

    if (posts->count > 0)
        post_of(*weir_queue_at(posts, posts->count - 1))->is_stale = true;
    else if (self->keys >= self->options.most_keys && self->options.history > 0)
        return false;
    else
        self->keys++;
    post_of(post)->number = self->published++;
    weir_queue_push(posts, post);
    if (posts->count > 1 && posts->count > self->options.history)
        weir_drop(weir_queue_pop(posts));
    return true;
}

/* The number of the oldest post that a subscriber of `room` has yet to take, if below `oldest`. */
static uint64_t oldest_queued(const struct weir_room *room, uint64_t oldest)
{
    for (const weir_follower *follower = room->followers; follower; follower = follower->next) {
        const weir_queue *queue = &follower->backlog.items;
        if (queue->count > 0 && post_of(*weir_queue_at(queue, 0))->number < oldest)
            oldest = post_of(*weir_queue_at(queue, 0))->number;
    }
    return oldest;
}

/* With no history, the latest post of a key matters only while it may be in a queue. */
static void forget_delivered_posts(weir_topic *self)
{
    uint64_t oldest = oldest_queued(&self->lobby, UINT64_MAX);

    for (struct weir_room *room = self->rooms, *next; room; room = next) {
        next = room->hh.next;
        if (room->posts.count > 0 &&
            post_of(*weir_queue_at(&room->posts, 0))->number < oldest_queued(room, oldest))
            forget_room(self, room);
    }
    self->next_sweep = 2 * self->keys + self->counts.subscribers + KEYS_BETWEEN_SWEEPS;
}

bool weir_topic_publish(weir_topic *topic, weir_value key, weir_value item)
{
    weir_value post = new_post(item);

    pthread_mutex_lock(&topic->audience.lock);
    struct weir_room *room = open_room(topic, key);
    bool is_accepted = !topic->audience.ended && record(topic, room, post);
    if (is_accepted) {
        for (weir_follower *follower = room->followers; follower; follower = follower->next)
            offer(topic, follower, post);
        for (weir_follower *follower = topic->lobby.followers; follower; follower = follower->next)
            offer(topic, follower, post);
    }
    close_if_empty(topic, room);
    if (topic->options.history == 0 && topic->keys > topic->next_sweep)
        forget_delivered_posts(topic);
    pthread_mutex_unlock(&topic->audience.lock);
    weir_drop(post);
    return is_accepted;
}

void weir_topic_forget(weir_topic *topic, weir_value key)
{
    pthread_mutex_lock(&topic->audience.lock);
    forget_room(topic, open_room(topic, key));
    pthread_mutex_unlock(&topic->audience.lock);
}

/* ---- The topic itself ---- */

static void complete_followers(const struct weir_room *room)
{
    for (weir_follower *follower = room->followers; follower; follower = follower->next)
        weir_follower_end(follower, NULL);
}

void weir_topic_close(weir_topic *topic)
{
    pthread_mutex_lock(&topic->audience.lock);
    topic->audience.ended = true;
    complete_followers(&topic->lobby);
    for (const struct weir_room *room = topic->rooms; room; room = room->hh.next)
        complete_followers(room);
    pthread_mutex_unlock(&topic->audience.lock);
}

static void destroy(weir_audience *audience)
{
    weir_topic *self = (weir_topic *)audience;
    while (self->rooms)
        forget_room(self, self->rooms);
}

static void release_with_owner(void *topic)
{
    weir_topic_close(topic);
    weir_audience_unref(topic);
}

weir_topic *weir_topic_new(weir_scope *owner, const weir_topic_options *options)
{
    static const weir_audience_hooks hooks = {join, take, leave, destroy};
    weir_topic *self = weir_audience_new(&hooks, sizeof *self);

    if (options)
        self->options = *options;
    if (self->options.backlog == 0)
        self->options.backlog = DEFAULT_BACKLOG;
    if (self->options.most_keys == 0)
        self->options.most_keys = DEFAULT_MOST_KEYS;
    weir_scope_defer(owner, release_with_owner, self);
    return self;
}

weir_flux *weir_topic_flux(weir_topic *topic)
{
    return weir_audience_flux(&topic->audience, weir_none());
}

weir_flux *weir_topic_flux_of(weir_topic *topic, weir_value key)
{
    return weir_audience_flux(&topic->audience, WEIR_LIST(key));
}

weir_topic_counts weir_topic_measure(weir_topic *topic)
{
    pthread_mutex_lock(&topic->audience.lock);
    weir_topic_counts counts = topic->counts;
    pthread_mutex_unlock(&topic->audience.lock);
    return counts;
}
