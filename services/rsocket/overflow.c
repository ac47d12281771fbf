/* The last resort. Credit cannot be taken back, so when relayed items suddenly grow and their
 * reader stalls, only not reading the connection that they come from keeps memory bounded.
 *
 * That holds up its other calls too. So it is marked as flooding at half the limit, in time for a
 * client to make new calls elsewhere, and a reader that stays stuck is given up if others wait. */
#include "rsocket/session.h"

#include <utlist.h>

WEIR_THREAD_LOCAL weir_session *weir_session_reading;

void weir_overflow_check(weir_session *session)
{
    const weir_rsocket *connection = &session->connection;
    weir_session *feeder = weir_session_reading;

    if (weir_rsocket_output_size(connection) < connection->limits.output_size / 2 || !feeder ||
        feeder == session || feeder->overflowed || weir_session_is_closed(feeder))
        return;
    feeder->floods = true;
    if (!weir_rsocket_is_overflowing(connection))
        return;

    if (!session->feeders)
        session->stuck_since = feeder->connection.now;
    feeder->overflowed = session;
    DL_APPEND(session->feeders, feeder);
    weir_session_update_pause(feeder);
}

void weir_overflow_leave(weir_session *feeder)
{
    if (!feeder->overflowed)
        return;
    DL_DELETE(feeder->overflowed->feeders, feeder);
    feeder->overflowed = NULL;
}

void weir_overflow_end(weir_session *session)
{
    while (session->feeders) {
        weir_session *feeder = session->feeders;

        DL_DELETE(session->feeders, feeder);
        feeder->overflowed = NULL;
        weir_session_update_pause(feeder);
    }
}

bool weir_overflow_holds_others_up(const weir_session *session, weir_time now)
{
    if (now - session->stuck_since < session->connection.limits.silence)
        return false;
    for (const weir_session *feeder = session->feeders; feeder; feeder = feeder->next) {
        if (feeder->connection.streams.count > 1)
            return true;
    }
    return false;
}
