/* What this process has counted, for each method that it serves and each that it calls. Counting is
 * always on. Every service also answers weir.Metrics.Get, which weir/metrics.proto describes.
 * Any thread may call these, and they wait for no loop. */
#pragma once

#include <weir/value.h>

WEIR_BEGIN

/* A weir.MetricsReport message, for the caller to drop. */
weir_value weir_metrics_report(void) WEIR_MUST_USE;

/* Appends the same in Prometheus's text format. */
void weir_metrics_write_prometheus(weir_buffer *out);

#define WEIR_PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

WEIR_END
