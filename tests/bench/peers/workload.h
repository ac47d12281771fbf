/* What the peers share: their command line, the four workloads, and the clock that measures one.
 *
 *     PEER --listen URL --workload W [--cert FILE --key FILE]
 *     PEER --connect URL --workload W [--seconds S] [--ca FILE]
 *
 * A client prints the same line of JSON as bench-client. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SMALL_PAYLOAD = 32,
    BULK_PAYLOAD = 64 * 1024,
    MOST_IN_FLIGHT = 64,
};

struct workload {
    bool serving;
    const char *url;
    const char *certificate, *key, *authority;
    double seconds;
    int in_flight; /* calls to Echo; 0 means one Download */
    uint32_t payload_bytes;
    const uint8_t *payload;
};

/* Exits with the usage if the command line is wrong. */
struct workload workload_parse(int argc, char **argv);

/* Exits with `what` unless `holds`. */
void require(bool holds, const char *what);

int64_t meter_now(void);
void meter_start(const struct workload *workload);
void meter_latency(int64_t nanoseconds);

/* Counts messages that were received and checked. When the time is up, it reports and exits. */
void meter_count(uint64_t messages, int64_t now);

#ifdef __cplusplus
}
#endif
