#include "client/balancer.h"
#include "client/target.h"
#include "core/random.h"

#include <utlist.h>

/* ---- Picking ---- */

static bool is_set_aside(const weir_replica *replica)
{
    return replica->aside_until && weir_now(replica->scope.loop) < replica->aside_until;
}

/* Rendezvous hashing: a key moves only when its own replica goes, or a new one outbids it. A
 * replica that is still making its first connection keeps its keys, and their calls wait. */
static weir_replica *pick_by_key(const weir_balancer *balancer, const char *key)
{
    uint64_t hash = weir_stable_hash(key, strlen(key)), best_bid = 0;
    weir_replica *best = NULL;

    for (weir_replica *replica = balancer->replicas; replica; replica = replica->next) {
        uint64_t bid = weir_mix(hash ^ replica->identity, UINT64_C(0x9e3779b97f4a7c15));
        if (!replica->trouble && bid >= best_bid) {
            best = replica;
            best_bid = bid;
        }
    }
    return best && best->ready ? best : NULL;
}

static weir_replica *pick_least_busy(weir_balancer *balancer, const weir_replica *avoid)
{
    weir_replica *best = NULL;
    uint64_t least = UINT64_MAX;

    for (weir_replica *replica = balancer->replicas; replica; replica = replica->next) {
        if (!replica->ready)
            continue;
        uint64_t load = (uint64_t)(replica == avoid) << 63 | (uint64_t)is_set_aside(replica) << 62 |
                        weir_requester_calls(replica->ready);
        if (load < least) {
            best = replica;
            least = load;
        }
    }
    if (best && best->next) { /* so that equals take turns */
        DL_DELETE(balancer->replicas, best);
        DL_APPEND(balancer->replicas, best);
    }
    return best;
}

weir_replica *weir_balancer_pick(weir_balancer *balancer, const char *key,
                                 const weir_replica *avoid)
{
    return key ? pick_by_key(balancer, key) : pick_least_busy(balancer, avoid);
}

bool weir_balancer_is_swamped(const weir_balancer *balancer)
{
    bool has_any = false;

    for (const weir_replica *replica = balancer->replicas; replica; replica = replica->next) {
        if (replica->ready && !is_set_aside(replica))
            return false;
        has_any |= replica->ready != NULL;
    }
    return has_any;
}

/* ---- Waiting ---- */

static bool may_pass(const weir_error *trouble)
{
    return !trouble || trouble->code == WEIR_UNAVAILABLE ||
           trouble->code == WEIR_DEADLINE_EXCEEDED || trouble->code == WEIR_RESOURCE_EXHAUSTED;
}

const weir_error *weir_balancer_trouble(const weir_balancer *balancer, bool *hopeless)
{
    const weir_error *trouble = balancer->replicas ? NULL : balancer->trouble;

    *hopeless = balancer->replicas || !may_pass(trouble);
    for (const weir_replica *replica = balancer->replicas; replica; replica = replica->next) {
        *hopeless = *hopeless && !may_pass(replica->trouble);
        if (replica->trouble && may_pass(trouble))
            trouble = replica->trouble;
    }
    return trouble;
}

void weir_balancer_wait(weir_balancer *balancer, weir_waiter *waiter)
{
    DL_APPEND(balancer->waiting, waiter);
}

void weir_balancer_leave(weir_balancer *balancer, weir_waiter *waiter)
{
    if (!waiter->prev)
        return;
    DL_DELETE(balancer->waiting, waiter);
    waiter->prev = NULL;
}

void weir_balancer_wake(weir_balancer *balancer)
{
    /* Those that have to wait again join the queue behind `last`, in their old order. */
    weir_waiter *last = weir_alloc(sizeof *last);
    weir_balancer_wait(balancer, last);
    for (weir_waiter *waiter; last->prev && (waiter = balancer->waiting);) {
        weir_balancer_leave(balancer, waiter);
        if (waiter->wake)
            waiter->wake(waiter);
    }
    weir_free(last);
}

static bool has_ready_replica(const weir_balancer *balancer)
{
    for (const weir_replica *replica = balancer->replicas; replica; replica = replica->next)
        if (replica->ready)
            return true;
    return false;
}

/* Spares a long queue from being walked at each failed dial. */
static void wake_if_worthwhile(weir_balancer *balancer)
{
    bool hopeless;
    weir_balancer_trouble(balancer, &hopeless);
    if (hopeless || has_ready_replica(balancer))
        weir_balancer_wake(balancer);
}

/* ---- Replicas ---- */

void weir_balancer_replica_lost(weir_balancer *balancer)
{
    if (balancer->scope.stage.ended)
        return;
    weir_target_doubt(balancer->target);
    wake_if_worthwhile(balancer);
}

static bool is_among(const char *url, const char *const *urls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(urls[i], url) == 0)
            return true;
    return false;
}

static bool has_replica(const weir_balancer *balancer, const char *url)
{
    for (const weir_replica *replica = balancer->replicas; replica; replica = replica->next)
        if (strcmp(replica->url, url) == 0)
            return true;
    return false;
}

void weir_balancer_set_addresses(weir_balancer *balancer, const char *const *urls, size_t count,
                                 const weir_error *trouble)
{
    weir_replica *replica, *next;
    DL_FOREACH_SAFE (balancer->replicas, replica, next) {
        if (is_among(replica->url, urls, count))
            continue;
        DL_DELETE(balancer->replicas, replica);
        weir_replica_retire(replica);
    }
    for (size_t i = 0; i < count; i++) {
        if (has_replica(balancer, urls[i]))
            continue;
        replica = weir_replica_new(balancer, urls[i]);
        DL_APPEND(balancer->replicas, replica);
    }
    weir_error_unref(balancer->trouble);
    balancer->trouble = trouble ? weir_error_ref(trouble) : NULL;
    wake_if_worthwhile(balancer);
}

/* ---- Life ---- */

static void balancer_stop(weir_stage *stage)
{
    weir_balancer *balancer = (weir_balancer *)stage;

    balancer->client->balancer = NULL;
    balancer->replicas = NULL; /* they were its members, and have ended */
    weir_balancer_wake(balancer);
}

static void balancer_destroy(weir_stage *stage)
{
    weir_balancer *balancer = (weir_balancer *)stage;
    weir_error_unref(balancer->trouble);
    weir_edges_free(&balancer->edges);
    weir_client_unref(balancer->client);
}

static const weir_operator balancer_operator = {
    .name = "client",
    .size = sizeof(weir_balancer),
    .stop = balancer_stop,
    .destroy = balancer_destroy,
};

void weir_balancer_open(weir_client *client)
{
    weir_stage *root = &client->loop->scope->stage;
    if (root->ended)
        return;
    weir_balancer *balancer = weir_member_new(root, &balancer_operator);

    weir_references_add(&client->references);
    balancer->client = client;
    balancer->retry_budget = WEIR_RETRY_BUDGET;
    client->balancer = balancer;
    weir_target_follow(balancer);
}
