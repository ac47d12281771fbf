#include "loop/loop.h"

#include <utlist.h>

/* On a loop that is kept awake by others, a poller that finds nothing for this long is parked. */
#define QUIET_LIMIT WEIR_MS(1)

void weir_poller_start(weir_loop *loop, weir_poller *poller)
{
    loop->saw_traffic = true;
    poller->quiet_since = 0;
    if (!weir_poller_running(poller))
        DL_PREPEND(loop->pollers, poller);
}

void weir_poller_stop(weir_loop *loop, weir_poller *poller)
{
    if (!weir_poller_running(poller))
        return;
    if (loop->next_poller == poller)
        loop->next_poller = poller->next;
    DL_DELETE(loop->pollers, poller);
    poller->prev = NULL;
}

static void park(weir_loop *loop, weir_poller *poller)
{
    weir_poller_stop(loop, poller);
    poller->park(poller);
}

void weir_loop_poll(weir_loop *loop, weir_time now)
{
    for (weir_poller *poller = loop->pollers; poller; poller = loop->next_poller) {
        weir_time quiet_since = poller->quiet_since ? poller->quiet_since : now;

        loop->next_poller = poller->next;
        poller->quiet_since = 0; /* now, as a poller that finds work may be gone afterwards */
        if (poller->poll(poller))
            loop->saw_traffic = true;
        else if (now - quiet_since > QUIET_LIMIT && weir_poller_running(poller))
            park(loop, poller);
        else
            poller->quiet_since = quiet_since;
        weir_loop_settle(loop);
    }
}

void weir_loop_park(weir_loop *loop)
{
    for (weir_poller *poller = loop->pollers; poller; poller = loop->next_poller) {
        loop->next_poller = poller->next;
        park(loop, poller);
        weir_loop_settle(loop);
    }
}
