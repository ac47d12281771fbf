/* Decoding and handling on a pool, over a real link. */
#include "support.h"

#include <unistd.h>

enum {
    LARGE = 200 * 1000
};

static uint8_t payload[LARGE];
static lab_lab *client;

static struct lab *serve(weir_service service)
{
    static struct lab lab;

    use_real_clock();
    service.state = &lab;
    service.decoders = 2;
    assert_ok(weir_host_listen(weir_host_start(loop, &service, (weir_host_events){0}),
                               lab_url("lab"), NULL));
    client = connect_to(lab_url("lab"));
    return &lab;
}

static bool has_decoder_thread(void)
{
    return strstr(run(0, "cat /proc/%d/task/*/comm", getpid()), "decoder") != NULL;
}

static weir_flux *echo(size_t size)
{
    return weir_mono_as_flux(lab_lab_echo(client, &LAB_NOTE(.payload = {size, payload})));
}

/* Large and small in turn, so that the small would overtake if they could. */
static void to_uneven_note(void *context, weir_value item, weir_sink *out)
{
    int64_t number = weir_as_int(item);
    weir_emit(out, weir_message(
                       &LAB_NOTE(.number = number, .payload = {number % 2 ? 1 : LARGE, payload})));
}

static void expect_chat_in_order(int64_t factor)
{
    weir_flux *requests = weir_flux_map(weir_flux_range(0, 100), to_uneven_note, NULL);
    weir_probe *probe = watch(lab_lab_chat(client, requests), WEIR_UNBOUNDED);

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(probe));
    ck_assert_uint_eq(weir_probe_items(probe).count, 100);
    for (int64_t i = 0; i < 100; i++)
        ck_assert_int_eq(lab_as_note(weir_probe_items(probe).items[i])->number, i * factor);
}

TEST(only_a_large_request_goes_to_the_pool)
{
    serve(lab_service);
    payload[LARGE - 1] = 7;
    ck_assert_uint_eq(note_from(echo(10))->payload.len, 10);
    ck_assert(!has_decoder_thread());
    ck_assert_uint_eq(note_from(echo(LARGE))->payload.data[LARGE - 1], 7);
    ck_assert(has_decoder_thread());
    hang_up(client);
}

TEST(a_stream_keeps_its_order_through_the_decoders)
{
    serve(lab_service);
    expect_chat_in_order(1);
    ck_assert(has_decoder_thread());
    hang_up(client);
}

TEST(a_request_that_the_pool_cannot_decode_fails_only_its_call)
{
    struct lab *lab = serve(lab_service);
    weir_probe *bad = watch(undecodable_echo(client, LARGE), 1);

    ck_assert_uint_eq(note_from(echo(LARGE))->payload.len, LARGE);
    expect_failure(bad, WEIR_INVALID_ARGUMENT, "cannot read the request");
    ck_assert_int_eq(lab->handled, 1);
    hang_up(client);
}

static weir_flux *never_reply(void *state, weir_call *call, weir_flux *requests)
{
    weir_flux_subscribe(weir_flux_on_error_complete(requests, WEIR_ANY_CODE), weir_call_scope(call),
                        NULL);
    return weir_flux_never();
}

TEST(an_undecodable_item_fails_its_call_though_the_handler_ignores_it)
{
    serve((weir_service){.endpoints = {LAB_LAB_ENDPOINTS(.chat = never_reply)}});
    weir_flux *requests =
        weir_flux_just(weir_message(&LAB_LOOSE_NOTE(.text = {1, (uint8_t *)"\xff"})));

    expect_failure(watch(weir_client_channel(lab_lab_client(client), loosen("Chat"), requests), 1),
                   WEIR_INVALID_ARGUMENT, "cannot read the request");
    hang_up(client);
}

TEST(callers_may_leave_while_their_requests_are_decoded)
{
    serve(lab_service);
    note_from(echo(1));
    for (int i = 0; i < 50; i++)
        weir_probe_cancel(watch(echo(LARGE), 1));
    ck_assert_uint_eq(note_from(echo(LARGE))->payload.len, LARGE);
    hang_up(client);
}

/* ---- Handling ---- */

static weir_pool *workers;

static void twice(void *context, weir_value note, weir_sink *out)
{
    if (weir_loop_current())
        weir_fail(WEIR_INTERNAL, "this is a loop's thread");
    weir_emit(out, weir_message(&LAB_NOTE(.number = lab_as_note(note)->number * 2)));
}

static weir_mono *echo_twice(void *state, weir_call *call, const Lab__Note *note)
{
    return weir_pool_call(workers, twice, NULL, weir_call_message(call));
}

static weir_flux *chat_twice(void *state, weir_call *call, weir_flux *requests)
{
    return weir_flux_parallel_map(requests, workers, twice, NULL, NULL);
}

TEST(handling_moves_to_a_pool_in_order)
{
    workers = weir_pool_new("worker", 3, 0);
    serve((weir_service){.endpoints = {LAB_LAB_ENDPOINTS(.echo = echo_twice, .chat = chat_twice)}});

    weir_mono *call = lab_lab_echo(client, &LAB_NOTE(.number = 21, .payload = {LARGE, payload}));
    ck_assert_int_eq(note_from(weir_mono_as_flux(call))->number, 42);
    expect_chat_in_order(2);
    weir_pool_unref(workers);
    hang_up(client);
}
