/* The real checkout, carts and catalog, with this process playing payments and shipping. */
#include "shop.weir.h"
#include "support/process.h"

#include <weir/weir.h>

#include <signal.h>
#include <unistd.h>

#define SHOP EXAMPLES_DIR "/checkout/"

static struct {
    unsigned charges, parcels;
    int64_t cents;
    weir_future *charge_gate; /* if set, a charge is answered only when it is resolved */
    weir_error *refusal;      /* if set, shipping answers with it */
    weir_host *host;
} shop;

static weir_mono *take(void *state, weir_call *call, const Shop__Charge *charge)
{
    shop.charges++;
    shop.cents += charge->cents;
    if (shop.charge_gate)
        return weir_mono_from_future(weir_future_ref(shop.charge_gate));
    return weir_mono_just(weir_message(&SHOP_RECEIPT(.id = "R1")));
}

static weir_mono *send_parcel(void *state, weir_call *call, const Shop__Parcel *parcel)
{
    shop.parcels++;
    ck_assert_str_eq(parcel->receipt_id, "R1");
    ck_assert_uint_eq(parcel->n_items, 2);
    if (shop.refusal)
        return weir_mono_error_with(weir_error_ref(shop.refusal));
    return weir_mono_just(weir_message(&SHOP_SHIPMENT(.tracking_id = "T1")));
}

static process *open_shop(const char *shipping_url)
{
    const weir_service service = {
        .endpoints = {SHOP_PAYMENTS_ENDPOINTS(.take = take),
                      SHOP_SHIPPING_ENDPOINTS(.send = send_parcel)},
    };
    use_real_clock();
    shop.host = weir_host_start(loop, &service, (weir_host_events){0});
    assert_ok(weir_host_listen(shop.host, scratch_url("test"), NULL));

    start(SHOP "carts --listen %s", scratch_url("carts"));
    start(SHOP "catalog --listen %s", scratch_url("catalog"));
    return start("WEIR_ADDRESS_CARTS=%s WEIR_ADDRESS_CATALOG=%s WEIR_ADDRESS_PAYMENTS=%s "
                 "WEIR_ADDRESS_SHIPPING=%s " SHOP "checkout --listen %s",
                 scratch_url("carts"), scratch_url("catalog"), scratch_url("test"),
                 shipping_url ? shipping_url : scratch_url("test"), scratch_url("checkout"));
}

static void hold_the_charge(void)
{
    shop.charge_gate = weir_future_new();
}

static void release_the_charge(void)
{
    weir_future_resolve(shop.charge_gate, weir_message(&SHOP_RECEIPT(.id = "R1")));
    weir_future_unref(shop.charge_gate);
    shop.charge_gate = NULL;
}

TEST(an_order_is_priced_charged_and_shipped)
{
    process *checkout = open_shop(NULL);

    ck_assert_str_eq(run(0, SHOP "buy %s 42", scratch_url("checkout")),
                     "paid 4250 cents; tracking id T1\n");
    ck_assert_int_eq(shop.cents, 3 * 450 + 2900);
    ck_assert_uint_eq(shop.parcels, 1);
    ck_assert_int_eq(stop(checkout, SIGTERM), 0);
}

TEST(an_empty_cart_is_not_charged)
{
    open_shop(NULL);
    assert_contains(run(1, SHOP "buy %s 7", scratch_url("checkout")), "the cart is empty");
    ck_assert_uint_eq(shop.charges, 0);
}

TEST(a_caller_that_leaves_after_the_charge_still_gets_its_order_shipped)
{
    hold_the_charge();
    process *checkout = open_shop(NULL);
    process *caller = start(SHOP "buy %s 42", scratch_url("checkout"));

    wait_until(shop.charges == 1);
    stop(caller, SIGKILL);
    run(1, SHOP "buy %s 7",
        scratch_url("checkout")); /* by its answer, checkout has seen the loss */
    ck_assert_uint_eq(shop.parcels, 0);

    release_the_charge();
    wait_until(shop.parcels == 1);
    ck_assert_int_eq(stop(checkout, SIGTERM), 0);
    ck_assert_uint_eq(shop.charges, 1);
}

TEST(a_drain_waits_for_an_order_whose_caller_has_left)
{
    hold_the_charge();
    process *checkout = open_shop(NULL);
    process *caller = start(SHOP "buy %s 42", scratch_url("checkout"));

    wait_until(shop.charges == 1);
    stop(caller, SIGKILL);
    kill(checkout->pid, SIGTERM);
    wait_until(access(scratch("checkout"), F_OK) != 0);

    release_the_charge();
    ck_assert_int_eq(await_exit(checkout), 0);
    ck_assert_uint_eq(shop.parcels, 1);
}

/* Shipping's address is unusable, so checkout's own client says "not processed", and truly. */
TEST(a_later_step_that_is_not_processed_does_not_make_the_caller_charge_again)
{
    open_shop("nowhere://");
    shop_checkout *checkout = shop_checkout_connect(weir_loop_scope(loop), scratch_url("checkout"));
    weir_mono *order = shop_checkout_place(checkout, &SHOP_PLACE_ORDER(.user_id = "42"));
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(order), 1);

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_ptr_nonnull(weir_probe_error(probe));
    ck_assert(!weir_probe_error(probe)->not_processed);
    ck_assert_uint_eq(shop.charges, 1);
    weir_probe_free(probe);
}

TEST(a_refusal_from_shipping_does_not_make_the_caller_charge_again)
{
    shop.refusal = weir_error_from(
        &(weir_error){.code = WEIR_UNAVAILABLE, .not_processed = true, .message = "no vans"});
    open_shop(NULL);

    assert_contains(run(1, SHOP "buy %s 42", scratch_url("checkout")), "no vans");
    ck_assert_uint_eq(shop.charges, 1);
    ck_assert_uint_eq(shop.parcels, 1);
    weir_error_unref(shop.refusal);
}

TEST(the_whole_shop_runs_under_the_supervisor)
{
    run(0, "sed -e 's|tcp://127.0.0.1:7400|%s|; s|\\./|" SHOP "|' " SHOP "weir.yaml >weir.yaml",
        scratch_url("checkout"));
    process *up = start(BIN_DIR "/weir up");

    ck_assert_str_eq(run(0, SHOP "buy %s 42", scratch_url("checkout")),
                     "paid 4250 cents; tracking id T-R1\n");
    await_output(up, "shipping 2 items to 1 Mill Lane");
    ck_assert_int_eq(stop(up, SIGTERM), 0);
}
