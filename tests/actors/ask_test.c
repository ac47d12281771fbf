/* Questions, streams out of an actor, and pipes into one. */
#include "cast.h"

#include <weir/topic.h>

static weir_mono *ask(weir_actor *actor, const char *question)
{
    return weir_actor_ask(actor, weir_string(question), WEIR_MS(100));
}

static weir_actor *spawn_small(const char *name, uint32_t mailbox)
{
    return spawn_with(&scripted,
                      (weir_actor_options){.argument = weir_string(name), .mailbox = mailbox});
}

TEST(each_subscription_asks_once_in_order_with_tells)
{
    weir_actor *actor = spawn("a");
    weir_mono *question = weir_actor_ask(actor, weir_int(21), WEIR_SECONDS(1));

    tell(actor, "before");
    weir_mono_subscribe(weir_mono_ref(question), weir_loop_scope(loop), NULL);
    tell(actor, "after");
    ck_assert_str_eq(outcome_of(question), "42 complete");
    assert_journal("+a a:before a:21 a:after a:21");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
}

TEST(the_actor_handles_other_mail_while_an_answer_is_pending)
{
    weir_actor *actor = spawn("a");
    weir_probe *probe = probe_of(ask(actor, "later"));

    tell(actor, "meanwhile");
    assert_journal("+a a:later a:meanwhile");
    weir_clock_advance(loop, WEIR_MS(50));
    assert_signals(probe, "\"later\" complete");
    weir_probe_free(probe);
}

TEST(an_ask_times_out_and_its_answer_is_cancelled)
{
    weir_probe *probe = probe_of(weir_actor_ask(spawn("a"), weir_string("later"), WEIR_MS(20)));

    weir_clock_advance(loop, WEIR_MS(19));
    assert_signals(probe, "");
    weir_clock_advance(loop, WEIR_MS(1));
    assert_signals(probe, "error(deadline_exceeded)");
    assert_contains(weir_probe_error(probe)->message, "scripted did not answer within 20 ms");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
    weir_probe_free(probe);
}

TEST(a_question_whose_asker_has_left_is_skipped)
{
    weir_probe_free(probe_of(ask(spawn("slow"), "never")));
    weir_clock_advance(loop, WEIR_MS(10));
    assert_journal("+slow !slow");
}

TEST(a_failed_answer_fails_only_the_ask)
{
    weir_actor *actor = spawn("a");
    ck_assert_str_eq(outcome_of(ask(actor, "no number")), "error(internal)");
    ck_assert_str_eq(outcome_of(weir_actor_ask(actor, weir_int(1), WEIR_FOREVER)), "2 complete");
}

TEST(asks_fail_at_once_when_the_actor_dies_or_is_dead)
{
    weir_actor *actor = spawn("a");
    weir_probe *pending = probe_of(ask(actor, "never"));

    tell(actor, "crash");
    ck_assert_str_eq(outcome_of(ask(actor, "queued")), "error(unavailable)");
    assert_signals(pending, "error(unavailable)");
    assert_contains(weir_probe_error(pending)->message, "boom");
    ck_assert_str_eq(outcome_of(ask(actor, "late")), "error(unavailable)");
    ck_assert_str_eq(outcome_of(ask(NULL, "nobody")), "error(unavailable)");
    ck_assert_uint_eq(weir_dead_letters(), 3);
    weir_probe_free(pending);
}

TEST(a_full_mailbox_refuses_asks_and_new_pipes)
{
    weir_actor *actor = spawn_small("slow", 1);
    tell(actor, "fills it");
    ck_assert_str_eq(outcome_of(ask(actor, "room?")), "error(resource_exhausted)");
    ck_assert_str_eq(outcome_of(weir_actor_pipe(actor, weir_flux_range(0, 1))),
                     "error(resource_exhausted)");
}

TEST(an_actor_with_no_answer_says_so)
{
    static const weir_actor_type mute = {0};
    weir_actor *actor = spawn_with(&mute, (weir_actor_options){0});

    ck_assert_str_eq(outcome_of(ask(actor, "hello")), "error(unimplemented)");
    ck_assert_str_eq(outcome_of(weir_flux_as_mono(weir_actor_ask_stream(actor, weir_none()))),
                     "error(unimplemented)");
    ck_assert_str_eq(outcome_of(weir_actor_sync(actor)), "complete");
}

static weir_mono *describe_context(void *context, weir_scope *scope)
{
    const weir_context *seen = weir_scope_context(scope);
    return weir_mono_just(WEIR_LIST(weir_int(seen->deadline / WEIR_MS(1)),
                                    weir_string(weir_context_get(seen, "tenant")),
                                    weir_int(seen->trace.id[0]), weir_bool(seen->bearer)));
}

static weir_mono *answer_with_context(void *state, weir_actor *self, weir_value question)
{
    return weir_mono_defer(describe_context, NULL);
}

TEST_EACH(the_answer_has_the_askers_deadline_trace_and_metadata_but_not_its_token, 2)
{
    static const weir_actor_type curious = {.answer = answer_with_context};
    weir_mono *question = ask(spawn_with(&curious, (weir_actor_options){0}), "what do you see?");

    question = weir_mono_with_metadata(question, "tenant", "inner");
    question = weir_mono_with_metadata(question, "tenant", "outer");
    question = weir_mono_with_trace(question, &(weir_trace){.id = {7}});
    question = weir_mono_with_bearer(question, "secret");
    question = weir_mono_with_deadline(question, round ? WEIR_MS(30) : WEIR_MS(300));
    ck_assert_str_eq(outcome_of(question),
                     text("[%d, \"inner\", 7, false] complete", round ? 30 : 100));
}

/* ---- Streams out ---- */

TEST(a_stream_produces_exactly_what_is_requested)
{
    weir_probe *probe = weir_probe_subscribe(loop, weir_actor_ask_stream(spawn("a"), weir_int(5)));

    ck_assert_int_eq(streamed, 0);
    weir_probe_request(probe, 3);
    assert_signals(probe, "0 1 2");
    ck_assert_int_eq(streamed, 3);
    weir_probe_request(probe, 10);
    assert_signals(probe, "3 4 complete");
    weir_probe_free(probe);
}

TEST(a_stream_fails_when_its_actor_stops)
{
    weir_actor *actor = spawn("a");
    weir_probe *probe = weir_probe_subscribe(loop, weir_actor_ask_stream(actor, weir_int(5)));

    weir_probe_request(probe, 1);
    weir_actor_stop(actor);
    weir_clock_advance(loop, 0);
    assert_signals(probe, "0 error(unavailable)");
    weir_probe_free(probe);
}

static weir_mono *open_topic(void *state, weir_actor *self, weir_value argument)
{
    *(weir_topic **)state = weir_topic_new(weir_actor_scope(self), NULL);
    return NULL;
}

static void publish(void *state, weir_actor *self, weir_value message)
{
    weir_topic_publish(*(weir_topic **)state, weir_none(), message);
    note("published");
}

static weir_flux *listen_in(void *state, weir_actor *self, weir_value question)
{
    return weir_topic_flux(*(weir_topic **)state);
}

static void note_heard(void *context, weir_value item)
{
    note("%s:%s", (const char *)context, weir_as_string(item));
}

TEST(what_an_actor_publishes_reaches_each_listener_after_its_callback_returns)
{
    static const weir_actor_type crier = {
        .state_size = sizeof(weir_topic *),
        .start = open_topic,
        .receive = publish,
        .stream = listen_in,
    };
    weir_actor *actor = spawn_with(&crier, (weir_actor_options){0});

    for (int i = 0; i < 2; i++)
        weir_flux_subscribe(weir_actor_ask_stream(actor, weir_none()), weir_loop_scope(loop),
                            &(weir_subscriber){.context = "heard", .next = note_heard});
    tell(actor, "news");
    assert_journal("published heard:news heard:news");
}

/* ---- Pipes in ---- */

static void count_produced(void *produced, weir_value item, weir_sink *out)
{
    ++*(int *)produced;
    weir_emit(out, weir_string(text("%d", (int)weir_as_int(item))));
}

static weir_flux *counted(int *produced, int64_t count)
{
    return weir_flux_map(weir_flux_range(0, count), count_produced, produced);
}

TEST(a_pipe_delivers_everything_through_a_tiny_mailbox)
{
    int produced = 0;
    weir_probe *probe = probe_of(weir_actor_pipe(spawn_small("slow", 1), counted(&produced, 3)));

    ck_assert_int_eq(produced, 1);
    weir_clock_advance(loop, WEIR_MS(10));
    assert_journal("+slow !slow slow:0 slow:1 slow:2");
    assert_signals(probe, "complete");
    weir_probe_free(probe);
}

TEST(a_pipe_stays_64_items_ahead_and_fails_when_the_actor_dies)
{
    int produced = 0;
    weir_actor *actor = spawn("slow");
    weir_probe *probe = probe_of(weir_actor_pipe(actor, counted(&produced, 1000)));

    ck_assert_int_eq(produced, 64);
    weir_actor_exit(actor, NULL);
    weir_clock_advance(loop, 0);
    assert_signals(probe, "error(unavailable)");
    ck_assert_int_eq(produced, 64);
    ck_assert_uint_eq(weir_dead_letters(), 64);
    weir_probe_free(probe);
}

TEST(a_quiet_pipe_learns_of_the_actors_death)
{
    weir_actor *actor = spawn("a");
    weir_actor_stop(actor);
    ck_assert_str_eq(outcome_of(weir_actor_pipe(actor, weir_flux_never())), "error(unavailable)");
    ck_assert_str_eq(outcome_of(weir_actor_pipe(NULL, weir_flux_never())), "error(unavailable)");
}

TEST(a_failed_source_fails_the_pipe_and_not_the_actor)
{
    weir_actor *actor = spawn("a");
    weir_value first = weir_int(1);
    weir_flux *source = weir_flux_start_with(weir_flux_error(WEIR_DATA_LOSS, "torn"), &first, 1);

    ck_assert_str_eq(outcome_of(weir_actor_pipe(actor, source)), "error(data_loss)");
    assert_journal("+a a:1");
}

TEST(a_pipe_goes_on_through_a_restart)
{
    weir_actor *actor = add_child(supervise((weir_policy){0}), "a", WEIR_PERMANENT);
    weir_value first = weir_string("crash");
    weir_flux *source = weir_flux_start_with(weir_flux_range(1, 2), &first, 1);

    ck_assert_str_eq(outcome_of(weir_actor_pipe(actor, source)), "complete");
    assert_journal("+a -a(internal) +a a:1 a:2");
}
