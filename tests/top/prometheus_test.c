/* A service's /metrics, as read by Prometheus and its linter. */
#include "chain.h"

#include <weir/weir.h>

/* A relay that has had three calls, and has a stream open. */
static const char *start_relay(chain_stage **stage)
{
    process *source, *relay;
    const char *before = start_stage("source", "", &source);
    const char *url = start_stage(
        "relay", text("--listen http://127.0.0.1:0 --config before=%s", before), &relay);
    const char *address = await_line_after(relay, "listening on http://");

    for (int i = 0; i < 3; i++)
        run(0, "weir call %s Ask '{}'", url);
    *stage = chain_stage_connect(NULL, url);
    start_load(*stage, SLOW_READER);
    return text("%.*s", (int)strcspn(address, "/"), address);
}

static bool answers(int port, const char *query, const char *value)
{
    const char *answer =
        run(0, "promtool query instant http://127.0.0.1:%d '%s' || true", port, query);
    return strstr(answer, text("=> %s @", value));
}

TEST(promtool_finds_no_fault)
{
    chain_stage *stage;
    const char *address = start_relay(&stage);

    wait_until(strstr(run(0, "curl -sSf http://%s/metrics | tee metrics", address),
                      "weir_client_stream_credit{"));
    ck_assert_str_eq(run(0, "promtool check metrics <metrics"), "");
    stop_load();
    chain_stage_close(stage);
}

TEST(prometheus_scrapes_methods_and_edges)
{
    chain_stage *stage;
    int port = reserve_port();

    write_file(
        scratch("prometheus.yml"),
        text("scrape_configs:\n"
             "  - {job_name: relay, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}\n",
             start_relay(&stage)));
    start("prometheus --config.file=prometheus.yml --storage.tsdb.path=data "
          "--web.listen-address=127.0.0.1:%d --scrape.discovery-reload-interval=100ms",
          port);
    wait_until(
        answers(port, "weir_server_calls_total{method=\"chain.Stage.Ask\",code=\"ok\"}", "3"));
    wait_until(answers(port, "weir_client_streams_open{method=\"chain.Stage.Flow\"}", "1"));
    ck_assert(answers(
        port, "count(histogram_quantile(0.5, weir_server_call_duration_seconds_bucket) > 0)", "1"));
    stop_load();
    chain_stage_close(stage);
}
