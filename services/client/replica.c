/*          dial                greeting             draining
 *   waiting ---> dialling ---> connected ---> ready ---------> dialling, at once
 *      ^------------'--------------'------------'  on any failure, with backoff
 *
 * A connection that is draining, or whose replica is gone, lives on by itself until its calls end.
 */
#include "client/replica.h"
#include "client/balancer.h"
#include "core/backoff.h"
#include "core/random.h"

/* A restart takes milliseconds, and a server that returns from a long outage is found in seconds.
 */
static const weir_backoff redial_backoff = {WEIR_MS(1), WEIR_SECONDS(2), 1.4, 0.2};
static const weir_backoff aside_backoff = {WEIR_MS(250), WEIR_SECONDS(10), 2, 0.2};

#define GOOD_CONNECTION_LASTS WEIR_SECONDS(1)
enum {
    FAILURES_TO_SET_ASIDE = 5
};

struct weir_replica_connection {
    weir_replica *replica; /* NULL once it has moved on */
    weir_requester *requester;
    weir_time ready_at;
    weir_backlog backlog;
};

static void dial(weir_replica *replica);

static weir_time pause_after(const weir_backoff *backoff, unsigned earlier)
{
    return weir_backoff_delay(backoff, earlier, weir_random_fraction());
}

static weir_balancer *balancer_of(const weir_replica *replica)
{
    return (weir_balancer *)weir_stage_down(&replica->scope.stage);
}

/* Returns the requester that the replica has stopped using, if it had one. */
static weir_requester *let_go(weir_replica *replica)
{
    struct weir_replica_connection *connection = replica->connection;
    if (!connection)
        return NULL;
    if (replica->ready &&
        weir_now(replica->scope.loop) - connection->ready_at >= GOOD_CONNECTION_LASTS)
        replica->failed_dials = 0;
    connection->replica = NULL;
    replica->connection = NULL;
    replica->ready = NULL;
    return connection->requester;
}

static void on_redial(weir_timer *timer)
{
    dial(WEIR_CONTAINER(timer, weir_replica, redial));
}

static void schedule_dial(weir_replica *replica)
{
    unsigned failures = replica->failed_dials++;
    weir_timer_start(replica->scope.loop, &replica->redial,
                     failures ? pause_after(&redial_backoff, failures - 1) : 0, on_redial);
}

/* Consumes `trouble`. */
static void try_again(weir_replica *replica, weir_error *trouble)
{
    weir_error_unref(replica->trouble);
    replica->trouble = trouble;
    schedule_dial(replica);
    weir_balancer_replica_lost(balancer_of(replica));
}

static void on_ready(void *context)
{
    struct weir_replica_connection *connection = context;
    weir_replica *replica = connection->replica;
    if (!replica)
        return;

    connection->ready_at = weir_now(replica->scope.loop);
    replica->ready = connection->requester;
    replica->failed_calls = 0;
    replica->aside_until = 0;
    weir_error_unref(replica->trouble);
    replica->trouble = NULL;
    weir_balancer_wake(balancer_of(replica));
}

static void on_draining(void *context)
{
    weir_replica *replica = ((struct weir_replica_connection *)context)->replica;
    if (!replica)
        return;
    let_go(replica);
    schedule_dial(replica);
}

static void on_buffered(void *context, size_t bytes)
{
    weir_backlog_set(&((struct weir_replica_connection *)context)->backlog, bytes);
}

static void on_closed(void *context, const weir_error *error)
{
    weir_replica *replica = ((struct weir_replica_connection *)context)->replica;
    if (replica) {
        let_go(replica);
        try_again(replica, weir_error_ref(error));
    }
    on_buffered(context, 0);
    weir_free(context);
}

static void on_dialed(void *context, weir_link *link, weir_error *error)
{
    static const weir_requester_events events = {on_ready, on_draining, on_closed, on_buffered};
    weir_replica *replica = context;
    weir_balancer *balancer = balancer_of(replica);
    const weir_client_options *options = &balancer->client->options;
    weir_rsocket_limits limits = {.message_size = options->message_bytes,
                                  .silence = options->silence};

    replica->dialer = NULL;
    if (error) {
        try_again(replica, error);
        return;
    }
    struct weir_replica_connection *connection = weir_alloc(sizeof *connection);
    connection->replica = replica;
    replica->connection = connection;
    connection->requester =
        weir_requester_start(&balancer->scope, link, &limits, &events, connection);
}

static void dial(weir_replica *replica)
{
    replica->dialer = weir_dial(replica->scope.loop, replica->url, on_dialed, replica);
}

static void replica_stop(weir_stage *stage)
{
    weir_replica *replica = (weir_replica *)stage;

    weir_timer_stop(replica->scope.loop, &replica->redial);
    if (replica->dialer)
        weir_dialer_cancel(replica->dialer);
    let_go(replica);
}

static void replica_destroy(weir_stage *stage)
{
    weir_replica *replica = (weir_replica *)stage;
    weir_error_unref(replica->trouble);
    weir_free(replica->url);
}

static const weir_operator replica_operator = {
    .name = "replica",
    .size = sizeof(weir_replica),
    .stop = replica_stop,
    .destroy = replica_destroy,
};

weir_replica *weir_replica_new(weir_balancer *balancer, const char *url)
{
    weir_replica *replica = weir_member_new(&balancer->scope.stage, &replica_operator);
    replica->url = weir_strdup(url);
    replica->identity = weir_stable_hash(url, strcspn(url, "?"));
    dial(replica);
    return replica;
}

void weir_replica_retire(weir_replica *replica)
{
    weir_requester *requester = let_go(replica);
    weir_stage_cancel(&replica->scope.stage);
    if (requester)
        weir_requester_retire(requester);
}

void weir_replica_failed(weir_replica *replica)
{
    weir_time now = weir_now(replica->scope.loop);
    if (now < replica->aside_until || ++replica->failed_calls < FAILURES_TO_SET_ASIDE)
        return;
    replica->aside_until =
        now + pause_after(&aside_backoff, replica->failed_calls - FAILURES_TO_SET_ASIDE);
}

uint64_t weir_stable_hash(const char *text, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
    return hash;
}

void weir_replica_attribute(weir_replica *replica, weir_meter *meter)
{
    if (!weir_backlog_is_large(&replica->connection->backlog))
        weir_backlog_assign(&replica->connection->backlog, meter);
}
