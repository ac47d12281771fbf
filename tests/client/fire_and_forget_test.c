/* Nobody can hear that such a call was refused or dropped, so it must be neither. */
#include "client/pool.h"

enum {
    AT_ONCE = 100,
    REQUEST_BYTES = 2
};

/* Returns the client once it has written them all. */
static pool_member *tell_many(unsigned count, int64_t milliseconds_each)
{
    start_member(0, NULL);
    pool_member *client = connect_to(1, NULL);
    await_replicas(client, 1);

    weir_mono *tell = pool_member_tell(client, &POOL_QUESTION(.number = milliseconds_each));
    weir_probe *probe = weir_probe_subscribe_in(
        weir_loop_scope(loop), weir_flux_repeat(weir_mono_as_flux(tell), count - 1), 1);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(probe));
    weir_probe_free(probe);
    return client;
}

TEST_EACH(calls_past_the_servers_limits_wait_their_turn, 2)
{
    members[0].limits = round == 0 ? (weir_limits){.calls = AT_ONCE}
                                   : (weir_limits){.request_bytes = AT_ONCE * REQUEST_BYTES};
    pool_member *client = tell_many(10 * AT_ONCE, 10);

    for (unsigned turn = 1; turn < 10; turn++) {
        wait_until(members[0].calls >= turn * AT_ONCE);
        ck_assert_uint_le(members[0].calls, turn * (AT_ONCE + 1));
        weir_clock_advance(loop, WEIR_MS(10));
    }
    wait_until(members[0].calls == 10 * AT_ONCE);
    weir_clock_advance(loop, WEIR_MS(10));
    replica_that_answers(begin(ask(client)));
}

TEST(closing_waits_for_a_server_that_is_behind)
{
    const unsigned count = 20000; /* more than the socket and the server's link hold */

    members[0].limits.calls = AT_ONCE;
    pool_member_close(tell_many(count, 3000));
    wait_until(members[0].calls >= AT_ONCE);
    members[0].hurries = true;
    for (int seconds = 0; seconds < 3; seconds++)
        weir_clock_advance(loop, WEIR_SECONDS(1));
    wait_until(members[0].calls == count);
}
