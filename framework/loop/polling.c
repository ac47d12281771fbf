#include "loop/polling.h"

#define LONG_YIELD WEIR_US(50)

/* Between two ends that sleep, much of a gap is the time that they take to wake. */
#define PROMISING_GAP WEIR_MS(1)

#define INTEREST 50 /* so waste settles at 2% of a core */
#define MOST_DEBT WEIR_SECONDS(1)
#define CREDIT_LIMIT WEIR_MS(250)

static void waste(weir_polling *polling, weir_time amount, weir_time now)
{
    weir_time debt = (polling->debt > now ? polling->debt : now) + INTEREST * amount;
    polling->debt = debt < now + MOST_DEBT ? debt : now + MOST_DEBT;
}

void weir_polling_traffic(weir_polling *polling, weir_time now)
{
    weir_time gap = now - polling->idle_since;

    if (polling->idle) /* one message can count as traffic in several turns running */
        polling->expecting = gap <= PROMISING_GAP;
    polling->yielding &= gap <= WEIR_POLL_WINDOW;
    polling->idle = false;
}

bool weir_polling_continue(weir_polling *polling, weir_time now)
{
    if (!polling->idle) {
        polling->idle = true;
        polling->idle_since = now;
    }
    if (polling->disabled || polling->debt > now + CREDIT_LIMIT)
        polling->expecting = false;

    if (polling->expecting && now - polling->idle_since > WEIR_POLL_WINDOW) {
        waste(polling, WEIR_POLL_WINDOW, now);
        polling->expecting = false;
    }
    polling->yielding = polling->expecting;
    return polling->expecting;
}

void weir_polling_yielded(weir_polling *polling, weir_time before, weir_time now)
{
    if (now - before > LONG_YIELD)
        waste(polling, now - before, now);
}
