#include "support/process.h"

#include <weir/topic.h>

#include <pthread.h>
#include <unistd.h>

static weir_topic *topic;

static void open_topic(weir_topic_options options)
{
    topic = weir_topic_new(weir_loop_scope(loop), &options);
}

static weir_probe *probe_with(weir_flux *flux, int64_t demand)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, demand);
}

/* Item n has the key n / 100. */
static bool publish(int64_t item)
{
    return weir_topic_publish(topic, weir_string(text("%d", (int)(item / 100))), weir_int(item));
}

static void expect_rest(weir_probe *probe, const char *signals)
{
    weir_probe_request(probe, WEIR_UNBOUNDED);
    assert_signals(probe, signals);
    weir_probe_free(probe);
}

TEST(the_history_of_each_key_comes_first_in_the_order_of_publication)
{
    open_topic((weir_topic_options){.history = 2});
    for (const int64_t *item = (const int64_t[]){100, 200, 101, 300, 102, 201, 0}; *item; item++)
        publish(*item);
    weir_topic_forget(topic, weir_string("3"));
    weir_probe *all = probe_with(weir_topic_flux(topic), 0);
    weir_probe *one = probe_with(weir_topic_flux_of(topic, weir_string("1")), 0);

    publish(202);
    publish(103);
    weir_topic_close(topic);
    ck_assert(!publish(104));
    expect_rest(all, "200 101 102 201 202 103 complete");
    expect_rest(one, "101 102 103 complete");
}

TEST(a_slow_subscriber_gets_the_latest_of_each_key_until_it_catches_up)
{
    open_topic((weir_topic_options){.backlog = 4});
    weir_probe *slow = probe_with(weir_topic_flux(topic), 0);
    weir_probe *fast = probe_with(weir_topic_flux(topic), WEIR_UNBOUNDED);

    for (int i = 0; i < 99; i++)
        publish(100 * (1 + i % 3) + i);
    weir_probe_request(slow, 3);
    assert_signals(slow, "196 297 398");
    ck_assert_uint_eq(weir_probe_items(fast).count, 99);
    ck_assert_uint_eq(weir_topic_measure(topic).skipped, 96);

    publish(100);
    publish(101);
    expect_rest(slow, "100 101");
    weir_probe_free(fast);
}

TEST(a_slow_subscriber_is_evicted_at_once_though_it_has_no_demand)
{
    open_topic((weir_topic_options){.when_slow = WEIR_SLOW_IS_EVICTED, .backlog = 2});
    weir_probe *slow = probe_with(weir_topic_flux(topic), 0);
    weir_probe *fast = probe_with(weir_topic_flux(topic), WEIR_UNBOUNDED);

    for (int i = 0; i < 3; i++)
        publish(i);
    weir_clock_advance(loop, 0);
    assert_signals(slow, "error(resource_exhausted)");
    weir_probe_free(slow);
    weir_topic_counts counts = weir_topic_measure(topic);
    ck_assert(counts.subscribers == 1 && counts.evicted == 1);
    expect_rest(fast, "0 1 2");
}

TEST(keys_are_limited_in_the_history_and_in_a_slow_subscribers_queue)
{
    open_topic((weir_topic_options){.history = 1, .most_keys = 2});
    ck_assert(publish(100) && publish(200) && !publish(300) && publish(201));

    open_topic((weir_topic_options){.backlog = 1, .most_keys = 2});
    weir_probe *slow = probe_with(weir_topic_flux(topic), 0);
    for (int i = 0; i < 20; i++)
        ck_assert(publish(100 * i));
    expect_rest(slow, "error(resource_exhausted)");
}

static int live_keys;

static void copy_key(void *block, const void *object)
{
    live_keys++;
    *(int *)block = *(const int *)object;
}

static void destroy_key(void *copy)
{
    live_keys--;
}

TEST(without_a_history_keys_are_kept_only_for_a_subscriber_that_has_yet_to_take_them)
{
    static const weir_type key_type = {"key", sizeof(int), .copy = copy_key,
                                       .destroy = destroy_key};
    open_topic((weir_topic_options){.backlog = 1});
    weir_probe *slow = probe_with(weir_topic_flux(topic), 0);

    for (int i = 0; i < 3000; i++)
        weir_topic_publish(topic, weir_object(&key_type, &(int){i % 1000}), weir_int(i));
    weir_probe_request(slow, WEIR_UNBOUNDED);
    ck_assert_uint_eq(weir_probe_items(slow).count, 1000);
    weir_probe_free(slow);

    for (int i = 0; i < 20000; i++)
        weir_topic_publish(topic, weir_object(&key_type, &i), weir_int(i));
    ck_assert_int_lt(live_keys, 1000);
}

TEST(subscribers_complete_when_the_owner_is_released)
{
    weir_scope *owner = weir_scope_new(weir_loop_scope(loop));
    topic = weir_topic_new(owner, NULL);
    weir_probe *probe = probe_with(weir_topic_flux(topic), 0);

    publish(1);
    weir_scope_end(owner);
    expect_rest(probe, "1 complete");
}

enum {
    ITEMS = 20000
};

static void *publish_many(void *context)
{
    for (int64_t i = 0; i < ITEMS; i++) {
        weir_topic_publish(topic, weir_none(), weir_int(i));
        if (i % 500 == 0)
            usleep(100);
    }
    weir_topic_close(topic);
    return NULL;
}

TEST(history_and_live_items_join_with_no_gap_while_another_thread_publishes)
{
    weir_probe *probes[20];
    pthread_t thread;

    open_topic((weir_topic_options){.history = 10});
    pthread_create(&thread, NULL, publish_many, NULL);
    for (size_t i = 0; i < WEIR_COUNT(probes); i++) {
        probes[i] = probe_with(weir_topic_flux(topic), WEIR_UNBOUNDED);
        ck_assert(weir_probe_await(probes[i], 300));
    }
    pthread_join(thread, NULL);
    for (size_t i = 0; i < WEIR_COUNT(probes); i++) {
        ck_assert(weir_probe_await(probes[i], SIZE_MAX));
        weir_list items = weir_probe_items(probes[i]);
        ck_assert_uint_ge(items.count, 10);
        for (size_t at = 0; at < items.count; at++)
            if (weir_as_int(items.items[at]) != (int64_t)(ITEMS - items.count + at))
                ck_abort_msg("subscriber %zu has a gap at %zu", i, at);
        weir_probe_free(probes[i]);
    }
}
