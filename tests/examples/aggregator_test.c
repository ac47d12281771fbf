/* The three real programs, and a real SQLite file. */
#include "report.weir.h"
#include "support/process.h"

#include <weir/weir.h>

#include <signal.h>

#define PROGRAMS EXAMPLES_DIR "/aggregator/"

static process *supervisor;
static report_aggregator *aggregator;

static void deploy(void)
{
    const char *url = text("ipc://%s", scratch("aggregator"));

    run(0,
        "sed -e 's|tcp://127.0.0.1:7420|%s|; s|\\./|" PROGRAMS "|' " PROGRAMS
        "weir.yaml >weir.yaml",
        url);
    supervisor = start("WEIR_LOG=debug " BIN_DIR "/weir up");
    use_real_clock();
    aggregator = report_aggregator_connect(weir_loop_scope(loop), url);
}

static weir_flux *summary(int32_t customer, const char *currency)
{
    return weir_mono_as_flux(report_aggregator_summarize(
        aggregator, &REPORT_QUERY(.customer_id = customer, .currency = currency)));
}

static weir_flux *orders(int32_t customer)
{
    return report_aggregator_orders(aggregator, &REPORT_QUERY(.customer_id = customer));
}

static void expect(weir_flux *replies, const char *part)
{
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), replies, WEIR_UNBOUNDED);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_contains(weir_probe_signals(probe), part);
    weir_probe_free(probe);
}

TEST(answers_join_both_services_and_the_database_and_stalled_readers_hold_no_thread)
{
    weir_probe *stalled[30]; /* more than the pool has threads */

    deploy();
    expect(summary(2, "USD"),
           "{\"customer\":\"Harbour Books\",\"orders\":3,\"total\":45} complete");
    expect(summary(9, ""), "error(not_found)");
    expect(summary(2, "XXX"), "error(not_found)");

    for (size_t i = 0; i < WEIR_COUNT(stalled); i++)
        stalled[i] = weir_probe_subscribe_in(weir_loop_scope(loop), orders(1), 5);
    for (size_t i = 0; i < WEIR_COUNT(stalled); i++)
        ck_assert(weir_probe_await(stalled[i], 5));
    expect(orders(2), "{\"customer\":\"Harbour Books\",\"id\":3,\"amount\":16} complete");
    expect(weir_mono_as_flux(weir_flux_count(orders(1))), "100000 complete");

    for (size_t i = 0; i < WEIR_COUNT(stalled); i++)
        weir_probe_free(stalled[i]);
    await_output(supervisor, "a query has read 5 rows");
    ck_assert_int_eq(stop(supervisor, SIGTERM), 0);
}
