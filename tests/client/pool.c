#include "client/pool.h"

#include "client/balancer.h"

member members[3];

static weir_mono *answer(void *state, weir_call *call, const Pool__Question *question)
{
    member *self = state;
    uint32_t index = (uint32_t)(self - members);

    self->calls++;
    if (self->failure)
        return weir_mono_error(self->failure, "member %u is unwell", index);
    if (self->silent)
        return weir_mono_never();
    return weir_mono_just(weir_message(&POOL_ANSWER(.number = question->number, .replica = index)));
}

static void to_answer(void *context, weir_value number, weir_sink *out)
{
    weir_emit(out, weir_message(&POOL_ANSWER(.number = weir_as_int(number))));
}

static weir_flux *follow(void *state, weir_call *call, const Pool__Question *question)
{
    weir_flux *numbers = weir_flux_concat(weir_flux_range(0, question->number), weir_flux_never());
    return weir_flux_map(numbers, to_answer, NULL);
}

static void tell(void *state, weir_call *call, const Pool__Question *question)
{
    member *self = state;

    self->calls++;
    if (self->hurries)
        return;
    weir_flux_subscribe(weir_flux_take(weir_flux_interval(WEIR_MS(question->number)), 1),
                        weir_call_scope(call), &(weir_subscriber){0});
}

static const weir_endpoints endpoints =
    POOL_MEMBER_ENDPOINTS(.ask = answer, .read = answer, .follow = follow, .tell = tell);

static void on_stopped(void *context, const weir_error *error)
{
    ((member *)context)->host = NULL;
}

char *member_url(unsigned index)
{
    return text("ipc://%s%u", scratch("member"), index);
}

void start_member(unsigned index, const char *url)
{
    member *self = &members[index];
    const weir_service service = {.state = self, .limits = self->limits, .endpoints = {endpoints}};
    const char *bound;

    self->host =
        weir_host_start(loop, &service, (weir_host_events){.stopped = on_stopped, .context = self});
    assert_ok(weir_host_listen(self->host, url ? url : member_url(index), &bound));
    self->url = text("%s", bound);
}

void stop_member(unsigned index)
{
    weir_host_stop(members[index].host);
    wait_until(!members[index].host);
}

pool_member *connect_to(unsigned count, const weir_client_options *options)
{
    char *urls = member_url(0);
    for (unsigned i = 1; i < count; i++)
        urls = text("%s,%s", urls, member_url(i));
    return pool_member_from_client(weir_client_connect_with(weir_loop_scope(loop), urls, options));
}

static unsigned ready_replicas(pool_member *client)
{
    unsigned count = 0;
    const weir_balancer *balancer = pool_member_client(client)->balancer;
    for (const weir_replica *replica = balancer->replicas; replica; replica = replica->next)
        count += replica->ready != NULL;
    return count;
}

void await_replicas(pool_member *client, unsigned count)
{
    wait_until(ready_replicas(client) == count);
}

weir_mono *ask(pool_member *client)
{
    return pool_member_ask(client, &POOL_QUESTION());
}

weir_probe *begin(weir_mono *call)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(call), 1);
}

unsigned replica_that_answers(weir_probe *call)
{
    ck_assert(weir_probe_await(call, SIZE_MAX));
    ck_assert_msg(!weir_probe_error(call), "%s", weir_probe_error(call)->message);
    unsigned replica = pool_as_answer(weir_probe_items(call).items[0])->replica;
    weir_probe_free(call);
    return replica;
}

weir_error failure_of(weir_probe *call)
{
    ck_assert(weir_probe_await(call, SIZE_MAX));
    const weir_error *error = weir_probe_error(call);
    ck_assert_ptr_nonnull(error);
    weir_error copy = {error->code, error->not_processed, text("%s", error->message)};
    weir_probe_free(call);
    return copy;
}
