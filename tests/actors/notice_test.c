/* Timers and monitors. */
#include "cast.h"

struct clerk {
    weir_notice *notice;
};

static void clerk_receive(void *state, weir_actor *self, weir_value message)
{
    struct clerk *clerk = state;
    const weir_type *type = weir_type_of(message);
    const char *order = type == &weir_string_type ? weir_as_string(message) : "";

    if (type == &weir_actor_reference_type)
        weir_actor_monitor(self, weir_as_actor(message), &clerk->notice);
    else if (strcmp(order, "after") == 0)
        weir_actor_after(self, WEIR_MS(10), weir_string("alarm"), &clerk->notice);
    else if (strcmp(order, "every") == 0)
        weir_actor_every(self, WEIR_MS(10), weir_string("tick"), &clerk->notice);
    else if (strcmp(order, "too often") == 0)
        weir_actor_every(self, 0, weir_string("tick"), NULL);
    else if (strcmp(order, "cancel") == 0)
        weir_notice_cancel(&clerk->notice);
    else if (strcmp(order, "armed?") == 0)
        note(clerk->notice ? "armed" : "unarmed");
    else
        note_message(state, self, message);
}

static const weir_actor_type clerk_type = {
    .name = "clerk",
    .state_size = sizeof(struct clerk),
    .receive = clerk_receive,
};

static weir_actor *spawn_clerk(const char *order)
{
    weir_actor *clerk = spawn_with(&clerk_type, (weir_actor_options){0});
    tell(clerk, order);
    weir_clock_advance(loop, 0);
    return clerk;
}

TEST(a_timer_fires_once_on_time_and_clears_its_handle)
{
    weir_actor *clerk = spawn_clerk("after");

    weir_clock_advance(loop, WEIR_MS(9));
    tell(clerk, "armed?");
    assert_journal("armed");
    weir_clock_advance(loop, WEIR_MS(100));
    tell(clerk, "armed?");
    assert_journal("alarm unarmed");
}

TEST(a_new_timer_replaces_the_one_in_its_handle)
{
    weir_actor *clerk = spawn_clerk("after");

    weir_clock_advance(loop, WEIR_MS(6));
    tell(clerk, "after");
    weir_clock_advance(loop, WEIR_MS(9));
    assert_journal("");
    weir_clock_advance(loop, WEIR_MS(1));
    assert_journal("alarm");
}

TEST(a_periodic_timer_ticks_until_it_is_cancelled)
{
    weir_actor *clerk = spawn_clerk("every");

    weir_clock_advance(loop, WEIR_MS(35));
    tell(clerk, "cancel");
    weir_clock_advance(loop, WEIR_MS(100));
    assert_journal("tick tick tick");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
}

TEST(a_period_of_zero_fails_the_actor)
{
    ck_assert_str_eq(outcome_of(weir_actor_watch(spawn_clerk("too often"))),
                     "error(invalid_argument)");
}

static weir_mono *start_slowly(void *state, weir_actor *self, weir_value argument)
{
    weir_actor_every(self, WEIR_MS(10), weir_string("tick"), &((struct clerk *)state)->notice);
    return weir_mono_delay(WEIR_MS(55));
}

static const weir_actor_type slow_clerk_type = {
    .state_size = sizeof(struct clerk),
    .start = start_slowly,
    .receive = clerk_receive,
};

TEST(ticks_pass_a_full_mailbox_and_do_not_pile_up)
{
    tell(spawn_with(&slow_clerk_type, (weir_actor_options){.mailbox = 1}), "first");
    weir_clock_advance(loop, WEIR_MS(55));
    assert_journal("first tick");
    weir_clock_advance(loop, WEIR_MS(5));
    assert_journal("tick");
}

TEST(a_cancelled_notice_is_not_received_though_it_was_in_the_mailbox)
{
    tell(spawn_with(&slow_clerk_type, (weir_actor_options){0}), "cancel");
    weir_clock_advance(loop, WEIR_MS(100));
    assert_journal("");
}

TEST(a_notice_is_not_received_in_a_later_life)
{
    weir_actor *clerk =
        held(weir_supervisor_add(supervise((weir_policy){0}), &slow_clerk_type, NULL));

    weir_actor_stop(clerk); /* a tick will be waiting behind this */
    weir_clock_advance(loop, WEIR_MS(110));
    assert_journal("tick");
}

TEST(a_monitor_tells_of_a_death_and_its_reason)
{
    weir_actor *clerk = spawn_clerk("cancel"), *other = spawn("a");

    weir_actor_tell(clerk, weir_actor_value(other));
    assert_journal("+a");
    tell(other, "crash");
    assert_journal("-a(internal) down(scripted, internal)");

    weir_actor_tell(clerk, weir_actor_value(other));
    assert_journal("down(scripted, internal)");
    weir_actor_tell(clerk, weir_actor_value(NULL));
    assert_journal("down(an actor, unavailable)");
}

TEST(a_monitor_is_silent_on_a_restart_and_after_it_is_cancelled)
{
    weir_actor *clerk = spawn_clerk("cancel");
    weir_actor *other = add_child(supervise((weir_policy){0}), "a", WEIR_TRANSIENT);

    weir_actor_tell(clerk, weir_actor_value(other));
    tell(other, "crash");
    assert_journal("+a -a(internal) +a");
    tell(clerk, "cancel");
    weir_actor_stop(other);
    assert_journal("-a");
}

TEST(an_actor_that_monitors_itself_can_still_die)
{
    weir_actor *clerk = spawn_clerk("cancel");
    weir_actor_tell(clerk, weir_actor_value(clerk));
    weir_actor_stop(clerk);
    ck_assert_str_eq(outcome_of(weir_actor_watch(clerk)), "complete");
    assert_journal("");
}
