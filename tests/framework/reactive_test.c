#include "support/test.h"

#include <weir/operators.h>
#include <weir/reactive.h>

/* ---- A publisher that counts to a limit, and may overshoot each request ---- */

struct counting {
    int64_t limit, overshoot;
    int cancels, releases;
};

struct counter {
    struct counting *counting;
    const weir_subscriber *subscriber;
    int64_t next;
    bool cancelled;
};

static void count_on(void *context, int64_t count)
{
    struct counter *self = context;
    const weir_subscriber *subscriber = self->subscriber;

    for (count += self->counting->overshoot; count > 0 && !self->cancelled; count--) {
        subscriber->next(subscriber->context, weir_int(self->next++));
        if (self->next == self->counting->limit)
            subscriber->complete(subscriber->context);
    }
}

static void stop_counting(void *context)
{
    struct counter *self = context;
    self->cancelled = true;
    self->counting->cancels++;
}

static void subscribe_counter(void *context, weir_scope *scope, const weir_subscriber *subscriber)
{
    struct counter *self = weir_scope_alloc(scope, sizeof *self);
    *self = (struct counter){context, subscriber};
    weir_subscription_begin(scope, subscriber,
                            &(weir_subscription_hooks){self, count_on, stop_counting});
}

static void release_counting(void *context)
{
    ((struct counting *)context)->releases++;
}

static weir_flux *counted(struct counting *counting)
{
    return weir_flux_from_publisher(
        (weir_publisher){counting, subscribe_counter, release_counting});
}

TEST_EACH(a_publisher_gets_the_demand_and_one_cancellation_however_it_ends, 2)
{
    struct counting counting = {.limit = 3};
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), counted(&counting), 2);

    assert_signals(probe, "0 1");
    if (round) {
        weir_probe_request(probe, 5);
        assert_signals(probe, "2 complete");
    }
    weir_probe_free(probe);
    ck_assert(counting.cancels == 1 && counting.releases == 1);
}

TEST(an_item_beyond_the_demand_fails_the_stream)
{
    struct counting counting = {.limit = 9, .overshoot = 1};
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), counted(&counting), 2);

    assert_signals(probe, "0 1 error(resource_exhausted)");
    assert_contains(weir_probe_error(probe)->message, "not requested");
    weir_probe_free(probe);
}

/* ---- A processor that passes on every other item, asking for one at a time ---- */

struct halver {
    weir_subscription *input;
    const weir_subscriber *output;
    bool skips;
};

static void halver_subscribe(void *context, weir_subscription *subscription)
{
    ((struct halver *)context)->input = subscription;
}

static void halver_next(void *context, weir_value item)
{
    struct halver *self = context;

    self->skips = !self->skips;
    if (self->skips)
        weir_request(self->input, 1);
    else
        self->output->next(self->output->context, item);
}

static void halver_complete(void *context)
{
    const weir_subscriber *output = ((struct halver *)context)->output;
    output->complete(output->context);
}

static void halver_request(void *context, int64_t count)
{
    weir_request(((struct halver *)context)->input, count);
}

static void halver_publish(void *context, weir_scope *scope, const weir_subscriber *subscriber)
{
    ((struct halver *)context)->output = subscriber;
    weir_subscription_begin(scope, subscriber, &(weir_subscription_hooks){context, halver_request});
}

static weir_processor new_halver(void *context, weir_scope *scope)
{
    struct halver *self = weir_scope_alloc(scope, sizeof *self);
    return (weir_processor){{self, halver_subscribe, halver_next, halver_complete},
                            {self, halver_publish}};
}

TEST(a_processor_is_joined_at_both_ends_before_its_source_starts)
{
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_flux_through(weir_flux_empty(), new_halver, NULL));
    assert_signals(probe, "complete");
    weir_probe_free(probe);

    struct counting counting = {.limit = 99};
    probe = weir_probe_subscribe_in(weir_loop_scope(loop),
                                    weir_flux_through(counted(&counting), new_halver, NULL), 2);
    assert_signals(probe, "1 3");
    weir_probe_free(probe);
    ck_assert_int_eq(counting.cancels, 1);
}

struct one_by_one {
    weir_subscription *subscription;
    int64_t count;
};

static void ask_first(void *context, weir_subscription *subscription)
{
    ((struct one_by_one *)context)->subscription = subscription;
    weir_request(subscription, 1);
}

static void ask_again(void *context, weir_value item)
{
    struct one_by_one *self = context;
    self->count++;
    weir_request(self->subscription, 1);
}

TEST(requesting_from_inside_each_item_does_not_grow_the_stack)
{
    struct counting counting = {.limit = 200000};
    struct one_by_one reader = {0};
    weir_publisher publisher = weir_flux_to_publisher(counted(&counting));

    publisher.subscribe(publisher.context, weir_loop_scope(loop),
                        &(weir_subscriber){&reader, ask_first, ask_again});
    publisher.release(publisher.context);
    weir_loop_run(loop);
    ck_assert_int_eq(reader.count, 200000);
}
