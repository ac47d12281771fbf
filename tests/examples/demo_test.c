/* Backpressure through the demo's three processes, with this one as the consumer. */
#include "demo.weir.h"
#include "support/process.h"

#include <weir/weir.h>

#include <signal.h>
#include <stdlib.h>

#define DEMO EXAMPLES_DIR "/demo/"

static process *stages[3];
static demo_sensor *sensor;
static demo_classify *classify;

static void start_chain(void)
{
    use_real_clock();
    stages[0] = start(DEMO "sensor --listen %s", scratch_url("sensor"));
    stages[1] = start("WEIR_ADDRESS_SENSOR=%s " DEMO "calibrate --listen tcp://127.0.0.1:0",
                      scratch_url("sensor"));
    stages[2] = start("WEIR_ADDRESS_CALIBRATE=%s " DEMO "classify --listen %s",
                      await_url(stages[1], "tcp"), scratch_url("classify"));
    sensor = demo_sensor_connect(NULL, scratch_url("sensor"));
    classify = demo_classify_connect(weir_loop_scope(loop), scratch_url("classify"));
}

static void stop_chain(void)
{
    demo_sensor_close(sensor);
    for (size_t i = WEIR_COUNT(stages); i-- > 0;)
        ck_assert_msg(stop(stages[i], SIGTERM) == 0, "%.3000s", output_of(stages[i]));
}

static Demo__Tally tally(void)
{
    weir_value reply;
    assert_ok(weir_mono_block(demo_sensor_count(sensor, &DEMO_COUNT_REQUEST()), WEIR_SECONDS(30),
                              &reply));
    Demo__Tally copy = *demo_as_tally(reply);
    weir_drop(reply);
    return copy;
}

static weir_probe *watch(void)
{
    return weir_probe_subscribe(loop, demo_classify_watch(classify, &DEMO_POSITION()));
}

TEST(a_consumer_that_requests_five_makes_the_source_produce_five)
{
    start_chain();
    weir_probe *probe = watch();

    weir_probe_request(probe, 5);
    ck_assert(weir_probe_await(probe, 5));
    ck_assert_uint_eq(tally().produced, 5);
    const Demo__Reading *fifth = demo_as_reading(weir_probe_items(probe).items[4]);
    ck_assert_uint_eq(fifth->sequence, 5);
    ck_assert_str_eq(fifth->label, "freezing");

    weir_probe_request(probe, 10000);
    ck_assert(weir_probe_await(probe, 10005));
    weir_probe_free(probe);
    wait_until(tally().watchers == 0);
    ck_assert_uint_eq(tally().produced, 10005);
    stop_chain();
}

TEST(a_consumer_that_cancels_stops_the_source)
{
    start_chain();
    weir_probe *probe = watch();

    weir_probe_request(probe, WEIR_UNBOUNDED);
    ck_assert(weir_probe_await(probe, 100));
    ck_assert_uint_eq(tally().watchers, 1);
    weir_probe_cancel(probe);
    wait_until(tally().watchers == 0);
    weir_probe_free(probe);
    stop_chain();
}

static process *start_greedy_consumer(void)
{
    process *consumer = start("sh -c 'exec %s/weir call %s demo.Classify.Watch {} >/dev/null'",
                              BIN_DIR, scratch_url("classify"));
    wait_until(tally().produced > 10000);
    return consumer;
}

TEST(a_consumer_that_is_killed_stops_the_source)
{
    start_chain();
    stop(start_greedy_consumer(), SIGKILL);
    wait_until(tally().watchers == 0);
    stop_chain();
}

/* The source is done once its count stands still. STALL_SECONDS then holds the stall for longer. */
TEST(a_stalled_consumer_makes_no_process_grow)
{
    start_chain();
    weir_probe *probe = watch();
    weir_probe_request(probe, 1);
    ck_assert(weir_probe_await(probe, 1));
    size_t before[WEIR_COUNT(stages)];
    for (size_t i = 0; i < WEIR_COUNT(stages); i++)
        before[i] = resident_bytes(stages[i]->pid);

    process *consumer = start_greedy_consumer();
    kill(consumer->pid, SIGSTOP);
    uint64_t produced = 0;
    for (unsigned still = 0; still < 20;) {
        run_loop_for(WEIR_MS(10));
        uint64_t now = tally().produced;
        still = now == produced ? still + 1 : 0;
        produced = now;
    }
    const char *seconds = getenv("STALL_SECONDS");
    run_loop_for(WEIR_SECONDS(seconds ? strtol(seconds, NULL, 10) : 0));

#ifndef WEIR_SANITIZED /* sanitizers keep freed memory */
    for (size_t i = 0; i < WEIR_COUNT(stages); i++)
        ck_assert_uint_lt(resident_bytes(stages[i]->pid), before[i] + (8 << 20));
#endif
    ck_assert_uint_lt(tally().produced, produced + 1000000);
    ck_assert_uint_gt(before[0], 0);
    stop(consumer, SIGKILL);
    weir_probe_free(probe);
    stop_chain();
}

TEST(the_demo_checks_its_own_counts)
{
    run(0, "cp " DEMO "weir.yaml . && sed -i 's|\\./|" DEMO "|' weir.yaml");
    const char *output = run(0, "DEMO_PHASE_MS=200 " BIN_DIR "/weir up");
    assert_contains(output, "asked for 5; the sensor produced 5");
    assert_contains(output, "none lost, none repeated");
}
