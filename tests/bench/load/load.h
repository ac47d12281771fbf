/* A load of any size, for Weir and for gRPC: its settings, and arrivals at a fixed rate.
 *
 *     PROGRAM [NAME=VALUE...]
 *
 * Each setting is named as its field below. The figures are those of peers/workload.h. */
#pragma once

#include "../peers/workload.h"

#ifdef __cplusplus
extern "C" {
#endif

struct load {
    const char *connect;
    const char *listen;  /* for gRPC's server, which relays if there is a `connect` too */
    const char *shape;   /* echo, download, upload, chat, notify or export */
    const char *callers; /* "loop": the client's own; "loops": two others; "threads": one a call */
    size_t bytes;        /* of an order's payload. With 0, a request is empty. */
    size_t calls;        /* in flight */
    size_t connections;  /* which the calls are spread over */
    size_t items;        /* in one stream, or notices between two tallies */
    double rate;         /* calls a second, answered or not, in place of `calls` */
    double seconds;
    const uint8_t *batch; /* the content of a file, which holds a traces.Batch to export */
    size_t batch_size;
    const uint8_t *payload;
};

/* Exits if the command line is wrong. */
struct load load_parse(int argc, char **argv);

/* Prints "ready", and starts the meter. */
void load_start(const struct load *load);

/* Tells the meter of messages that came, and of a call that `began` then, unless that is 0. Any
 * thread. */
void load_count(uint64_t messages, int64_t began);

/* Calls `send` at the rate, for ever, with the time at which that call was due. */
void load_pace(const struct load *load, void (*send)(int64_t due));

#ifdef __cplusplus
}
#endif
