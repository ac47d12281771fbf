/* Spawning, telling, ending, watching and naming. */
#include "cast.h"

#include <weir/steps.h>

static void assert_refused(weir_error *error, weir_code code)
{
    ck_assert_ptr_nonnull(error);
    ck_assert_int_eq(error->code, code);
    weir_error_unref(error);
}

TEST(messages_are_copied_and_handled_later_in_order)
{
    weir_actor *actor = spawn("a");
    char message[] = "one";

    tell(actor, message);
    strcpy(message, "two");
    tell(actor, message);
    note("told");
    assert_journal("told +a a:one a:two");
}

TEST(mail_waits_until_start_has_completed)
{
    tell(spawn("slow"), "hello");
    assert_journal("+slow");
    weir_clock_advance(loop, WEIR_MS(10));
    assert_journal("!slow slow:hello");
}

TEST(an_actor_that_cannot_start_is_stopped_and_dies_of_the_error)
{
    weir_actor *actor = spawn("bad");
    tell(actor, "hello");
    ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), "error(not_found)");
    assert_journal("+bad -bad(not_found)");
    ck_assert_uint_eq(weir_dead_letters(), 1);
}

TEST(stop_follows_earlier_mail_and_later_mail_is_counted_as_dead)
{
    weir_actor *actor = spawn("a");
    tell(actor, "before");
    weir_actor_stop(actor);
    tell(actor, "after");
    assert_journal("+a a:before -a");
    ck_assert_uint_eq(weir_dead_letters(), 1);
    ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), "complete");
}

TEST(exit_overtakes_mail_and_the_first_reason_stands)
{
    weir_actor *actor = spawn("a");
    assert_journal("+a");
    tell(actor, "unread");
    weir_actor_exit(actor, weir_error_new(WEIR_ABORTED, "first"));
    weir_actor_exit(actor, weir_error_new(WEIR_INTERNAL, "second"));
    assert_journal("-a(aborted)");
    weir_actor_exit(actor, weir_error_new(WEIR_INTERNAL, "too late"));
    ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), "error(aborted)");
}

TEST(exit_cuts_a_start_short)
{
    weir_actor *actor = spawn("slow");
    assert_journal("+slow");
    weir_actor_exit(actor, NULL);
    assert_journal("-slow");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
}

TEST(a_full_mailbox_is_reported_and_has_room_again_once_read)
{
    weir_actor *actor =
        spawn_with(&scripted, (weir_actor_options){.argument = weir_string("a"), .mailbox = 2});

    for (int i = 0; i < 3; i++) {
        tell(actor, "x");
        tell(actor, "y");
        ck_assert_int_eq(weir_actor_tell(actor, weir_string("z")), WEIR_RESOURCE_EXHAUSTED);
        assert_journal(i ? "a:x a:y" : "+a a:x a:y");
    }
    ck_assert_uint_eq(weir_dead_letters(), 0);
}

TEST(the_default_mailbox_holds_65536_and_a_stop_gets_in_all_the_same)
{
    static const weir_actor_type deaf = {0};
    weir_actor *actor = spawn_with(&deaf, (weir_actor_options){0});
    int accepted = 0;

    while (weir_actor_tell(actor, weir_int(accepted)) == WEIR_OK)
        accepted++;
    ck_assert_int_eq(accepted, 65536);
    weir_actor_stop(actor);
    ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), "complete");
    ck_assert_uint_eq(weir_dead_letters(), 65536);
}

TEST(a_dead_actor_is_safe_even_after_its_loop_is_freed)
{
    weir_actor *actor = spawn("a");
    assert_journal("+a");
    use_real_clock();
    assert_journal("-a");

    ck_assert_int_eq(weir_actor_tell(actor, weir_string("x")), WEIR_UNAVAILABLE);
    ck_assert_int_eq(weir_actor_tell(NULL, weir_string("x")), WEIR_UNAVAILABLE);
    ck_assert_uint_eq(weir_dead_letters(), 2);
    weir_actor_stop(actor);
    weir_actor_dismiss(actor);
    ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), "complete");
    ck_assert_str_eq(outcome_of(weir_actor_watch(NULL)), "error(unavailable)");
}

TEST(an_actor_dies_with_its_scope_and_none_is_born_in_one_that_has_ended)
{
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    weir_actor_options options = {.argument = weir_string("a")};

    weir_actor_unref(weir_actor_spawn(scope, &scripted, &options));
    assert_journal("+a");
    weir_actor *unstarted = held(weir_actor_spawn(scope, &scripted, &options));
    weir_scope_end(scope); /* the start that is queued keeps the scope from being released */
    weir_actor *late = held(weir_actor_spawn(scope, &scripted, &options));

    assert_journal("-a");
    ck_assert_int_eq(weir_actor_tell(unstarted, weir_none()), WEIR_UNAVAILABLE);
    ck_assert_int_eq(weir_actor_tell(late, weir_none()), WEIR_UNAVAILABLE);
}

static int generations;

static weir_mono *spawn_an_heir(void *state, weir_actor *self, weir_value argument)
{
    static const weir_actor_type ancestor = {.start = spawn_an_heir};
    generations++;
    weir_actor_unref(weir_actor_spawn(weir_actor_scope(self), &ancestor, NULL));
    return NULL;
}

TEST(endless_nesting_is_refused_before_it_could_exhaust_the_stack)
{
    static const weir_actor_type first = {.start = spawn_an_heir};
    spawn_with(&first, (weir_actor_options){0});
    weir_clock_advance(loop, 0);
    ck_assert_int_eq(generations, 2048);
}

static void tell_self(void *state, weir_actor *self, weir_value message)
{
    if (weir_actor_tell(self, message) != WEIR_OK)
        weir_fail(WEIR_INTERNAL, "no room");
}

TEST(an_actor_that_is_always_busy_starves_neither_others_nor_timers)
{
    static const weir_actor_type restless = {.receive = tell_self};
    use_real_clock();
    weir_actor *busy = spawn_with(&restless, (weir_actor_options){.mailbox = 1});
    weir_actor *other = spawn("slow");

    tell(busy, "again");
    weir_actor_stop(other);
    wait_until(weir_actor_tell(other, weir_none()) == WEIR_UNAVAILABLE);
    ck_assert_int_ne(weir_actor_tell(busy, weir_none()), WEIR_UNAVAILABLE);
}

/* ---- The scope goes before the state ---- */

struct work {
    int *counter;
};

static weir_mono *take_a_while(void *frame, weir_scope *scope)
{
    return weir_mono_delay(WEIR_MS(20));
}

static weir_mono *touch_state(void *frame, weir_scope *scope)
{
    note("touched:%d", ++*((struct work *)frame)->counter);
    return weir_mono_empty();
}

static void note_release(void *state)
{
    note("released:%d", *(int *)state);
}

static weir_mono *begin_work(void *state, weir_actor *self, weir_value argument)
{
    struct work work = {state};
    weir_scope *scope = weir_actor_scope(self);

    note("start:%d", *work.counter);
    weir_scope_defer(scope, note_release, state);
    weir_mono_subscribe(WEIR_STEPS(work, weir_commit, take_a_while, touch_state), scope, NULL);
    return NULL;
}

static void note_stop(void *state, const weir_error *reason)
{
    note("stop:%d", *(int *)state);
}

TEST(a_restart_waits_for_the_scope_to_be_released_before_the_state_goes)
{
    static const weir_actor_type worker = {
        .state_size = sizeof(int),
        .start = begin_work,
        .stop = note_stop,
    };
    weir_actor *actor = held(weir_supervisor_add(supervise((weir_policy){0}), &worker, NULL));

    assert_journal("start:0");
    weir_actor_exit(actor, weir_error_new(WEIR_ABORTED, "restart"));
    assert_journal("");
    weir_clock_advance(loop, WEIR_MS(20));
    assert_journal("touched:1 released:1 stop:1 start:0");
}

/* ---- Names and references ---- */

TEST(a_name_is_unique_until_its_actor_dies)
{
    weir_actor *first = spawn("a"), *second = spawn("b");

    ck_assert_ptr_null(weir_actor_find("till"));
    assert_ok(weir_actor_register(first, "till"));
    assert_ok(weir_actor_register(first, "till"));
    ck_assert_ptr_eq(held(weir_actor_find("till")), first);
    assert_refused(weir_actor_register(second, "till"), WEIR_ALREADY_EXISTS);
    assert_refused(weir_actor_register(first, "other"), WEIR_FAILED_PRECONDITION);

    weir_actor_stop(first);
    weir_clock_advance(loop, 0);
    ck_assert_ptr_null(weir_actor_find("till"));
    assert_refused(weir_actor_register(first, "till"), WEIR_UNAVAILABLE);
    assert_ok(weir_actor_register(second, "till"));
}

static void greet(void *state, weir_actor *self, weir_value message)
{
    weir_actor_tell(weir_as_actor(message), weir_string("hello"));
}

TEST(an_actor_can_be_sent_as_a_message_which_keeps_its_reference)
{
    static const weir_actor_type greeter = {.receive = greet};
    weir_actor_options options = {.argument = weir_string("a")};
    weir_actor *guest = weir_actor_spawn(weir_loop_scope(loop), &scripted, &options);
    weir_value kept = weir_keep(weir_actor_value(guest));

    ck_assert(weir_value_equal(kept, weir_actor_value(guest)));
    weir_actor_tell(spawn_with(&greeter, (weir_actor_options){0}), weir_actor_value(guest));
    weir_actor_unref(guest);
    assert_journal("+a a:hello");
    weir_actor_stop(weir_as_actor(kept));
    assert_journal("-a");
    ck_assert_int_eq(weir_actor_tell(weir_as_actor(kept), weir_none()), WEIR_UNAVAILABLE);
    weir_drop(kept);
}
