#include "workload.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    WARM_UP_NANOSECONDS = 200 * 1000 * 1000,
    MOST_SAMPLES = 1 << 20,
};

static struct {
    int64_t length, warm_at, started, cpu_at_start;
    uint32_t payload_bytes;
    uint64_t messages, sampled;
    int64_t samples[MOST_SAMPLES]; /* the latest ones */
} meter;

void require(bool holds, const char *what)
{
    if (!holds) {
        (void)fprintf(stderr, "%s\n", what);
        _exit(1);
    }
}

static void choose(struct workload *workload, const char *name)
{
    static uint8_t payload[BULK_PAYLOAD];
    bool bulk = strcmp(name, "bulk") == 0;

    for (size_t k = 0; k < sizeof payload; k++)
        payload[k] = (uint8_t)k;
    workload->payload = payload;
    workload->payload_bytes = bulk ? BULK_PAYLOAD : SMALL_PAYLOAD;
    if (strcmp(name, "latency") == 0)
        workload->in_flight = 1;
    else if (strcmp(name, "unary") == 0)
        workload->in_flight = MOST_IN_FLIGHT;
    else
        require(bulk || strcmp(name, "stream") == 0, "--workload: latency, unary, stream or bulk");
}

struct workload workload_parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"listen", required_argument, NULL, 'l'},   {"connect", required_argument, NULL, 'c'},
        {"workload", required_argument, NULL, 'w'}, {"seconds", required_argument, NULL, 's'},
        {"cert", required_argument, NULL, 'C'},     {"key", required_argument, NULL, 'K'},
        {"ca", required_argument, NULL, 'A'},       {0},
    };
    struct workload workload = {.seconds = 1};
    int option;

    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
        switch (option) {
        case 'l':
        case 'c':
            workload.serving = option == 'l';
            workload.url = optarg;
            break;
        case 'w':
            choose(&workload, optarg);
            break;
        case 's':
            workload.seconds = strtod(optarg, NULL);
            break;
        case 'C':
            workload.certificate = optarg;
            break;
        case 'K':
            workload.key = optarg;
            break;
        case 'A':
            workload.authority = optarg;
            break;
        default:
            _exit(2);
        }
    }
    require(workload.url && workload.payload, "usage: --listen URL | --connect URL, --workload W");
    return workload;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t meter_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void meter_start(const struct workload *workload)
{
    meter.length = (int64_t)(workload->seconds * 1e9);
    meter.payload_bytes = workload->payload_bytes;
    meter.warm_at = meter_now() + WARM_UP_NANOSECONDS;
}

void meter_latency(int64_t nanoseconds)
{
    if (meter.started)
        meter.samples[meter.sampled++ % MOST_SAMPLES] = nanoseconds;
}

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

static void report(int64_t now)
{
    double cpu_us = (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - meter.cpu_at_start) / 1e3;
    double per_second = (double)meter.messages * 1e9 / (double)(now - meter.started);
    size_t count = meter.sampled < MOST_SAMPLES ? meter.sampled : MOST_SAMPLES;

    qsort(meter.samples, count, sizeof *meter.samples, ascending);
    int64_t median = meter.samples[count / 2];
    int64_t tail = meter.samples[count * 99 / 100];
    printf("{\"per_second\": %.1f, \"mb_per_second\": %.1f, \"p50_us\": %.2f, \"p99_us\": %.2f, "
           "\"cpu_us_per_message\": %.3f}\n",
           per_second, per_second * meter.payload_bytes / 1e6, (double)median / 1e3,
           (double)tail / 1e3, cpu_us / (double)meter.messages);
    _exit(fflush(stdout) == 0 ? 0 : 1);
}

void meter_count(uint64_t messages, int64_t now)
{
    if (meter.started) {
        meter.messages += messages;
        if (now - meter.started >= meter.length)
            report(now);
    } else if (now >= meter.warm_at) {
        meter.started = now;
        meter.cpu_at_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    }
}
