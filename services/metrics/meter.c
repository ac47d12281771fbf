#include "metrics/meter.h"

void weir_meter_end(weir_meter *meter, weir_code code, weir_time duration)
{
    int64_t microseconds = duration / WEIR_US(1);
    int bucket = microseconds > 0 ? 64 - __builtin_clzll((uint64_t)microseconds) : 0;

    weir_tally_add(&meter->in_progress, -1);
    weir_tally_add(&meter->outcomes[(unsigned)code < WEIR_CODE_COUNT ? code : WEIR_UNKNOWN], 1);
    weir_tally_add(&meter->microseconds, (duration + WEIR_US(1) / 2) / WEIR_US(1));
    weir_tally_add(
        &meter->latencies[bucket < WEIR_LATENCY_BUCKETS ? bucket : WEIR_LATENCY_BUCKETS - 1], 1);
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
