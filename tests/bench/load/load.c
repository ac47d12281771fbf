#include "load.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *setting(char **arguments, const char *name, const char *fallback)
{
    size_t length = strlen(name);

    for (; *arguments; arguments++) {
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
            return *arguments + length + 1;
    }
    return fallback;
}

static const uint8_t *map_file(const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};

    require(file >= 0 && fstat(file, &status) == 0, "cannot open the batch");
    *size = (size_t)status.st_size;
    const void *content = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    require(content != MAP_FAILED && close(file) == 0, "cannot read the batch");
    return content;
}

struct load load_parse(int argc, char **argv)
{
    static uint8_t payload[32 << 20];
    const char *batch = setting(argv, "batch", NULL);
    struct load load = {
        .connect = setting(argv, "connect", NULL),
        .listen = setting(argv, "listen", NULL),
        .shape = setting(argv, "shape", "echo"),
        .callers = setting(argv, "callers", "loop"),
        .bytes = strtoul(setting(argv, "bytes", "32"), NULL, 10),
        .calls = strtoul(setting(argv, "calls", "1"), NULL, 10),
        .connections = strtoul(setting(argv, "connections", "1"), NULL, 10),
        .items = strtoul(setting(argv, "items", "1000000000000"), NULL, 10),
        .rate = strtod(setting(argv, "rate", "0"), NULL),
        .seconds = strtod(setting(argv, "seconds", "1"), NULL),
        .payload = payload,
    };

    require((load.connect || load.listen) && load.calls && load.connections && load.items &&
                load.bytes <= sizeof payload,
            "usage: connect=URL [NAME=VALUE...], with the settings in tests/bench/load/load.h");
    for (size_t k = 0; k < load.bytes; k++)
        payload[k] = (uint8_t)k;
    if (batch)
        load.batch = map_file(batch, &load.batch_size);
    return load;
}

void load_start(const struct load *load)
{
    size_t bytes = load->batch ? load->batch_size : load->bytes;

    require(puts("ready") >= 0 && fflush(stdout) == 0, "cannot print");
    meter_start(&(struct workload){.seconds = load->seconds, .payload_bytes = (uint32_t)bytes});
}

void load_count(uint64_t messages, int64_t began)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int64_t now = meter_now();

    pthread_mutex_lock(&lock);
    if (began)
        meter_latency(now - began);
    meter_count(messages, now);
    pthread_mutex_unlock(&lock);
}

void load_pace(const struct load *load, void (*send)(int64_t due))
{
    const int64_t first = meter_now(), second = 1000000000;

    prctl(PR_SET_TIMERSLACK, 1);
    for (uint64_t sent = 0;; sent++) {
        int64_t due = first + (int64_t)((double)sent * 1e9 / load->rate);

        if (meter_now() < due)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                            &(struct timespec){due / second, due % second}, NULL);
        send(due);
    }
}
