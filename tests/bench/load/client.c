/* Puts a load (load.h) on bench-server or bench-hop, through generated clients. */
#include "shapes.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static struct load load;
static struct lane *lanes;

static weir_flux *next_call(struct lane *lane)
{
    lane->replies = 0;
    lane->began = meter_now();
    return lane->shape->call(lane);
}

static void on_reply(void *context, weir_value reply)
{
    struct lane *lane = context;
    lane->shape->check(lane, reply);
}

static void call_on_loop(void *context)
{
    struct lane *lane = context;

    weir_flux_subscribe(
        next_call(lane), lane->scope,
        &(weir_subscriber){
            .context = lane, .next = on_reply, .complete = call_on_loop, .error = exit_with_error});
}

static void succeed(const weir_error *error)
{
    if (error)
        exit_with_error(NULL, error);
}

static void call_and_wait(struct lane *lane)
{
    weir_value reply;

    if (lane->shape->streams_replies) {
        weir_iterator *replies = weir_flux_iterate(next_call(lane), 0);
        while (weir_iterator_next(replies, &reply))
            on_reply(lane, reply);
        succeed(weir_iterator_close(replies));
    } else {
        succeed(weir_mono_block(weir_flux_as_mono(next_call(lane)), WEIR_FOREVER, &reply));
        on_reply(lane, reply);
        weir_drop(reply);
    }
}

static void *call_on_thread(void *lane)
{
    for (;;)
        call_and_wait(lane);
    return NULL;
}

static void on_paced_reply(void *lane, weir_value reply, const weir_error *error)
{
    succeed(error);
    on_reply(lane, reply);
    weir_free(lane);
}

static void call_when_due(int64_t due)
{
    struct lane *lane = weir_alloc(sizeof *lane);

    *lane = lanes[0];
    lane->began = due;
    weir_mono_on_done(weir_flux_as_mono(lane->shape->call(lane)), on_paced_reply, lane);
}

/* Each client has had a reply when this returns. */
static void connect_lanes(const struct shape *shape)
{
    lanes = weir_alloc(load.calls * sizeof *lanes);
    for (size_t i = 0; i < load.calls; i++) {
        lanes[i] = (struct lane){&load, shape, lanes[i % load.connections].client};
        if (lanes[i].client)
            continue;
        lanes[i].client = bench_bench_connect(NULL, load.connect);
        succeed(weir_mono_block(echo_order(lanes[i].client, i), WEIR_FOREVER, NULL));
    }
}

static void start_lanes(void)
{
    bool elsewhere = strcmp(load.callers, "loops") == 0;
    weir_loop *loops[2];
    pthread_t thread;

    for (size_t i = 0; i < 2; i++)
        loops[i] = elsewhere ? weir_loop_start("caller") : weir_loop_shared();
    for (size_t i = 0; i < load.calls; i++) {
        lanes[i].scope = weir_loop_scope(loops[i % 2]);
        if (strcmp(load.callers, "threads") == 0)
            require(pthread_create(&thread, NULL, call_on_thread, &lanes[i]) == 0, "no thread");
        else
            weir_loop_call(loops[i % 2], call_on_loop, &lanes[i]);
    }
}

int main(int argc, char **argv)
{
    load = load_parse(argc, argv);
    connect_lanes(shape_prepare(&load));
    load_start(&load);
    if (load.rate > 0)
        load_pace(&load, call_when_due);
    start_lanes();
    for (;;) /* the meter exits when the time is up */
        pause();
}
