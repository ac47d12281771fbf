#include "metrics/meter.h"

/* Reading the clock is most of the cost of counting a call. So in a rush, of over 50,000 calls a
 * second, one success in SAMPLE is timed, and stands for those before it. */
#define RUSHED_GAP WEIR_US(20)
enum {
    RUSH = 32,
    SAMPLE = 13 /* a prime, so as not to keep step with batches */
};

static void record_duration(weir_meter *meter, weir_time duration, int64_t calls)
{
    int64_t microseconds = duration / WEIR_US(1);
    int bucket = microseconds > 0 ? 64 - __builtin_clzll((uint64_t)microseconds) : 0;

    weir_tally_add(&meter->microseconds, (duration * calls + WEIR_US(1) / 2) / WEIR_US(1));
    weir_tally_add(
        &meter->latencies[bucket < WEIR_LATENCY_BUCKETS ? bucket : WEIR_LATENCY_BUCKETS - 1],
        calls);
}

static void time_success(weir_meter *meter, weir_time began)
{
    weir_time now = weir_now(meter->loop), gap = now - meter->last_timed;
    int64_t calls = meter->untimed;

    record_duration(meter, now - began, calls);
    meter->untimed = 0;
    meter->last_timed = now;
    if (gap > calls * RUSHED_GAP || gap == 0) /* a virtual clock stands still */
        meter->rush = 0;
    else if (meter->rush < RUSH)
        meter->rush++;
}

void weir_meter_end(weir_meter *meter, weir_code code, weir_time began)
{
    weir_tally_add(&meter->in_progress, -1);
    weir_tally_add(&meter->outcomes[(unsigned)code < WEIR_CODE_COUNT ? code : WEIR_UNKNOWN], 1);
    if (code != WEIR_OK)
        record_duration(meter, weir_now(meter->loop) - began, 1);
    else if (++meter->untimed == SAMPLE || meter->rush < RUSH)
        time_success(meter, began);
}

static void catch_up(weir_waits *waits, weir_time now)
{
    double elapsed = (double)(now - waits->changed) / WEIR_SECONDS(1);

    for (size_t state = WEIR_FLOW_AWAITS_CREDIT; state < WEIR_FLOW_STATES; state++)
        waits->seconds[state] += (double)waits->streams[state] * elapsed;
    waits->changed = now;
}

void weir_flow_change(weir_flow *flow, weir_flow_state state, const weir_loop *loop)
{
    weir_flow_meter *meter = flow->meter;

    pthread_mutex_lock(&meter->lock);
    catch_up(&meter->waits, weir_now(loop));
    meter->waits.streams[flow->state]--;
    meter->waits.streams[state]++;
    pthread_mutex_unlock(&meter->lock);
    flow->state = state;
}

void weir_flow_open(weir_flow *flow, weir_flow_meter *meter, const weir_loop *loop)
{
    flow->meter = meter;
    weir_flow_change(flow, WEIR_FLOW_AWAITS_CREDIT, loop);
}

void weir_flow_close(weir_flow *flow, const weir_loop *loop)
{
    if (!flow->meter)
        return;
    weir_flow_set_credit(flow, 0);
    weir_flow_change(flow, WEIR_FLOW_CLOSED, loop);
    flow->meter = NULL;
}

weir_waits weir_flow_meter_read(weir_flow_meter *meter, const weir_loop *loop)
{
    pthread_mutex_lock(&meter->lock);
    weir_waits waits = meter->waits;
    if (loop)
        catch_up(&waits, weir_now(loop));
    pthread_mutex_unlock(&meter->lock);
    return waits;
}
