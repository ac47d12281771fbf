/* Actors on several loops, and senders on plain threads. */
#include "cast.h"

#include <pthread.h>
#include <sched.h>

enum {
    SENDERS = 3,
    EACH = 5000
};

static weir_loop *far;

static void start_far_loop(void)
{
    use_real_clock();
    far = weir_loop_start("far");
}

static weir_actor_options afar(const char *name)
{
    return (weir_actor_options){.argument = weir_string(name), .loop = far};
}

static const char *awaited(weir_mono *mono)
{
    weir_probe *probe = probe_of(mono);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    const char *signals = text("%s", weir_probe_signals(probe));
    weir_probe_free(probe);
    return signals;
}

/* ---- An actor that checks that each sender's numbers come in order ---- */

struct tally {
    int64_t next[SENDERS], total;
};

static void tally_receive(void *state, weir_actor *self, weir_value message)
{
    struct tally *tally = state;
    int64_t sender = weir_as_int(message) / EACH, number = weir_as_int(message) % EACH;

    if (weir_loop_current() != far || number != tally->next[sender]++)
        weir_fail(WEIR_DATA_LOSS, "out of place");
    tally->total++;
}

static weir_mono *tally_answer(void *state, weir_actor *self, weir_value question)
{
    return weir_mono_just(weir_int(((struct tally *)state)->total));
}

static const weir_actor_type tally_type = {
    .state_size = sizeof(struct tally),
    .receive = tally_receive,
    .answer = tally_answer,
};

static weir_actor *tally;

static void *send_numbers(void *sender)
{
    for (int64_t i = 0; i < EACH; i++)
        while (weir_actor_tell(tally, weir_int((intptr_t)sender * EACH + i)) ==
               WEIR_RESOURCE_EXHAUSTED)
            sched_yield();
    return NULL;
}

TEST(threads_and_a_pipe_share_a_small_mailbox_with_nothing_lost_or_out_of_order)
{
    pthread_t threads[SENDERS];
    start_far_loop();
    tally = held(
        weir_actor_spawn(weir_loop_scope(far), &tally_type, &(weir_actor_options){.mailbox = 200}));

    weir_probe *pipe = probe_of(weir_actor_pipe(tally, weir_flux_range(0, EACH)));
    for (intptr_t i = 1; i < SENDERS; i++)
        pthread_create(&threads[i], NULL, send_numbers, (void *)i);
    ck_assert(weir_probe_await(pipe, SIZE_MAX));
    assert_signals(pipe, "complete");
    for (int i = 1; i < SENDERS; i++)
        pthread_join(threads[i], NULL);

    weir_mono *total = weir_actor_ask(tally, weir_none(), WEIR_FOREVER);
    const char *signals;
    wait_until(strcmp(signals = awaited(weir_mono_ref(total)), "error(resource_exhausted)") != 0);
    ck_assert_str_eq(signals, "15000 complete");
    weir_mono_unref(total);
    weir_probe_free(pipe);
    weir_loop_free(far);
}

TEST(an_ask_keeps_its_place_among_tells_to_another_loop)
{
    start_far_loop();
    weir_actor *actor = spawn_with(&scripted, afar("a"));

    tell(actor, "before");
    weir_probe *probe = probe_of(weir_actor_ask(actor, weir_int(4), WEIR_SECONDS(60)));
    weir_actor_stop(actor);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_signals(probe, "8 complete");
    await_journal("+a a:before a:4 -a");
    weir_probe_free(probe);
    weir_loop_free(far);
}

TEST(a_stream_crosses_loops_whole_and_an_endless_one_stops_when_cancelled)
{
    start_far_loop();
    weir_actor *actor = spawn_with(&scripted, afar("a"));

    ck_assert_str_eq(awaited(weir_flux_count(weir_actor_ask_stream(actor, weir_int(20000)))),
                     "20000 complete");
    weir_flux *endless = weir_actor_ask_stream(actor, weir_int(INT64_MAX));
    ck_assert_str_eq(awaited(weir_flux_count(weir_flux_take(endless, 5))), "5 complete");
    weir_loop_free(far);
    ck_assert_int_eq(streamed, 20005);
}

static void note_release(void *context)
{
    note("released");
}

TEST(a_scope_is_released_only_after_its_actor_on_another_loop_has_stopped)
{
    start_far_loop();
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    weir_actor_options options = afar("a");

    weir_scope_defer(scope, note_release, NULL);
    weir_actor_unref(weir_actor_spawn(scope, &scripted, &options));
    await_journal("+a");
    weir_scope_end(scope);
    await_journal("-a released");
    weir_loop_free(far);
}

TEST(a_supervisor_keeps_order_across_loops)
{
    start_far_loop();
    weir_actor *root = supervise((weir_policy){.strategy = WEIR_ONE_FOR_ALL});
    weir_actor_options options = afar("slow");

    add_child(root, "a", WEIR_PERMANENT);
    weir_actor *remote = held(weir_supervisor_add(root, &scripted, &options));
    add_child(held(weir_supervisor_nest(root, NULL, &options)), "c", WEIR_PERMANENT);
    add_child(root, "d", WEIR_PERMANENT);
    await_journal("+a +slow !slow +c +d");

    tell(remote, "crash");
    await_journal("-slow(internal) -d -c -a +a +slow !slow +c +d");
    weir_actor_stop(root);
    ck_assert_str_eq(awaited(weir_actor_watch(root)), "complete");
    assert_journal("-d -c -slow -a");
    weir_loop_free(far);
}

TEST(a_supervisor_gives_up_on_a_child_whose_loop_has_been_freed)
{
    start_far_loop();
    weir_actor *root = supervise((weir_policy){.backoff = WEIR_US(10)});
    weir_actor_options options = afar("a");
    weir_actor *child = held(weir_supervisor_add(root, &scripted, &options));

    await_journal("+a");
    weir_loop_free(far);
    ck_assert_str_eq(awaited(weir_actor_watch(root)), "error(aborted)");
    ck_assert_str_eq(awaited(weir_actor_watch(child)), "error(unavailable)");
}

static void *pester(void *name)
{
    for (weir_actor *actor; (actor = weir_actor_find(name)); sched_yield()) {
        weir_actor_tell(actor, weir_string("hello"));
        weir_actor_exit(actor, NULL);
        weir_actor_unref(actor);
    }
    return NULL;
}

TEST_EACH(every_ask_ends_while_an_actor_restarts_and_its_loop_is_freed, 5)
{
    start_far_loop();
    weir_policy policy = {.max_restarts = 1000000, .backoff = 1, .max_backoff = 1};
    weir_actor *root = held(weir_supervisor_spawn(weir_loop_scope(far), &policy));
    weir_actor *actor = add_child(root, "a", WEIR_PERMANENT);
    weir_probe *probes[50];
    pthread_t thread;

    assert_ok(weir_actor_register(actor, "target"));
    pthread_create(&thread, NULL, pester, "target");
    for (size_t i = 0; i < WEIR_COUNT(probes); i++) {
        probes[i] = probe_of(weir_actor_ask(actor, weir_string("never"), WEIR_FOREVER));
        if (i == 10 * (size_t)round)
            ck_assert(weir_probe_await(probes[i], SIZE_MAX));
    }
    weir_loop_free(far);
    pthread_join(thread, NULL);
    for (size_t i = 0; i < WEIR_COUNT(probes); i++) {
        ck_assert(weir_probe_await(probes[i], SIZE_MAX));
        ck_assert_ptr_nonnull(weir_probe_error(probes[i]));
        weir_probe_free(probes[i]);
    }
}
