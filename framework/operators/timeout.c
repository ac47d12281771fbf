#include "operators/arguments.h"

struct timeout {
    weir_timed timed;
    bool expired;
};

static void timeout_expired(weir_timer *timer)
{
    weir_stage *stage = weir_timed_stage(timer);
    const weir_arguments *arguments = weir_arguments_of(stage);

    if (!arguments->other) {
        weir_stage_fail(stage,
                        weir_error_new(WEIR_DEADLINE_EXCEEDED, "timeout: no item came within %g ms",
                                       (double)arguments->time / WEIR_MS(1)));
        return;
    }
    ((struct timeout *)stage)->expired = true;
    weir_stage_unsubscribe(stage);
    weir_stage_subscribe(stage, arguments->other, stage->demand);
}

static void restart_clock(weir_stage *stage)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    struct timeout *self = (struct timeout *)stage;

    if (stage->ended || self->expired || stage->demand < arguments->count)
        weir_timed_stop(stage);
    else
        weir_timer_start(weir_stage_loop(stage), &self->timed.timer, arguments->time,
                         timeout_expired);
}

static void timeout_start(weir_stage *stage)
{
    restart_clock(stage);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void timeout_next(weir_stage *stage, weir_value item)
{
    weir_stage_deliver(stage, item);
    restart_clock(stage); /* afterwards: the time that downstream took is not the source's fault */
}

static void timeout_request(weir_stage *stage, int64_t count)
{
    if (!weir_timer_running(&((weir_timed *)stage)->timer))
        restart_clock(stage);
    weir_stage_request(stage, count);
}

/* Its `count` is the least demand at which the clock runs. */
static const weir_operator timeout_operator = {
    .name = "timeout",
    .size = sizeof(struct timeout),
    .start = timeout_start,
    .next = timeout_next,
    .request = timeout_request,
    .stop = weir_timed_stop,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_timeout_fallback(weir_flux *source, weir_time limit, weir_flux *fallback)
{
    return weir_flux_make(source, &timeout_operator,
                          (weir_arguments){.time = limit, .other = fallback});
}

weir_flux *weir_flux_timeout(weir_flux *source, weir_time limit)
{
    return weir_flux_timeout_fallback(source, limit, NULL);
}

weir_flux *weir_flux_idle_timeout(weir_flux *source, weir_time limit)
{
    return weir_flux_make(source, &timeout_operator, (weir_arguments){.time = limit, .count = 1});
}
