/* A deployment of stages, with the test as its consumer, and `weir top` to look at it. */
#pragma once

#include "deploy/deployment.h"
#include "stage.weir.h"

/* A service of a manifest. `more` is its other keys, each after a comma. */
#define SOURCE(name) "  " name ": {run: " TESTS_DIR "/stage}\n"
#define STAGE(name, before, more)                                                          \
    "  " name ": {run: " TESTS_DIR "/stage, needs: [" before "], config: {before: " before \
    "}" more "}\n"
#define SERVICES "grace: 100ms\nservices:\n"

#define CHAIN SERVICES SOURCE("a") STAGE("b", "a", "") STAGE("c", "b", "") STAGE("d", "c", "")

typedef enum workload {
    STREAM,
    SLOW_READER,
    UNARY,
    UPLOAD
} workload;

/* Connects to a service's replica, counted from 1. */
chain_stage *connect_to(const char *service, int replica);

void make_slow(const char *service, int replica, const char *by);

/* Works `stage` from a thread of its own, until stop_load(). Calls that fail are made again. */
void start_load(chain_stage *stage, workload kind);
void stop_load(void);

/* Of `weir top --once --json`. It lasts until the next. */
json_t *look(const char *arguments);

/* The part of `json` at a path such as "services.0.name"; NULL if there is none. */
json_t *part_of(json_t *json, const char *path);

/* Such as "b cpu", "b.2 slow", "consumer of d" or "none". */
const char *bottleneck_in(json_t *picture);

/* Runs a stage without the supervisor, and waits for it. Gives its URL. */
const char *start_stage(const char *name, const char *arguments, process **stage);

/* The rest of the line in which `child` first says `lead`, once it has. */
const char *await_line_after(process *child, const char *lead);

/* A source, and a relay whose reader is slow, both without the supervisor. */
struct pair {
    process *source, *relay;
    chain_stage *stage;
    const char *urls;
};

struct pair start_pair(const char *relay_name);
void stop_pair(struct pair pair);

#define HOSTILE_NAME "<img src=x onerror=alert(1)>\033[31m\"&"
