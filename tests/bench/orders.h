/* The client's side of bench.proto. A call that fails, or a wrong reply, ends the process. */
#pragma once

#include "bench.weir.h"
#include "peers/workload.h"

#include <weir/weir.h>

/* Echoes the order with this id, and a small payload. */
weir_mono *echo_order(bench_bench *client, uint64_t id);

void check_order(weir_value reply, uint64_t id, uint32_t payload_bytes);
void exit_with_error(void *context, const weir_error *error);

/* Keeps `count` calls in flight, up to MOST_IN_FLIGHT, and tells the meter of each. */
void keep_echoing(bench_bench *client, weir_scope *scope, int count);

/* Checks an endless stream, and tells the meter of its items if it is `metered`. Call it once. */
void keep_downloading(bench_bench *client, weir_scope *scope, uint32_t payload_bytes, bool metered);
