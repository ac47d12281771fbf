/* An actor's mail: one queue, in the order of acceptance, of messages and errands.
 *
 * Senders append under the actor's lock. The loop collects all that is there at once, and reads it
 * with no lock. An empty mailbox holds no memory. */
#pragma once

#include "actors/actor.h"

enum {
    WEIR_MOST_MAIL = 1 << 30
};

/* A run of mail. Each in a chain is twice as large as the one before, up to the largest block. */
struct weir_sheaf {
    struct weir_sheaf *next;
    uint16_t read, count, capacity;
    weir_value items[];
};

/* ---- Errands: mail that the framework handles, such as a question or a request to stop ---- */

typedef struct weir_errand weir_errand;

typedef struct weir_errand_kind {
    size_t size;
    void (*run)(weir_errand *errand, weir_life *life);      /* its turn has come */
    void (*refuse)(weir_errand *errand, weir_actor *actor); /* it never will; optional */
    void (*destroy)(weir_errand *errand);                   /* any thread; optional */
} weir_errand_kind;

/* Embedded first in a larger struct. It is a kept value, so it is counted. */
struct weir_errand {
    const weir_errand_kind *kind;
};

extern const weir_type weir_errand_type;

/* A zeroed errand, for the caller to drop. */
void *weir_errand_new(const weir_errand_kind *kind);

static inline weir_value weir_errand_value(const weir_errand *errand)
{
    return (weir_value){(uintptr_t)&weir_errand_type | WEIR_TAG_KEPT, {.object = errand}};
}

static inline weir_errand *weir_as_errand(weir_value mail) /* NULL for a message */
{
    return mail.tag == weir_errand_value(NULL).tag ? (weir_errand *)mail.as.object : NULL;
}

static inline void *weir_errand_keep(weir_errand *errand)
{
    return weir_as_errand(weir_keep(weir_errand_value(errand)));
}

static inline void weir_errand_drop(weir_errand *errand)
{
    weir_drop(weir_errand_value(errand));
}

/* ---- Any thread ---- */

/* Posts an errand, which it keeps, however full the mailbox is: the caller has a bound of its own.
 * If the actor is closed, the errand is refused before this returns. */
void weir_mailbox_force(weir_actor *actor, weir_errand *errand);

/* What weir_actor_tell() would return. */
weir_code weir_mailbox_check(weir_actor *actor);

void weir_count_dead_letter(void);

/* ---- The actor's loop, or any thread if it has no life ---- */

/* Collects what has been posted. Call it once the last collection has been taken. */
void weir_mailbox_collect(weir_actor *actor);

/* Refuses the mail that waits, and all that comes. */
void weir_mailbox_close(weir_actor *actor);

static inline size_t weir_sheaf_size(size_t capacity)
{
    return sizeof(struct weir_sheaf) + capacity * sizeof(weir_value);
}

/* The next of what has been collected, which is not empty. The caller drops it. */
static inline weir_value weir_mailbox_take(weir_actor *actor)
{
    struct weir_sheaf *sheaf = actor->collected;
    weir_value mail = sheaf->items[sheaf->read++];
    uint32_t taken = atomic_load_explicit(&actor->taken, memory_order_relaxed);

    atomic_store_explicit(&actor->taken, taken + 1, memory_order_relaxed);
    if (sheaf->read == sheaf->count) {
        actor->collected = sheaf->next;
        weir_block_give(sheaf, weir_sheaf_size(sheaf->capacity));
    }
    return mail;
}
