/* Kills, suspends and restarts the demo's services at random, under a stream and under calls.
 * CHAOS_EVENTS and CHAOS_SEED set the length and the luck. */
#include "deployment.h"

#include "demo.weir.h"

#include <weir/weir.h>

#include <stdlib.h>

enum {
    CALLERS = 4,
    ITEMS_BETWEEN_EVENTS = 200
};

static const char *const services[] = {"sensor", "calibrate", "classify"};

static const char manifest[] =
    "{max_restarts: 100000, backoff: 1ms, max_backoff: 5ms, grace: 50ms, hang_timeout: 250ms,\n"
    " services: {\n"
    "  sensor: {run: " EXAMPLES_DIR "/demo/sensor},\n"
    "  calibrate: {run: " EXAMPLES_DIR
    "/demo/calibrate, needs: sensor, listen: 'tcp://127.0.0.1:%d'},\n"
    "  classify: {run: " EXAMPLES_DIR "/demo/classify, needs: calibrate}}}";

static struct {
    weir_scope *scope;
    demo_sensor *sensor;
    demo_classify *classify;
    uint64_t items, calls, replies, errors;
} consumer;

/* ---- The consumer ---- */

static void on_reading(void *context, weir_value item)
{
    if (demo_as_reading(item)->sequence != ++consumer.items)
        ck_abort_msg("item %ju is out of sequence", (uintmax_t)consumer.items);
}

static void on_stream_error(void *context, const weir_error *error)
{
    ck_abort_msg("the stream failed: %s: %s", weir_code_name(error->code), error->message);
}

static weir_flux *watch_after(void *context, weir_value last, weir_scope *scope)
{
    return demo_classify_watch(consumer.classify,
                               &DEMO_POSITION(.after = demo_as_reading(last)->sequence));
}

static void on_reply(void *context, weir_value reply)
{
    consumer.replies++;
}

/* A call that hung would end by its deadline instead. */
static void on_call_error(void *context, const weir_error *error)
{
    ck_assert_msg(error->code == WEIR_UNAVAILABLE, "%s", error->message);
    consumer.errors++;
}

static bool has_every_answer(void)
{
    return consumer.replies + consumer.errors == consumer.calls;
}

static void call(void *context, weir_value tick)
{
    for (int i = 0; i < CALLERS; i++) {
        consumer.calls++;
        weir_mono_subscribe(demo_sensor_count(consumer.sensor, &DEMO_COUNT_REQUEST()),
                            consumer.scope,
                            &(weir_subscriber){.next = on_reply, .error = on_call_error});
    }
}

static void start_consumer(weir_scope *callers)
{
    setenv("WEIR_SUPERVISOR", supervisor_address(), 1);
    consumer.scope = weir_scope_new(weir_loop_scope(loop));
    consumer.sensor = demo_sensor_connect(consumer.scope, "sensor");
    consumer.classify = demo_classify_connect(consumer.scope, "classify");

    weir_flux *readings = demo_classify_watch(consumer.classify, &DEMO_POSITION());
    weir_flux_subscribe(weir_flux_resume(readings, watch_after, NULL, NULL), consumer.scope,
                        &(weir_subscriber){.next = on_reading, .error = on_stream_error});
    weir_flux_subscribe(weir_flux_interval(WEIR_MS(2)), callers, &(weir_subscriber){.next = call});
}

/* What is already on its way would show no recovery, so this asks the source afresh too. */
static void await_flow(void)
{
    uint64_t items = consumer.items, replies = consumer.replies;
    wait_until(consumer.items > items + ITEMS_BETWEEN_EVENTS && consumer.replies > replies);
}

/* ---- The chaos ---- */

static unsigned setting(const char *name, unsigned fallback)
{
    const char *value = getenv(name);
    return value ? (unsigned)strtoul(value, NULL, 10) : fallback;
}

static void strike(const char *service, int event)
{
    pid_t pid = 0;
    wait_until((pid = pid_of(service)));

    if (event < 4)
        kill(pid, SIGKILL);
    else if (event < 6)
        kill(pid, SIGTERM);
    else if (event < 8)
        kill(pid, SIGSTOP);
    else
        await_exit(start("weir restart %s", service));
    if (event == 7) {
        pid_of(service);
        kill(pid, SIGCONT);
    }
}

static bool is_calm(void)
{
    bool calm = true;
    for (size_t i = 0; i < WEIR_COUNT(services); i++)
        calm &= !strcmp(state_of(services[i]), "ready") && count_of(services[i], "processes") == 1;
    return calm;
}

TEST(every_call_ends_each_item_comes_once_and_nothing_is_left)
{
    use_real_clock();
    unsigned seed = setting("CHAOS_SEED", 1);
    process *supervisor = up(text(manifest, reserve_port()));
    wait_until(is_calm());
    int descriptors = descriptors_of(supervisor->pid);
    weir_scope *callers = weir_scope_new(weir_loop_scope(loop));
    start_consumer(callers);

    for (unsigned left = setting("CHAOS_EVENTS", 10); left > 0; left--) {
        if (rand_r(&seed) % 3) /* otherwise it strikes during the recovery */
            await_flow();
        const char *service = services[rand_r(&seed) % (int)WEIR_COUNT(services)];
        strike(service, rand_r(&seed) % 10);
    }
    wait_until(is_calm());
    await_flow();
    weir_scope_end(callers);
    wait_until(has_every_answer());
    printf("%ju items, %ju replies, %ju errors\n", (uintmax_t)consumer.items,
           (uintmax_t)consumer.replies, (uintmax_t)consumer.errors);

    weir_scope_end(consumer.scope);
    wait_until(descriptors_of(supervisor->pid) <= descriptors);
    down(supervisor);
}
