/* A link of a chain, which can be made slow while it runs. Its configuration names the stages
 * `before` it and `beside` that one, whose streams it zips. */
#include "stage.weir.h"

#include <weir/weir.h>

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define COST WEIR_MS(4)

struct stage {
    chain_stage *before;
    chain_stage *beside;
    char slow_by[16];
};

static weir_time cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return WEIR_SECONDS(time.tv_sec) + time.tv_nsec;
}

static weir_mono *work(void *context, weir_value item, weir_scope *scope)
{
    const struct stage *self = context;
    weir_mono *result = weir_mono_just(weir_message(&CHAIN_ITEM()));

    if (strcmp(self->slow_by, "blocking") == 0)
        usleep(COST / WEIR_US(1));
    if (strcmp(self->slow_by, "cpu") == 0) {
        for (weir_time until = cpu_time() + COST; cpu_time() < until;)
            continue;
    }
    /* On a crowded machine, a mere turn at the processor can take as long as COST. */
    return strcmp(self->slow_by, "delay") == 0 ? weir_mono_delay_element(result, 10 * COST)
                                               : result;
}

static weir_flux *work_on_item(void *context, weir_value item, weir_scope *scope)
{
    return weir_mono_as_flux(work(context, item, scope));
}

static weir_flux *flow(void *state, weir_call *call, const Chain__Item *request)
{
    struct stage *self = state;
    weir_flux *items =
        self->before ? chain_stage_flow(self->before, request) : weir_flux_range(0, INT64_MAX);

    if (self->beside)
        items = weir_flux_zip(items, chain_stage_flow(self->beside, request));
    return weir_flux_flat_map_limited(items, work_on_item, self, 4);
}

static weir_mono *ask(void *state, weir_call *call, const Chain__Item *request)
{
    struct stage *self = state;
    weir_mono *answer =
        self->before ? chain_stage_ask(self->before, request) : weir_mono_just(weir_int(0));

    if (self->beside)
        answer = weir_mono_zip(answer, chain_stage_ask(self->beside, request));
    return weir_mono_flat_map(answer, work, self);
}

static weir_mono *upload(void *state, weir_call *call, weir_flux *items)
{
    struct stage *self = state;

    items = weir_flux_flat_map_limited(items, work_on_item, self, 4);
    if (self->before)
        return chain_stage_upload(self->before, items);
    return weir_mono_then_return(weir_flux_then(items), weir_message(&CHAIN_ITEM()));
}

static weir_mono *slow(void *state, weir_call *call, const Chain__Slowness *slowness)
{
    struct stage *self = state;
    snprintf(self->slow_by, sizeof self->slow_by, "%s", slowness->by);
    return weir_mono_just(weir_message(&CHAIN_ITEM()));
}

static chain_stage *connect_to(weir_scope *scope, const char *key)
{
    const char *target = weir_config(key, NULL);
    return target ? chain_stage_connect(scope, target) : NULL;
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct stage *self = state;
    self->before = connect_to(scope, "before");
    self->beside = connect_to(scope, "beside");
    return NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct stage),
        .start = start,
        .endpoints = {CHAIN_STAGE_ENDPOINTS(.flow = flow, .ask = ask, .upload = upload,
                                            .slow = slow)},
    };
    return weir_serve(argc, argv, &service);
}
