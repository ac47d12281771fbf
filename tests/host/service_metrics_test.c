/* What is counted, and that it is enough to find a bottleneck. */
#include "support.h"

#include "metrics/registry.h"
#include "weir/metrics.weir.h"

static const Weir__MetricsReport *report_of(const char *target)
{
    weir_metrics *client = weir_metrics_connect(weir_loop_scope(loop), target);
    weir_value report =
        reply_to(weir_mono_as_flux(weir_metrics_get(client, &WEIR_METRICS_QUERY())));

    weir_metrics_close(client);
    return weir_as_metrics_report(report);
}

static const Weir__MetricsReport *own_report(void)
{
    weir_value report = weir_metrics_report();
    weir_value held = weir_scope_keep(weir_loop_scope(loop), report);

    weir_drop(report);
    return weir_as_metrics_report(held);
}

static const Weir__MethodMetrics *find(Weir__MethodMetrics *const *list, size_t count,
                                       const char *name)
{
    size_t i = 0;

    while (i < count && strcmp(list[i]->method, name) != 0)
        i++;
    ck_assert_msg(i < count, "no metrics for %s", name);
    return list[i];
}

static const Weir__MethodMetrics *served(const Weir__MetricsReport *report, const char *name)
{
    return find(report->methods, report->n_methods, name);
}

static const Weir__MethodMetrics *called(const Weir__MetricsReport *report, const char *name)
{
    return find(report->edges, report->n_edges, name);
}

static char *prometheus(void)
{
    weir_buffer out = {0};

    weir_metrics_write_prometheus(&out);
    char *page = text("%s", weir_buffer_text(&out));
    weir_buffer_free(&out);
    return page;
}

/* ---- On the virtual clock ---- */

TEST(calls_are_counted_by_outcome_and_latency)
{
    weir_test_serve(loop, "lab", &lab_service);
    lab_lab *client = connect_to("lab");

    watch(lab_do(client, "sleep", 3), 1);
    watch(lab_do(client, "sleep", 999), 1);
    watch(lab_do(client, "fail", WEIR_NOT_FOUND), 1);
    weir_probe_cancel(watch(lab_do(client, "sleep", 999), 1));
    weir_clock_advance(loop, WEIR_MS(10));

    const Weir__MethodMetrics *method = served(report_of("lab"), "lab.Lab.Do");
    ck_assert(method->calls == 3 && method->errors == 1 && method->in_progress == 1);
    ck_assert_double_eq_tol(method->seconds, 0.003, 1e-9);
    ck_assert(method->n_latencies == 13 && method->latencies[0] == 2 && method->latencies[12] == 1);

    const char *page = prometheus();
    assert_contains(page, "weir_server_calls_total{method=\"lab.Lab.Do\",code=\"not_found\"} 1\n");
    assert_contains(page, "weir_server_calls_total{method=\"lab.Lab.Do\",code=\"cancelled\"} 1\n");
    assert_contains(page, "_bucket{method=\"lab.Lab.Do\",le=\"0.002048\"} 2\n");
    assert_contains(page, "_bucket{method=\"lab.Lab.Do\",le=\"0.004096\"} 3\n");
    assert_contains(page, "_seconds_sum{method=\"lab.Lab.Do\"} 0.003000\n");
}

TEST(in_a_rush_counts_stay_exact_and_durations_are_sampled_fairly)
{
    weir_meter *meter = weir_meter_find(loop, NULL, "a.B.C");

    for (int i = 0; i < 10000; i++) {
        weir_meter_begin(meter);
        weir_clock_advance(loop, WEIR_US(1));
        weir_meter_end(meter, WEIR_OK, weir_now(loop) - WEIR_US(i % 2 ? 100 : 300));
    }
    const Weir__MethodMetrics *method = served(own_report(), "a.B.C");
    ck_assert(method->calls == 10000 && method->in_progress == 0);
    ck_assert_double_eq_tol(method->seconds, 2, 0.01);
    ck_assert_double_eq_tol((double)method->latencies[7], 5000, 26);
    ck_assert_double_eq_tol((double)method->latencies[9], 5000, 26);
}

TEST(a_streams_time_is_split_between_its_producer_and_its_consumer)
{
    configure("wait_us", "1000000");
    weir_test_serve(loop, "lab", &lab_service);
    weir_probe *probe = watch(lab_lab_count(connect_to("lab"), &LAB_NOTE(.number = 99)), 3);

    weir_clock_advance(loop, WEIR_SECONDS(1));
    ck_assert_uint_eq(served(own_report(), "lab.Lab.Count")->replies->credit, 2);
    weir_clock_advance(loop, WEIR_SECONDS(9));
    const Weir__FlowMetrics *flow = served(own_report(), "lab.Lab.Count")->replies;
    ck_assert(flow->items == 3 && flow->open == 1 && flow->credit == 0);
    ck_assert_double_eq_tol(flow->waiting_for_producer_seconds, 3, 1e-9);
    ck_assert_double_eq_tol(flow->waiting_for_credit_seconds, 7, 1e-9);

    weir_probe_request(probe, 50);
    weir_probe_cancel(probe);
    weir_clock_advance(loop, WEIR_SECONDS(5));
    flow = served(own_report(), "lab.Lab.Count")->replies;
    ck_assert(flow->open == 0 && flow->credit == 0);
    ck_assert_double_eq_tol(flow->waiting_for_credit_seconds, 7, 1e-9);
}

TEST(a_stream_of_requests_is_counted_too)
{
    weir_test_serve(loop, "lab", &lab_service);
    watch(lab_lab_chat(connect_to("lab"), notes(9)), 4);
    weir_clock_advance(loop, WEIR_SECONDS(2));

    const Weir__FlowMetrics *flow = served(own_report(), "lab.Lab.Chat")->requests;
    ck_assert(flow->items == 4 && flow->open == 1);
    ck_assert_double_eq_tol(flow->waiting_for_credit_seconds, 2, 1e-9);
}

TEST(a_peer_cannot_create_a_label)
{
    weir_test_serve(loop, "lab", &lab_service);
    weir_client *client = lab_lab_client(connect_to("lab"));
    size_t before = own_report()->n_methods;

    for (int i = 0; i < 20; i++) {
        weir_method invented = lab_lab_interface.methods[0];
        invented.name = text("made.Up.Method%d", i);
        expect_failure(watch(weir_client_call(client, &invented, weir_message(&LAB_NOTE())), 1),
                       WEIR_UNIMPLEMENTED, "has no method made.Up");
    }
    ck_assert_uint_eq(own_report()->n_methods, before);
    ck_assert_uint_eq(served(own_report(), "unknown")->errors, 20);
}

TEST(edges_are_bounded_and_counts_outlive_their_loop)
{
    for (int i = 0; i < WEIR_EDGES_MAX + 10; i++)
        weir_meter_begin(weir_meter_find(loop, text("target %d", i), "a.B.C"));
    use_real_clock();
    weir_meter_begin(weir_meter_find(loop, "yet another", "a.B.C"));

    ck_assert_uint_eq(own_report()->n_edges, WEIR_EDGES_MAX + 1);
    ck_assert_uint_eq(called(own_report(), "other")->in_progress, 11);
}

/* ---- Over real links ---- */

TEST(an_edge_has_its_calls_and_its_credit)
{
    use_real_clock();
    start_lab("lab", "", "--instances 2");
    lab_lab *client = connect_to(lab_url("lab"));

    note_from(lab_do(client, "add", 1));
    note_from(lab_do(connect_to(lab_url("lab")), "add", 1));
    expect_failure(watch(lab_do(client, "fail", WEIR_ABORTED), 1), WEIR_ABORTED, "");
    watch(lab_lab_count(client, &LAB_NOTE(.number = -1)), 5);

    const Weir__MethodMetrics *edge = called(own_report(), "lab.Lab.Do");
    ck_assert_str_eq(edge->target, lab_url("lab"));
    ck_assert(edge->calls == 3 && edge->errors == 1 && edge->in_progress == 0 && edge->seconds > 0);
    ck_assert_uint_eq(called(own_report(), "lab.Lab.Count")->replies->credit, 5);

    wait_until(served(report_of(lab_url("lab")), "lab.Lab.Count")->replies->credit == 5);
    const Weir__MetricsReport *report = report_of(lab_url("lab"));
    ck_assert_uint_eq(served(report, "lab.Lab.Do")->calls, 3);
    ck_assert(report->instances == 2 && report->connections >= 3 && report->resident_bytes > 0);
    ck_assert_str_eq(report->service, "lab");
}

TEST(a_label_holds_no_settings_and_stays_text)
{
    use_real_clock();
    lab_lab *client = connect_to(text("tls://a\"b\\c:1?key=secret,%s", "x\xff://y"));

    watch(lab_do(client, "add", 1), 1);
    assert_contains(prometheus(), "target=\"tls://a\\\"b\\\\c:1,x_://y\"");
}

TEST(the_page_has_both_sides)
{
    use_real_clock();
    start_lab("lab", "", "");
    weir_test_serve(loop, "here", &lab_service);
    reply_to(lab_lab_chat(connect_to("here"), notes(1)));
    reply_to(lab_lab_chat(connect_to(lab_url("lab")), notes(1)));

    assert_contains(prometheus(), "weir_client_stream_items_total{method=\"lab.Lab.Chat\",target=");
}

/* The share of the time between two reports for which Count waited for credit. */
static double share_held_back(const Weir__MetricsReport *before, const Weir__MetricsReport *after)
{
    return (served(after, "lab.Lab.Count")->replies->waiting_for_credit_seconds -
            served(before, "lab.Lab.Count")->replies->waiting_for_credit_seconds) /
           (after->uptime_seconds - before->uptime_seconds);
}

enum {
    CHAIN = 3
};

/* The first service that is not held back, or CHAIN for the consumer; -1 if they disagree. */
static int find_bottleneck(void)
{
    const Weir__MetricsReport *before[CHAIN];
    int held_back = 0;

    for (int i = 0; i < CHAIN; i++)
        before[i] = report_of(lab_url(text("%d", i)));
    weir_time until = weir_now(loop) + WEIR_MS(60);
    wait_until(weir_now(loop) > until);
    for (int i = 0; i < CHAIN; i++) {
        if (share_held_back(before[i], report_of(lab_url(text("%d", i)))) > 0.5 && held_back++ != i)
            return -1;
    }
    return held_back;
}

static const struct {
    int slow;
    const char *how;
} bottlenecks[] = {
    {0, "spin_us=500"},
    {1, "spin_us=500"},
    {2, "spin_us=500"},
    {0, "wait_us=2000"},
    {1, "wait_us=2000"},
    {2, "wait_us=2000"},
    {CHAIN},
};

TEST_EACH(the_waits_name_the_bottleneck_of_a_chain, WEIR_COUNT(bottlenecks))
{
    int slow = bottlenecks[round].slow;

    use_real_clock();
    for (int i = 0; i < CHAIN; i++) {
        start_lab(text("%d", i), "",
                  text("%s %s", i == slow ? text("--config %s", bottlenecks[round].how) : "",
                       i ? text("--config next=%s", lab_url(text("%d", i - 1))) : ""));
    }
    weir_flux *stream =
        lab_lab_count(connect_to(lab_url(text("%d", CHAIN - 1))), &LAB_NOTE(.number = INT64_MAX));
    stream = slow == CHAIN ? weir_flux_delay_elements(stream, WEIR_MS(2))
                           : weir_flux_with_window(stream, 64);
    ck_assert(weir_probe_await(watch(stream, WEIR_UNBOUNDED), 20));

    int in_a_row =
        0; /* on a busy machine, whoever is starved of CPU is the bottleneck for a while */
    for (int look = 0; look < 30 && in_a_row < 3; look++)
        in_a_row = find_bottleneck() == slow ? in_a_row + 1 : 0;
    ck_assert_int_eq(in_a_row, 3);
}

/* The consumer has a loop of its own, which is no longer run once it has granted credit. */
TEST(a_consumer_that_has_credit_but_does_not_read_holds_its_producer_back)
{
    static uint8_t payload[1 << 20];
    use_real_clock();
    start_lab("lab", "", "");

    weir_loop *stalling = weir_loop_new();
    weir_scope *scope = weir_loop_scope(stalling);
    lab_lab *client = lab_lab_connect(scope, lab_url("lab"));
    weir_probe *probe = weir_probe_subscribe_in(
        scope,
        lab_lab_count(client, &LAB_NOTE(.number = 999, .payload = {sizeof payload, payload})),
        WEIR_UNBOUNDED);
    ck_assert(weir_probe_await(probe, 1));

    const Weir__MetricsReport *before;
    wait_until((before = report_of(lab_url("lab")),
                share_held_back(before, report_of(lab_url("lab"))) > 0.9));
    const Weir__MethodMetrics *method = served(before, "lab.Lab.Count");
    ck_assert_uint_gt(method->replies->credit, 0);
    ck_assert_uint_gt(method->buffered_bytes, sizeof payload);
    weir_probe_free(probe);
    weir_loop_free(stalling);
}

static weir_error *refuse_all(void *state, weir_call *call)
{
    return weir_error_new(WEIR_UNAUTHENTICATED, "nobody may");
}

TEST(interceptors_guard_the_metrics_from_all_but_the_owner)
{
    const weir_service service = {.interceptors = {{refuse_all}}};
    const char *url;

    use_real_clock();
    weir_host *host = weir_host_start(loop, &service, (weir_host_events){0});
    assert_ok(weir_host_listen(host, lab_url("lab"), NULL));
    assert_ok(weir_host_listen(host, "tcp://127.0.0.1:0", &url));

    ck_assert_uint_eq(report_of(lab_url("lab"))->instances, 1);
    weir_mono *get =
        weir_metrics_get(weir_metrics_connect(weir_loop_scope(loop), url), &WEIR_METRICS_QUERY());
    expect_failure(watch(weir_mono_as_flux(get), 1), WEIR_UNAUTHENTICATED, "nobody may");
}
