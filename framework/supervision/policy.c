#include "supervision/policy.h"

#include "core/backoff.h"
#include "loop/timer.h"

#include <limits.h>

weir_policy weir_policy_complete(weir_policy policy)
{
    if (policy.max_restarts == 0)
        policy.max_restarts = 5;
    if (policy.window <= 0)
        policy.window = WEIR_SECONDS(30);
    if (policy.backoff <= 0)
        policy.backoff = WEIR_MS(100);
    if (policy.max_backoff <= 0)
        policy.max_backoff = policy.backoff > WEIR_SECONDS(5) ? policy.backoff : WEIR_SECONDS(5);
    return policy;
}

bool weir_policy_affects(weir_strategy strategy, size_t ended, size_t place)
{
    return strategy == WEIR_ONE_FOR_ALL || place == ended ||
           (strategy == WEIR_REST_FOR_ONE && place > ended);
}

/* ---- Intensity ---- */

void weir_intensity_clear(weir_intensity *intensity)
{
    weir_queue_clear(&intensity->restarts);
    *intensity = (weir_intensity){0};
}

static weir_time end_of_wait(const weir_intensity *intensity, weir_time now)
{
    return intensity->waiting_until > now ? intensity->waiting_until : now;
}

/* Records a restart, unless it is one too many. */
static bool admit(weir_intensity *intensity, const weir_policy *policy, weir_time now)
{
    weir_queue *restarts = &intensity->restarts;
    weir_time clock = end_of_wait(intensity, now) - intensity->waited;

    while (restarts->count && clock - weir_queue_at(restarts, 0)->as.integer >= policy->window)
        weir_queue_pop(restarts);
    if (restarts->count >= policy->max_restarts)
        return false;
    weir_queue_push(restarts, weir_int(clock));
    return true;
}

/* The waits of several children may overlap. */
static void stop_clock(weir_intensity *intensity, weir_time now, weir_time delay)
{
    weir_time from = end_of_wait(intensity, now), until = weir_time_after(now, delay);
    if (until > from) {
        intensity->waited += until - from;
        intensity->waiting_until = until;
    }
}

/* ---- Backoff ---- */

static weir_time delay_after(const weir_policy *policy, unsigned streak, double luck)
{
    weir_backoff backoff = {policy->backoff, policy->max_backoff, .factor = 2, .jitter = 0.5};
    return streak ? weir_backoff_delay(&backoff, streak - 1, luck) : 0;
}

weir_decision weir_policy_decide(const weir_policy *policy, weir_intensity *intensity,
                                 weir_streak *streak, weir_exit event)
{
    weir_policy complete = weir_policy_complete(*policy);

    if (event.restart == WEIR_TEMPORARY || (event.restart == WEIR_TRANSIENT && !event.failed))
        return (weir_decision){WEIR_LEAVE};
    if (!admit(intensity, &complete, event.now))
        return (weir_decision){WEIR_GIVE_UP};

    if (event.now - event.started >= complete.max_backoff)
        streak->restarts = 0;
    weir_time delay = delay_after(&complete, streak->restarts, event.luck);
    streak->restarts += streak->restarts < UINT_MAX;
    stop_clock(intensity, event.now, delay);
    return (weir_decision){WEIR_RESTART, delay};
}
