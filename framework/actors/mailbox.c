#include "actors/mailbox.h"
#include "core/value.h"

enum {
    SMALLEST_SHEAF = 3, /* 64 bytes */
    LARGEST_SHEAF = 63, /* 1 KiB */
};

static _Atomic uint64_t dead_letters;

void weir_count_dead_letter(void)
{
    atomic_fetch_add_explicit(&dead_letters, 1, memory_order_relaxed);
}

uint64_t weir_dead_letters(void)
{
    return dead_letters;
}

/* ---- Errands ---- */

static void errand_destroy(void *object)
{
    weir_errand *errand = object;
    if (errand->kind->destroy)
        errand->kind->destroy(errand);
}

const weir_type weir_errand_type = {.name = "errand", .destroy = errand_destroy};

void *weir_errand_new(const weir_errand_kind *kind)
{
    void *errand;
    weir_value_create(&weir_errand_type, kind->size, &errand);
    memset(errand, 0, kind->size);
    ((weir_errand *)errand)->kind = kind;
    return errand;
}

/* ---- Under the lock ---- */

static inline weir_code admit(weir_actor *actor)
{
    if (WEIR_UNLIKELY(actor->closed))
        return WEIR_UNAVAILABLE;
    if (WEIR_LIKELY((int32_t)(actor->full_at - actor->accepted) > 0))
        return WEIR_OK;
    actor->full_at = atomic_load_explicit(&actor->taken, memory_order_relaxed) + actor->limit;
    return (int32_t)(actor->full_at - actor->accepted) > 0 ? WEIR_OK : WEIR_RESOURCE_EXHAUSTED;
}

static struct weir_sheaf *add_sheaf(weir_actor *actor)
{
    struct weir_sheaf *last = actor->last;
    uint16_t capacity = !last                            ? SMALLEST_SHEAF
                        : last->capacity < LARGEST_SHEAF ? (uint16_t)(2 * last->capacity + 1)
                                                         : LARGEST_SHEAF;
    struct weir_sheaf *sheaf = weir_block_take(weir_sheaf_size(capacity));

    *sheaf = (struct weir_sheaf){.capacity = capacity};
    *(last ? &last->next : &actor->first) = sheaf;
    return actor->last = sheaf;
}

static inline void append(weir_actor *actor, weir_value kept)
{
    struct weir_sheaf *sheaf = actor->last;
    if (!sheaf || sheaf->count == sheaf->capacity)
        sheaf = add_sheaf(actor);
    sheaf->items[sheaf->count++] = kept;
    actor->accepted++;
}

/* ---- Posting ---- */

static inline weir_code post(weir_actor *actor, weir_value mail, bool forced)
{
    weir_value kept = weir_keep(mail);

    weir_actor_lock(actor);
    weir_code code = admit(actor);
    if (forced && code == WEIR_RESOURCE_EXHAUSTED)
        code = WEIR_OK;
    if (WEIR_LIKELY(code == WEIR_OK))
        append(actor, kept);
    weir_actor_unlock(actor);

    if (WEIR_LIKELY(code == WEIR_OK))
        weir_bell_ring(&actor->bell);
    else
        weir_drop(kept);
    return code;
}

weir_code weir_actor_tell(weir_actor *actor, weir_value message)
{
    weir_code code = actor ? post(actor, message, false) : WEIR_UNAVAILABLE;
    if (WEIR_UNLIKELY(code == WEIR_UNAVAILABLE))
        weir_count_dead_letter();
    return code;
}

static void refuse(weir_actor *actor, weir_value mail)
{
    weir_errand *errand = weir_as_errand(mail);
    if (!errand)
        weir_count_dead_letter();
    else if (errand->kind->refuse)
        errand->kind->refuse(errand, actor);
}

void weir_mailbox_force(weir_actor *actor, weir_errand *errand)
{
    if (!actor || post(actor, weir_errand_value(errand), true) != WEIR_OK)
        refuse(actor, weir_errand_value(errand));
}

weir_code weir_mailbox_check(weir_actor *actor)
{
    if (!actor)
        return WEIR_UNAVAILABLE;
    weir_actor_lock(actor);
    weir_code code = admit(actor);
    weir_actor_unlock(actor);
    return code;
}

/* ---- Reading ---- */

void weir_mailbox_collect(weir_actor *actor)
{
    weir_actor_lock(actor);
    actor->collected = actor->first;
    actor->first = actor->last = NULL;
    weir_actor_unlock(actor);
}

static void refuse_collected(weir_actor *actor)
{
    while (actor->collected) {
        weir_value mail = weir_mailbox_take(actor);
        refuse(actor, mail);
        weir_drop(mail);
    }
}

void weir_mailbox_close(weir_actor *actor)
{
    weir_actor_lock(actor);
    actor->closed = true;
    weir_actor_unlock(actor);

    refuse_collected(actor);
    weir_mailbox_collect(actor);
    refuse_collected(actor);
}
