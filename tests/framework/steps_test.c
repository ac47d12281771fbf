#include "support/test.h"

#include <weir/operators.h>
#include <weir/steps.h>

struct order {
    weir_buffer *trail;
    const char *cart;
    int64_t price;
    weir_time deadline;
};

static weir_buffer trail;

static weir_mono *after(int milliseconds, weir_mono *mono)
{
    return weir_flux_as_mono(
        weir_flux_delay_subscription(weir_mono_as_flux(mono), WEIR_MS(milliseconds)));
}

static weir_mono *get_cart(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    char on_the_stack[] = "tea";
    weir_buffer_printf(order->trail, "cart ");
    return weir_into(after(10, weir_mono_just(weir_string(on_the_stack))), &order->cart);
}

static weir_mono *charge(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    weir_buffer_printf(order->trail, "charge ");
    return weir_into(after(10, weir_mono_just(weir_int(4))), &order->price);
}

static weir_mono *ship(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    weir_buffer_printf(order->trail, "ship ");
    return weir_mono_just(WEIR_LIST(weir_string(order->cart), weir_int(order->price)));
}

static weir_mono *refuse(void *frame, weir_scope *scope)
{
    return weir_mono_error(WEIR_ABORTED, "refused");
}

static weir_mono *hang(void *frame, weir_scope *scope)
{
    return weir_flux_as_mono(weir_flux_never());
}

static weir_mono *store_nothing(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    return weir_into(weir_mono_empty(), &order->cart);
}

static weir_mono *store_the_wrong_type(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    return weir_into(weir_mono_just(weir_int(1)), &order->cart);
}

static weir_mono *tell_deadline(void *frame, weir_scope *scope)
{
    return weir_mono_just(weir_int(weir_scope_context(scope)->deadline / WEIR_MS(1)));
}

static const struct order blank = {.trail = &trail};

static weir_probe *run(weir_scope *scope, weir_mono *mono)
{
    return weir_probe_subscribe_in(scope, weir_mono_as_flux(mono), 1);
}

static void assert_outcome(weir_mono *mono, const char *signals, const char *steps_taken)
{
    weir_probe *probe = run(weir_loop_scope(loop), mono);
    weir_clock_advance(loop, WEIR_SECONDS(60));
    assert_signals(probe, signals);
    ck_assert_str_eq(weir_buffer_text(&trail), steps_taken);
    weir_probe_free(probe);
    weir_buffer_free(&trail);
}

TEST(each_step_sees_earlier_results_and_the_last_gives_the_item)
{
    weir_mono *steps = WEIR_STEPS(blank, get_cart, charge, ship);
    assert_outcome(weir_mono_ref(steps), "[\"tea\", 4] complete", "cart charge ship ");
    assert_outcome(steps, "[\"tea\", 4] complete", "cart charge ship ");
}

TEST(the_result_waits_for_demand)
{
    weir_probe *probe = weir_probe_subscribe(loop, weir_mono_as_flux(WEIR_STEPS(blank, charge)));
    weir_clock_advance(loop, WEIR_MS(10));
    assert_signals(probe, "");
    weir_probe_request(probe, 1);
    assert_signals(probe, "4 complete");
    weir_probe_free(probe);
    weir_buffer_free(&trail);
}

TEST(the_first_error_ends_the_steps)
{
    assert_outcome(WEIR_STEPS(blank, get_cart, refuse, ship), "error(aborted)", "cart ");
    assert_outcome(WEIR_STEPS(blank, store_nothing, ship), "error(not_found)", "");
    assert_outcome(WEIR_STEPS(blank, store_the_wrong_type, ship), "error(internal)", "");
}

TEST(a_caller_that_leaves_before_the_commit_stops_the_steps)
{
    weir_mono *steps = WEIR_STEPS(blank, get_cart, weir_commit, charge, ship);
    assert_outcome(weir_mono_with_deadline(steps, WEIR_MS(5)), "error(deadline_exceeded)", "cart ");
}

static void note_release(void *context)
{
    weir_buffer_printf(context, "released");
}

TEST(committed_steps_outlive_their_caller_and_delay_the_release_of_its_scope)
{
    weir_scope *call = weir_scope_new(weir_loop_scope(loop));
    weir_scope_defer(call, note_release, &trail);
    weir_probe *probe = run(call, WEIR_STEPS(blank, get_cart, weir_commit, charge, ship));

    weir_clock_advance(loop, WEIR_MS(15));
    weir_scope_end(call);
    ck_assert_str_eq(weir_buffer_text(&trail), "cart charge ");
    weir_clock_advance(loop, WEIR_MS(5));
    ck_assert_str_eq(weir_buffer_text(&trail), "cart charge ship released");
    assert_signals(probe, "");
    weir_probe_free(probe);
    weir_buffer_free(&trail);
}

TEST(a_commit_replaces_the_deadline_with_its_own_limit)
{
    assert_outcome(weir_mono_with_deadline(WEIR_STEPS(blank, tell_deadline), WEIR_MS(5)),
                   "5 complete", "");
    assert_outcome(
        weir_mono_with_deadline(WEIR_STEPS(blank, weir_commit, tell_deadline), WEIR_MS(5)),
        "90000 complete", "");
    assert_outcome(WEIR_STEPS(blank, weir_commit, hang, ship), "error(deadline_exceeded)", "");
}

TEST(freeing_a_loop_waits_for_committed_steps)
{
    weir_probe_free(run(weir_loop_scope(loop), WEIR_STEPS(blank, weir_commit, get_cart, ship)));
    use_real_clock();
    ck_assert_str_eq(weir_buffer_text(&trail), "cart ship ");
    weir_buffer_free(&trail);
}

static weir_mono *describe_context(void *frame, weir_scope *scope)
{
    const weir_context *context = weir_scope_context(scope);
    return weir_mono_just(WEIR_LIST(weir_string(weir_context_get(context, "tenant")),
                                    weir_string(weir_context_get(context, "region")),
                                    weir_string(context->bearer)));
}

TEST(context_travels_upstream_and_the_nearest_setting_wins)
{
    weir_mono *mono = weir_mono_with_metadata(WEIR_STEPS(blank, describe_context), "tenant", "a");
    mono = weir_mono_with_bearer(weir_mono_with_metadata(mono, "tenant", "b"), "secret");
    assert_outcome(weir_mono_with_metadata(mono, "region", "eu"),
                   "[\"a\", \"eu\", \"secret\"] complete", "");
}
