/* The actor workloads: bench-actors WORKLOAD THREADS SECONDS. See suites/actors.py. */
#include "peers/workload.h"

#include <weir/actor.h>
#include <weir/loop.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUND_TRIPS = 10000,
    SENDERS = 2,
    MESSAGES_EACH = 500000,
    BURST = 1024,
    IDLE_ACTORS = 1000000,
};

static weir_loop *here, *there; /* the same, with one thread */

static double seconds_of(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static weir_actor *spawn(weir_loop *loop, const weir_actor_type *type, weir_value argument)
{
    return weir_actor_spawn(weir_loop_scope(loop), type,
                            &(weir_actor_options){.argument = argument});
}

/* A round is over when the actors of this loop have stopped. */
static void run_until_stopped(weir_actor *actor)
{
    weir_loop_run(here);
    weir_actor_unref(actor);
}

/* ---- Ping-pong ---- */

struct player {
    weir_actor *partner;
    int64_t count;
};

static void pong_receive(void *state, weir_actor *self, weir_value message)
{
    struct player *pong = state;
    if (pong->partner)
        weir_actor_tell(pong->partner, message);
    else
        pong->partner = weir_actor_ref(weir_as_actor(message));
}

static void pong_stop(void *state, const weir_error *reason)
{
    weir_actor_unref(((struct player *)state)->partner);
}

static weir_mono *ping_start(void *state, weir_actor *self, weir_value pong)
{
    struct player *ping = state;
    ping->partner = weir_as_actor(pong);
    weir_actor_tell(ping->partner, weir_actor_value(self));
    weir_actor_tell(ping->partner, weir_int(0));
    return NULL;
}

static void ping_receive(void *state, weir_actor *self, weir_value message)
{
    struct player *ping = state;

    require(weir_as_int(message) == ping->count, "a ball came back changed");
    if (++ping->count < ROUND_TRIPS) {
        weir_actor_tell(ping->partner, weir_int(ping->count));
        return;
    }
    weir_actor_stop(ping->partner);
    weir_actor_stop(self);
}

static int64_t ping_pong(void)
{
    static const weir_actor_type ping = {"ping", sizeof(struct player), ping_start, ping_receive};
    static const weir_actor_type pong = {"pong", sizeof(struct player), .receive = pong_receive,
                                         .stop = pong_stop};
    weir_actor *partner = spawn(there, &pong, weir_none());

    run_until_stopped(spawn(here, &ping, weir_actor_value(partner)));
    weir_actor_unref(partner);
    return ROUND_TRIPS;
}

/* ---- Two senders to one counter ---- */

static void counter_receive(void *state, weir_actor *self, weir_value message)
{
    int64_t *total = state;
    *total += weir_as_int(message);
    if (*total == SENDERS * MESSAGES_EACH)
        weir_actor_stop(self);
}

struct sender {
    weir_actor *self, *counter;
    int64_t left;
};

/* A mailbox is bounded, so a sender waits for each burst to be handled. */
static void send_burst(void *state)
{
    struct sender *sender = state;

    for (int i = 0; i < BURST && sender->left > 0; i++, sender->left--)
        require(weir_actor_tell(sender->counter, weir_int(1)) == WEIR_OK, "a message was refused");
    if (sender->left == 0)
        weir_actor_stop(sender->self);
    else
        weir_mono_subscribe(weir_actor_sync(sender->counter), weir_actor_scope(sender->self),
                            &(weir_subscriber){.context = sender, .complete = send_burst});
}

static weir_mono *sender_start(void *state, weir_actor *self, weir_value counter)
{
    *(struct sender *)state = (struct sender){self, weir_as_actor(counter), MESSAGES_EACH};
    send_burst(state);
    return NULL;
}

static int64_t two_senders(void)
{
    static const weir_actor_type counter = {"counter", sizeof(int64_t), .receive = counter_receive};
    static const weir_actor_type sender = {"sender", sizeof(struct sender), sender_start};
    weir_actor *target = spawn(here, &counter, weir_none());

    for (int i = 0; i < SENDERS; i++)
        weir_actor_unref(spawn(there, &sender, weir_actor_value(target)));
    run_until_stopped(target);
    return SENDERS * MESSAGES_EACH;
}

static void repeat(int64_t (*play)(void), double seconds)
{
    double began = seconds_of(CLOCK_MONOTONIC), cpu = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    double count = 0, elapsed;

    do
        count += (double)play();
    while ((elapsed = seconds_of(CLOCK_MONOTONIC) - began) < seconds);
    printf("{\"per_second\": %f, \"cpu_ns\": %f}\n", count / elapsed,
           (seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e9 / count);
}

/* ---- Idle actors ---- */

static double resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");

    require(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
    fclose(file);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void idle(void)
{
    static const weir_actor_type counter = {"idle", sizeof(int64_t), .receive = counter_receive};
    double bytes = resident_bytes(), began = seconds_of(CLOCK_MONOTONIC);

    for (int i = 0; i < IDLE_ACTORS; i++)
        weir_actor_unref(spawn(here, &counter, weir_none()));
    weir_loop_stop(here); /* after whatever the spawns have left for the loop to do */
    weir_loop_run(here);
    printf("{\"seconds\": %f, \"bytes\": %f}\n", seconds_of(CLOCK_MONOTONIC) - began,
           (resident_bytes() - bytes) / IDLE_ACTORS);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: bench-actors ping-pong|two-senders|idle 1|2 SECONDS");
    here = weir_loop_new();
    there = strcmp(argv[2], "2") == 0 ? weir_loop_start("there") : here;

    if (strcmp(argv[1], "idle") == 0)
        idle();
    else
        repeat(strcmp(argv[1], "ping-pong") == 0 ? ping_pong : two_senders, strtod(argv[3], NULL));

    if (there != here)
        weir_loop_free(there);
    weir_loop_free(here);
    return 0;
}
