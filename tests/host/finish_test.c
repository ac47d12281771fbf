/* A service's `finish`, with a relay that sends notes on in batches. */
#include "support.h"

struct relay {
    lab_lab *store;
    weir_emitter *notes;
    weir_mono *sent;
};

static weir_flux *ship(void *context, weir_value batch, weir_scope *scope)
{
    const struct relay *self = context;
    int64_t count = (int64_t)weir_as_list(batch).count;
    return weir_mono_as_flux(lab_lab_pass(self->store, &LAB_NOTE(.number = count)));
}

static weir_mono *take(void *state, weir_call *call, const Lab__Note *note)
{
    const struct relay *self = state;
    if (weir_emitter_next(self->notes, weir_call_message(call)) != WEIR_EMITTED)
        return weir_mono_error(WEIR_RESOURCE_EXHAUSTED, "the store is not keeping up");
    return weir_mono_just(weir_message(&LAB_NOTE()));
}

static weir_mono *start_relay(void *state, weir_scope *scope)
{
    struct relay *self = state;
    self->store = lab_lab_connect(scope, "store");
    self->notes = weir_emitter_unicast(&(weir_buffering){WEIR_ON_OVERFLOW_WAIT});

    weir_flux *notes = weir_emitter_flux(self->notes);
    weir_flux *batches = weir_flux_buffer_timeout(notes, 100, WEIR_SECONDS(5));
    self->sent = weir_mono_cache(weir_flux_then(weir_flux_concat_map(batches, ship, self)), scope);
    weir_mono_subscribe(weir_mono_ref(self->sent), scope, &(weir_subscriber){0});
    return NULL;
}

static weir_mono *finish(void *state, weir_scope *scope)
{
    struct relay *self = state;
    weir_emitter_complete(self->notes);
    return weir_mono_ref(self->sent);
}

static void stop_relay(void *state)
{
    struct relay *self = state;
    weir_emitter_unref(self->notes);
    weir_mono_unref(self->sent);
}

static weir_test_service *store;

/* A relay that has answered three notes, and holds them. */
static weir_test_service *relay_to(weir_flux *store_reply)
{
    store = weir_test_fake(loop, "store", &lab_lab_interface);
    weir_test_reply(store, "Pass", store_reply);
    weir_test_service *relay =
        weir_test_serve(loop, "relay",
                        &(weir_service){.state_size = sizeof(struct relay),
                                        .start = start_relay,
                                        .finish = finish,
                                        .stop = stop_relay,
                                        .endpoints = {LAB_LAB_ENDPOINTS(.pass = take)}});
    for (int i = 0; i < 3; i++)
        note_from(weir_mono_as_flux(lab_lab_pass(connect_to("relay"), &LAB_NOTE())));
    return relay;
}

TEST(a_drain_sends_the_last_batch)
{
    weir_test_service *relay = relay_to(weir_flux_just(weir_message(&LAB_NOTE())));
    ck_assert_uint_eq(weir_test_requests(store, "Pass").count, 0);

    weir_test_drain(relay);
    ck_assert_int_eq(lab_as_note(weir_test_requests(store, "Pass").items[0])->number, 3);
    ck_assert_ptr_null(weir_test_state(relay));
    ck_assert_ptr_null(weir_test_failure(relay));
}

TEST(finish_has_the_grace_period_and_then_fails_the_service)
{
    weir_test_service *relay = relay_to(weir_flux_never());

    weir_test_drain(relay);
    weir_clock_advance(loop, WEIR_SECONDS(10) - 1);
    ck_assert_ptr_nonnull(weir_test_state(relay));
    weir_clock_advance(loop, 1);
    ck_assert_ptr_null(weir_test_state(relay));
    assert_contains(weir_test_failure(relay)->message, "cannot finish");
}

TEST_EACH(a_stop_with_no_grace_does_not_wait_for_finish, 2)
{
    weir_test_service *relay = relay_to(weir_flux_never());

    if (round)
        weir_test_drain(relay);
    weir_test_stop(relay);
    ck_assert_ptr_null(weir_test_state(relay));
    ck_assert_uint_eq(weir_test_requests(store, "Pass").count, round ? 1 : 0);
}
