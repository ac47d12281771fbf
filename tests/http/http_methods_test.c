/* A service's methods, probes and metrics over HTTP, with curl as the client. */
#include "http/fixture.h"
#include "transport/certificates.h"

#include <weir/weir.h>

#include <signal.h>
#include <unistd.h>

#define ANY_PORT "http://127.0.0.1:0"

static site server;

static char *call(const char *method, const char *body, const char *options)
{
    return curl("%s/site.Site/%s --data-binary '%s' %s", server.url, method, body, options);
}

/* Without the cost of starting curl. */
static char *post(const char *method, const char *headers, const char *body)
{
    return exchange(server.url, text("POST /site.Site/%s HTTP/1.1\r\n" HOST CLOSE
                                     "%sContent-Length: %zu\r\n\r\n%s",
                                     method, headers, strlen(body), body));
}

static void assert_answer(const char *response, int status, const char *part)
{
    assert_contains(response, text("HTTP/1.1 %d ", status));
    assert_contains(response, part);
}

TEST(a_unary_call_takes_and_gives_json)
{
    server = start_service("", ANY_PORT);
    ck_assert_str_eq(
        call("Echo", "{\"id\": 7, \"text\": \"é\"}", "-H 'Content-Type: application/json'"),
        "{\"id\":7,\"text\":\"é\"} 200");
    ck_assert_str_eq(call("Wait", "{\"id\": 5}", ""), "{\"id\":5} 200");
    assert_answer(post("Echo", "", ""), 200, "\r\n\r\n{}");
    assert_answer(post("Echo", "Content-Type: application/json; charset=utf-8\r\n", "{}"), 200,
                  "Content-Type: application/json\r\n");
    assert_answer(post("Echo", "Content-Type: application/proto\r\n", "\x08\x07"), 200,
                  "\r\n\r\n\x08\x07");
    assert_answer(post("Echo", "Content-Type: application/proto\r\n", ""), 200, "Length: 0\r\n");
    assert_answer(post("Note", "", "{\"id\":4}"), 200, "\r\n\r\n{}");
    ck_assert_int_eq(tally(server, "noted"), 4);
    stop_site(server);
}

TEST(errors_have_the_statuses_and_bodies_of_connect)
{
    static const int statuses[] = {0,   499, 500, 400, 504, 404, 409, 403, 429,
                                   400, 409, 400, 501, 500, 503, 500, 401};

    server = start_service("WEIR_CONFIG_BYTES=100", ANY_PORT);
    for (weir_code code = WEIR_CANCELLED; code <= WEIR_UNAUTHENTICATED; code++)
        assert_answer(post("Fail", "", text("{\"id\":%d,\"text\":\"\\\"\\n\"}", code)),
                      statuses[code],
                      text("{\"code\":\"%s\",\"message\":\"as asked ?\\\"\\n\"}",
                           code == WEIR_CANCELLED ? "canceled" : weir_code_name(code)));
    assert_answer(post("Nothing", "", "{}"), 404, "\"unimplemented\"");
    assert_answer(post("Chat", "", "{}"), 501, "ws://");
    assert_answer(post("Echo", "", "{\"id\":"), 400, "\"invalid_argument\"");
    assert_answer(post("Note", "", "{\"id\":"), 400, "\"invalid_argument\"");
    assert_answer(post("Echo", "Content-Type: text/xml\r\n", "<a/>"), 415, "application/json");
    assert_answer(post("Echo", "Content-Encoding: gzip\r\n", "{}"), 501, "identity");
    assert_answer(post("Echo", "", text("%101s", "{}")), 413, "\"resource_exhausted\"");
    assert_answer(post("Upload", "", text("{}\n%101s\n", "{}")), 429, "\"resource_exhausted\"");
    assert_answer(curl("-i %s/site.Site/Echo", server.url), 405, "Allow: POST\r\n");
    stop_site(server);
}

TEST(a_streamed_reply_is_lines_or_events_and_shows_a_late_error)
{
    const char *events = "-H 'Accept: text/event-stream'";
    const char *error = "{\"code\":\"data_loss\",\"message\":\"item 2\\nis \\\"lost\\\"\"}";

    server = start_service("", ANY_PORT);
    ck_assert_str_eq(call("Download", "{\"n\":2}", ""), "{\"id\":1}\n{\"id\":2}\n 200");
    ck_assert_str_eq(call("Download", "{\"n\":2}", events),
                     "data: {\"id\":1}\n\ndata: {\"id\":2}\n\n 200");
    ck_assert_str_eq(call("Download", "{\"failAt\":2}", ""),
                     text("{\"id\":1}\n{\"error\":%s}\n 200", error));
    ck_assert_str_eq(call("Download", "{\"failAt\":2}", events),
                     text("data: {\"id\":1}\n\nevent: error\ndata: %s\n\n 200", error));
    assert_answer(post("Download", "", "{\"failAt\":2}"), 200, "0\r\nWeir-Error: data_loss\r\n");
    assert_answer(post("Download", "", "{\"failAt\":1}"), 500, "application/json");
    ck_assert_str_eq(
        curl("-G %s/site.Site/Download --data-urlencode 'message={\"n\":1}'", server.url),
        "{\"id\":1}\n 200");
    ck_assert_str_eq(call("Download", "{\"n\":30000}", "| awk -F '[:}]' '$2 != NR' "), " 200\n");
    stop_site(server);
}

TEST(a_stream_of_requests_is_lines_however_they_were_saved)
{
    server = start_service("", ANY_PORT);
    assert_answer(post("Upload", "", "\xef\xbb\xbf{}\r\n\r\n{\"id\":1}\n  \n{}"), 200, "{\"n\":3}");
    assert_answer(post("Upload", "", ""), 200, "\r\n\r\n{}");
    run(0, "yes '{\"id\":1}' | head -n 30000 > lines");
    ck_assert_str_eq(curl("-X POST -T - %s/site.Site/Upload < lines", server.url),
                     "{\"n\":30000} 200");

    const char *unfinished = "POST /site.Site/Upload HTTP/1.1\r\n" HOST
                             "Transfer-Encoding: chunked\r\n\r\n8\r\n{}\nnope\n\r\n";
    assert_answer(exchange(server.url, unfinished), 400, "\"invalid_argument\"");
    stop_site(server);
}

TEST(a_call_has_its_token_metadata_trace_deadline_and_interceptors)
{
    server = start_service("", ANY_PORT);
    assert_answer(post("Describe",
                       "authorization: bearer s3cret\r\nX-Tenant: acme \r\nCookie: private\r\n"
                       "traceparent: 00-abcd651916cd43dd8448eb211c80319c-b7ad6b7169203331-01\r\n",
                       ""),
                  200, "token s3cret, tenant acme, cookie none, identity none, trace abcd");
    assert_answer(post("Echo", "Authorization: Bearer stale\r\n", ""), 401, "the token is stale");
    assert_answer(post("Download", "Authorization: Bearer stale\r\n", ""), 401, "WWW-Authenticate");
    assert_answer(post("Wait", "Connect-Timeout-Ms: 20\r\n", "{\"id\":600000}"), 504, "20 ms");
    assert_answer(post("Wait", "Connect-Timeout-Ms: soon\r\n", "{}"), 400, "Connect-Timeout-Ms");
    stop_site(server);
}

static int begin_waiting(int milliseconds)
{
    const char *body = text("{\"id\":%d}", milliseconds);
    int socket = dial(server.url);

    put(socket, text("POST /site.Site/Wait HTTP/1.1\r\n" HOST "Content-Length: %zu\r\n\r\n%s",
                     strlen(body), body));
    return socket;
}

TEST(a_caller_that_leaves_cancels_its_call)
{
    server = start_service("", ANY_PORT);
    int socket = begin_waiting(600000);

    wait_until(tally(server, "open") == 1);
    close(socket);
    wait_until(tally(server, "open") == 0);
    stop_site(server);
}

TEST(a_drain_finishes_calls_closes_idle_connections_and_fails_what_outlasts_the_grace)
{
    server = start_service("WEIR_GRACE_MS=1500", ANY_PORT);
    int idle = dial(server.url), endless = begin_waiting(600000), brief = begin_waiting(1000);
    int events = dial(server.url);

    put(events, "GET /event HTTP/1.1\r\n" HOST "\r\n");
    wait_until(tally(server, "open") == 2);
    kill(server.process->pid, SIGTERM);
    ck_assert_str_eq(read_to_end(idle), "");
    assert_answer(read_to_end(brief), 200, "{\"id\":1000}");
    assert_answer(read_to_end(endless), 503, "\"unavailable\"");
    assert_contains(read_to_end(events), "event: error\ndata: {\"code\":\"unavailable\"");
    ck_assert_int_eq(await_exit(server.process), 0);
}

TEST(every_listener_has_probes_and_metrics_and_an_admin_one_nothing_else)
{
    server = start_service("WEIR_INSTANCES=2", ANY_PORT " --listen 'http://localhost:0?admin'");
    const char *admin = url_of(server, "http://localhost");

    assert_answer(post("Echo", "", ""), 200, "{}");
    ck_assert_str_eq(curl("%s/livez %s/readyz", server.url, server.url), "ok\n 200ok\n 200");
    assert_contains(curl("%s/metrics", server.url), "site.Site.Echo");
    assert_contains(curl("-i -H 'Host: 10.1.2.3:9090' %s/metrics", admin), "version=0.0.4");
    assert_contains(curl("%s/site.Site/Echo -d ''", admin), "} 404");
    assert_contains(curl("%s/greet/a", admin), "} 404");
    stop_site(server);
}

static weir_mono *never_start(void *state, weir_scope *scope)
{
    return weir_mono_never();
}

TEST(a_service_that_is_starting_is_alive_but_not_ready)
{
    const char *url;

    use_real_clock();
    weir_host *host =
        weir_host_start(loop, &(weir_service){.start = never_start}, (weir_host_events){0});
    assert_ok(weir_host_listen(host, ANY_PORT, &url));
    ck_assert_str_eq(curl("%s/livez", url), "ok\n 200");
    assert_contains(curl("%s/readyz", url), "starting\"} 503");
    assert_contains(curl("%s/greet/a", url), "starting\"} 503");
}

TEST(https_streams_both_ways_and_knows_a_client_by_its_certificate)
{
    const char *tls = "--cacert server.pem --cert client.pem --key client.key";

    ck_assert_int_eq(chdir(scratch(".")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    make_certificate((struct certificate){.file = "client", .names = "DNS:billing"});
    server = start_service("WEIR_INSTANCES=2",
                           "'https://127.0.0.1:0?cert=server.pem&key=server.key&ca=client.pem'");
    assert_contains(call("Describe", "", tls), "identity billing");
    run(0, "head -c 5000000 /dev/urandom > sent");
    ck_assert_str_eq(curl("%s -T sent -o received %s/stream && cmp sent received", tls, server.url),
                     " 200");
    run(0, "! curl -qs --noproxy '*' --cacert server.pem %s/livez", server.url);
    stop_site(server);
}
