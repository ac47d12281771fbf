/* Counting calls and the items of streams.
 *
 * A *meter* holds the figures of one method, or of one edge, on one loop. Only that loop writes it,
 * so counting is a plain load and store, and any thread may read it. The clock is read when a call
 * ends and when a stream runs out of credit or gets more, never for an item. */
#pragma once

#include <weir/error.h>
#include <weir/loop.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    WEIR_CODE_COUNT = WEIR_UNAUTHENTICATED + 1,
    WEIR_LATENCY_BUCKETS = 27,
};

typedef _Atomic uint64_t weir_tally;

static inline uint64_t weir_tally_read(const weir_tally *tally)
{
    return atomic_load_explicit(tally, memory_order_relaxed);
}

static inline void weir_tally_add(weir_tally *tally, int64_t amount)
{
    atomic_store_explicit(tally, weir_tally_read(tally) + (uint64_t)amount, memory_order_relaxed);
}

typedef enum __attribute__((packed)) weir_flow_state {
    WEIR_FLOW_CLOSED,
    WEIR_FLOW_AWAITS_CREDIT,
    WEIR_FLOW_AWAITS_PRODUCER,
    WEIR_FLOW_STATES
} weir_flow_state;

/* How many streams are in each state but the first, and their time in it up to `changed`. */
typedef struct weir_waits {
    uint64_t streams[WEIR_FLOW_STATES];
    double seconds[WEIR_FLOW_STATES];
    weir_time changed;
} weir_waits;

typedef struct weir_flow_meter {
    weir_tally items;
    weir_tally credit;
    pthread_mutex_t lock;
    weir_waits waits; /* under the lock */
} weir_flow_meter;

typedef struct weir_meter {
    struct weir_meter *next; /* with the same labels */
    weir_loop *loop;         /* NULL while it has none; changed under the registry's lock */

    weir_tally in_progress;
    weir_tally microseconds;
    weir_tally buffered_bytes;
    weir_tally outcomes[WEIR_CODE_COUNT];
    weir_tally latencies[WEIR_LATENCY_BUCKETS];
    weir_time last_timed;
    uint32_t rush;    /* how many timed calls in a row have ended close together */
    uint32_t untimed; /* calls since the last timed one */
    weir_flow_meter replies;
    weir_flow_meter requests;
} weir_meter;

/* ---- Calls ---- */

static inline void weir_meter_begin(weir_meter *meter)
{
    weir_tally_add(&meter->in_progress, 1);
}

/* `began` is on the clock of the meter's loop. */
void weir_meter_end(weir_meter *meter, weir_code code, weir_time began);

/* ---- Streams ---- */

/* One direction of one call. It starts zeroed, and does nothing unless it is open. */
typedef struct weir_flow {
    weir_flow_meter *meter;
    uint32_t credit;
    weir_flow_state state;
} weir_flow;

void weir_flow_open(weir_flow *flow, weir_flow_meter *meter, const weir_loop *loop);
void weir_flow_close(weir_flow *flow, const weir_loop *loop);
void weir_flow_change(weir_flow *flow, weir_flow_state state, const weir_loop *loop); /* private */

/* Says whether an item is wanted. At first, none is. */
static inline void weir_flow_want(weir_flow *flow, bool wanted, const weir_loop *loop)
{
    if (WEIR_UNLIKELY(flow->state ==
                      (wanted ? WEIR_FLOW_AWAITS_CREDIT : WEIR_FLOW_AWAITS_PRODUCER)))
        weir_flow_change(flow, wanted ? WEIR_FLOW_AWAITS_PRODUCER : WEIR_FLOW_AWAITS_CREDIT, loop);
}

/* Unbounded credit counts as RSocket's largest grant. */
static inline void weir_flow_set_credit(weir_flow *flow, uint64_t credit)
{
    uint32_t bounded = credit < INT32_MAX ? (uint32_t)credit : INT32_MAX;

    if (flow->meter && bounded != flow->credit) {
        weir_tally_add(&flow->meter->credit, (int64_t)bounded - flow->credit);
        flow->credit = bounded;
    }
}

/* Counts an item, and takes it off the credit. */
static inline void weir_flow_count(weir_flow *flow)
{
    weir_flow_meter *meter = flow->meter;
    if (!meter)
        return;

    weir_tally_add(&meter->items, 1);
    if (flow->credit > 0 && flow->credit < INT32_MAX) {
        flow->credit--;
        weir_tally_add(&meter->credit, -1);
    }
}

/* The waits up to now. `loop` is the meter's, or NULL if it has none. Any thread. */
weir_waits weir_flow_meter_read(weir_flow_meter *meter, const weir_loop *loop);

/* ---- Connections ---- */

/* A connection's buffered bytes, and the meter that they count for. It starts zeroed, and its owner
 * sets it to 0 bytes in the end. */
typedef struct weir_backlog {
    weir_meter *meter;
    size_t bytes;
} weir_backlog;

static inline void weir_backlog_set(weir_backlog *backlog, size_t bytes)
{
    if (backlog->meter)
        weir_tally_add(&backlog->meter->buffered_bytes, (int64_t)(bytes - backlog->bytes));
    backlog->bytes = bytes;
}

/* Whether the peer has stopped keeping up with what is written to it. */
static inline bool weir_backlog_is_large(const weir_backlog *backlog)
{
    return backlog->bytes > (size_t)256 * 1024;
}

static inline void weir_backlog_assign(weir_backlog *backlog, weir_meter *meter)
{
    size_t bytes = backlog->bytes;
    if (WEIR_LIKELY(backlog->meter == meter))
        return;

    weir_backlog_set(backlog, 0);
    backlog->meter = meter;
    weir_backlog_set(backlog, bytes);
}
