#include "witness.h"

static weir_flux *down(weir_code code)
{
    return witnessed(weir_flux_error(code, "it is down"));
}

/* How long it is until the source is next subscribed to. */
static int64_t next_wait_ms(void)
{
    int64_t ms = 0;
    for (int before = witness.subscriptions; witness.subscriptions == before && ms < 100000; ms++)
        weir_clock_advance(loop, WEIR_MS(1));
    return ms;
}

TEST(waits_double_up_to_a_limit_and_then_the_last_error_is_passed_on)
{
    weir_retry retry = {
        .max_retries = 4, .backoff = WEIR_MS(10), .max_backoff = WEIR_MS(50), .jitter = -1};
    weir_probe *probe = probe_with(weir_flux_retry_when(down(WEIR_ABORTED), &retry), 1);

    ck_assert_int_eq(next_wait_ms(), 10);
    ck_assert_int_eq(next_wait_ms(), 20);
    ck_assert_int_eq(next_wait_ms(), 40);
    ck_assert_int_eq(next_wait_ms(), 50);
    assert_signals(probe, "error(aborted)");
    ck_assert_str_eq(weir_probe_error(probe)->message, "it is down");
    weir_probe_free(probe);
}

TEST(jitter_takes_up_to_half_off_each_wait)
{
    weir_retry retry = {.max_backoff = WEIR_MS(100)};
    weir_probe *probe = probe_with(weir_flux_retry_when(down(WEIR_ABORTED), &retry), 1);
    int64_t least = 100, most = 0;

    for (int i = 0; i < 100; i++) {
        int64_t wait = next_wait_ms();
        least = wait < least ? wait : least;
        most = wait > most ? wait : most;
    }
    ck_assert(least >= 49 && least < 70 && most > 80 && most <= 101);
    weir_probe_free(probe);
}

TEST(only_the_chosen_codes_are_retried)
{
    weir_retry retry = {.codes = WEIR_CODE(WEIR_UNAVAILABLE) | WEIR_CODE(WEIR_ABORTED),
                        .max_retries = 2};
    assert_gives(weir_flux_retry_when(down(WEIR_NOT_FOUND), &retry), "error(not_found)");
    ck_assert_int_eq(witness.subscriptions, 1);
    assert_gives(weir_flux_retry_when(down(WEIR_ABORTED), &retry), "error(aborted)");
    ck_assert_int_eq(witness.subscriptions, 4);
}

TEST(an_item_resets_the_count_only_if_asked)
{
    weir_flux *flaky = failing(weir_flux_range(0, 1), WEIR_ABORTED);
    weir_retry retry = {.max_retries = 1};

    assert_gives(weir_flux_retry_when(weir_flux_ref(flaky), &retry), "0 0 error(aborted)");
    retry.reset_on_success = true;
    assert_gives(weir_flux_take(weir_flux_retry_when(flaky, &retry), 4), "0 0 0 0 complete");
}

static weir_flux *three_more(void *context, weir_value last, weir_scope *scope)
{
    return witnessed(failing(weir_flux_range(weir_as_int(last) + 1, 3), WEIR_UNAVAILABLE));
}

TEST(resume_goes_on_from_the_last_item_with_the_demand_that_is_left)
{
    weir_flux *first = three_more(NULL, weir_int(-1), NULL);
    weir_probe *probe = probe_with(weir_flux_resume(first, three_more, NULL, NULL), 5);

    weir_probe_request(probe, 2); /* while it waits */
    weir_clock_advance(loop, WEIR_MS(20));
    assert_signals(probe, "0 1 2 3 4 5 6");
    ck_assert_str_eq(requests(), "5 4 1");
    weir_probe_free(probe);
}

TEST(resume_starts_afresh_if_it_has_seen_nothing_and_passes_other_errors_on)
{
    assert_gives(
        weir_flux_resume(down(WEIR_UNAVAILABLE), three_more, NULL, &(weir_retry){.max_retries = 2}),
        "error(unavailable)");
    ck_assert_int_eq(witness.subscriptions, 3);
    assert_gives(
        weir_flux_resume(failing(weir_flux_range(0, 1), WEIR_NOT_FOUND), three_more, NULL, NULL),
        "0 error(not_found)");
}

static void message_of(void *error, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_string(((const weir_error *)error)->message));
}

static weir_mono *explain_later(void *context, const weir_error *error, weir_scope *scope)
{
    return weir_mono_map(weir_mono_delay(WEIR_MS(1)), message_of, (void *)error);
}

TEST(recovery_is_by_code_and_may_point_at_the_error)
{
    weir_codes missing = WEIR_CODE(WEIR_NOT_FOUND);

    assert_gives(weir_flux_on_error_return(down(WEIR_NOT_FOUND), missing, weir_int(9)),
                 "9 complete");
    assert_gives(weir_flux_on_error_return(down(WEIR_ABORTED), missing, weir_int(9)),
                 "error(aborted)");
    assert_gives(weir_flux_on_error_complete(down(WEIR_NOT_FOUND), missing), "complete");
    assert_gives(weir_flux_on_error_complete(down((weir_code)99), WEIR_CODE(WEIR_UNKNOWN)),
                 "complete");
    assert_mono_gives(weir_mono_on_error_resume(weir_mono_error(WEIR_NOT_FOUND, "no such cart"),
                                                missing, explain_later, NULL),
                      "\"no such cart\" complete");
}

static weir_error *hide_missing(void *context, const weir_error *error)
{
    return error->code == WEIR_NOT_FOUND ? weir_error_new(WEIR_PERMISSION_DENIED, "no") : NULL;
}

TEST(an_error_can_be_mapped_or_left)
{
    assert_gives(weir_flux_on_error_map(down(WEIR_NOT_FOUND), hide_missing, NULL),
                 "error(permission_denied)");
    assert_gives(weir_flux_on_error_map(down(WEIR_ABORTED), hide_missing, NULL), "error(aborted)");
}

TEST(an_error_carries_the_first_checkpoint_that_it_passed)
{
    weir_probe *probe = probe_with(
        weir_flux_checkpoint(weir_flux_checkpoint(down(WEIR_ABORTED), "inner"), "outer"), 1);
    assert_signals(probe, "error(aborted)");
    ck_assert_str_eq(weir_probe_error(probe)->checkpoint, "inner");
    weir_probe_free(probe);
}
