/* Timers and monitors. Each is a member of the life that arranged it, and posts a *slip* when it
 * falls due. A slip whose notice has ended is skipped, so cancelling never races with delivery. */
#include "actors/life.h"

struct slip {
    weir_errand errand;
    weir_notice *notice; /* NULL once that has ended */
};

struct weir_notice {
    weir_scope scope;
    weir_notice **handle;
    struct slip *slip; /* NULL if the life had ended already */
    bool posted;
    weir_value message; /* kept */

    weir_timer timer;
    weir_time period; /* 0 unless it repeats */

    weir_actor *other;
    weir_watcher watcher; /* open if it has a stage */
};

static void slip_run(weir_errand *errand, weir_life *life)
{
    weir_notice *notice = ((struct slip *)errand)->notice;
    if (!notice)
        return;
    notice->posted = false;
    if (!notice->period)
        weir_stage_cancel(&notice->scope.stage); /* first, so that the handler finds it over */
    weir_life_receive(life, notice->message);
}

static void post(weir_notice *notice)
{
    const weir_life *life = (weir_life *)weir_stage_down(&notice->scope.stage);
    if (notice->posted)
        return;
    notice->posted = true;
    weir_mailbox_force(life->actor, &notice->slip->errand);
}

static void notice_due(weir_timer *timer)
{
    weir_notice *notice = WEIR_CONTAINER(timer, weir_notice, timer);
    weir_loop *loop = notice->scope.loop;

    if (notice->period) {
        weir_time now = weir_now(loop), last_tick = now - (now - timer->due) % notice->period;
        weir_timer_start_at(loop, timer, weir_time_after(last_tick, notice->period), notice_due);
    }
    post(notice);
}

static void other_died(weir_stage *stage)
{
    weir_notice *notice = (weir_notice *)stage;
    weir_error *absent = notice->other ? NULL : weir_actor_refusal(NULL, WEIR_UNAVAILABLE);
    weir_down down = {notice->other, notice->other ? notice->other->reason : absent};

    weir_drop(notice->message); /* the bell may ring twice */
    notice->message = weir_keep(weir_object(&weir_down_type, &down));
    weir_error_unref(absent);
    post(notice);
}

static void notice_stop(weir_stage *stage)
{
    weir_notice *notice = (weir_notice *)stage;

    if (!notice->slip)
        return;
    notice->slip->notice = NULL;
    weir_errand_drop(&notice->slip->errand);
    if (notice->handle)
        *notice->handle = NULL;
    weir_timer_stop(notice->scope.loop, &notice->timer);
    if (notice->watcher.bell.stage)
        weir_watcher_close(&notice->watcher, notice->other);
}

static void notice_destroy(weir_stage *stage)
{
    weir_drop(((weir_notice *)stage)->message);
    weir_actor_unref(((weir_notice *)stage)->other);
}

/* NULL if the life has ended. */
static weir_notice *notice_new(weir_actor *self, weir_value message, weir_notice **handle)
{
    static const weir_errand_kind slip = {.size = sizeof(struct slip), .run = slip_run};
    static const weir_operator notice_operator = {
        .name = "notice",
        .size = sizeof(weir_notice),
        .pump = other_died,
        .stop = notice_stop,
        .destroy = notice_destroy,
    };
    weir_scope *scope = weir_actor_scope(self);

    assert(weir_loop_is_mine(scope->loop) && "only an actor itself may arrange its notices");
    weir_notice *notice = weir_member_new(&scope->stage, &notice_operator);
    if (notice->scope.stage.ended)
        return NULL;
    notice->slip = weir_errand_new(&slip);
    notice->slip->notice = notice;
    notice->message = weir_keep(message);
    notice->handle = handle;
    if (handle) {
        weir_notice_cancel(handle);
        *handle = notice;
    }
    return notice;
}

void weir_notice_cancel(weir_notice **handle)
{
    if (*handle)
        weir_stage_cancel(&(*handle)->scope.stage);
}

void weir_actor_after(weir_actor *self, weir_time delay, weir_value message, weir_notice **handle)
{
    weir_notice *notice = notice_new(self, message, handle);
    if (notice)
        weir_timer_start(notice->scope.loop, &notice->timer, delay, notice_due);
}

void weir_actor_every(weir_actor *self, weir_time period, weir_value message, weir_notice **handle)
{
    if (period <= 0) {
        weir_fail(WEIR_INVALID_ARGUMENT, "the period of a timer must be above zero");
        return;
    }
    weir_notice *notice = notice_new(self, message, handle);
    if (!notice)
        return;
    notice->period = period;
    weir_timer_start(notice->scope.loop, &notice->timer, period, notice_due);
}

void weir_actor_monitor(weir_actor *self, weir_actor *other, weir_notice **handle)
{
    weir_notice *notice = notice_new(self, weir_none(), handle);
    if (!notice)
        return;
    notice->other = weir_actor_ref(other);
    weir_watcher_open(&notice->watcher, other, &notice->scope.stage);
}
