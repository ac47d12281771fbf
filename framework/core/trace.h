/* W3C's traceparent: VERSION-ID-PARENT-FLAGS, in 2, 32, 16 and 2 hexadecimal digits. */
#pragma once

#include <weir/context.h>

enum {
    WEIR_TRACEPARENT_SIZE = 55
};

/* False, with `*trace` undefined, for text that the specification says to ignore. */
bool weir_traceparent_read(const char *text, size_t size, weir_trace *trace);

/* Writes no terminator, and returns the size: 0 if there is no trace. */
size_t weir_traceparent_write(const weir_trace *trace, char text[WEIR_TRACEPARENT_SIZE]);

/* A new trace, with random ids. */
void weir_trace_begin(weir_trace *trace);
