/* The HTTP client, against Python's server. */
#include "support/process.h"
#include "transport/certificates.h"

#include <weir/http_client.h>
#include <weir/weir.h>

#include <stdlib.h>
#include <unistd.h>

static process *origin;
static char *base;
static weir_http_client *client;

static void start_origin(const char *certificate)
{
    setenv("no_proxy", "*", 1);
    use_real_clock();
    origin = start("python3 " SOURCE_DIR "/tests/fetch/origin.py %s", certificate);
    await_output(origin, "is the port");
    base = text("http%s://127.0.0.1:%ld", *certificate ? "s" : "",
                strtol(output_of(origin), NULL, 10));
    client = weir_http_client_new(weir_loop_scope(loop), NULL);
}

static char *url(const char *path)
{
    return text("%s%s", base, path);
}

/* The whole body, and then any error as "code: message". */
static char *outcome_of(weir_flux *body)
{
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), body, WEIR_UNBOUNDED);
    char *outcome = "";
    ck_assert(weir_probe_await(probe, SIZE_MAX));

    for (size_t i = 0; i < weir_probe_items(probe).count; i++) {
        weir_bytes piece = weir_as_bytes(weir_probe_items(probe).items[i]);
        outcome = text("%s%.*s", outcome, (int)piece.size, piece.data);
    }
    const weir_error *error = weir_probe_error(probe);
    if (error)
        outcome = text("%s%s: %s", outcome, weir_code_name(error->code), error->message);
    weir_probe_free(probe);
    return outcome;
}

#define FETCH(...) outcome_of(weir_http_fetch(client, &(weir_fetch){__VA_ARGS__}))

TEST(a_request_carries_its_method_headers_and_content)
{
    start_origin("");
    const char *seen = FETCH(url("/echo"), "PUT", WEIR_FETCH_HEADERS("X-One", "1", "X-None", ""),
                             .content = {(const uint8_t *)"abc", 3});
    assert_contains(seen, "\"line\": \"PUT /echo\", \"size\": 3, \"crc\": 891568578");
    assert_contains(seen, "\"X-One\": \"1\", \"X-None\": \"\"");
    ck_assert_ptr_null(strstr(seen, "Content-Type"));

    assert_contains(FETCH(url("/echo"), "DELETE"), "DELETE /echo");
    seen = FETCH(url("/echo"),
                 .stream = weir_flux_of(weir_string("a"), weir_string(""), WEIR_BYTES("bc", 2)));
    assert_contains(seen, "\"line\": \"POST /echo\", \"size\": 3, \"crc\": 891568578");

    weir_trace trace = {.id = {0xab}, .parent = {1}};
    assert_contains(outcome_of(weir_flux_with_trace(weir_http_get(client, url("/")), &trace)),
                    "\"traceparent\": \"00-ab00");
}

TEST(users_text_cannot_split_a_request_or_leave_its_segment)
{
    start_origin("");
    weir_scope *scope = weir_loop_scope(loop);
    assert_contains(FETCH(url("/"), .headers = WEIR_FETCH_HEADERS("X", "1\r\nY: 2")), "line break");
    assert_contains(FETCH(url("/"), .headers = WEIR_FETCH_HEADERS("X: 1", "2")),
                    "no header's name");
    assert_contains(FETCH(url("/"), "GET / HTTP/1.1"), "no HTTP method");
    assert_contains(FETCH(url("/a\r\nb")), "invalid_argument");
    assert_contains(FETCH(text("file://%s", origin->log)), "invalid_argument");
    assert_contains(FETCH(text("%s/a/%s/%s", base, weir_url_escape(scope, ".."),
                               weir_url_escape(scope, "b/c?d #"))),
                    "GET /a/%2E%2E/b%2Fc%3Fd%20%23");
}

static void note_response(void *notes, const weir_fetched *response)
{
    *(char **)notes = text("%d from port %s", weir_fetched_status(response),
                           weir_fetched_header(response, "x-peer"));
}

TEST(a_bad_status_is_an_error_unless_the_caller_looks_at_it)
{
    start_origin("");
    char *first, *second;
    const char *outcome = FETCH(text("http://me:secret@%s/status/404?key=secret", base + 7));
    ck_assert_str_eq(outcome,
                     text("not_found: GET %s/status/404: the server answered 404", base + 7));

    ck_assert_str_eq(FETCH(url("/status/418"), .on_response = note_response, .context = &first),
                     "as asked");
    assert_contains(first, "418 from port");
    FETCH(url("/status/418"), .on_response = note_response, .context = &second);
    ck_assert_str_eq(second, first); /* so the connection was reused */
}

TEST(redirects_are_followed_up_to_a_limit)
{
    start_origin("");
    ck_assert_str_eq(FETCH(url("/redirect/status/200")), "as asked");
    assert_contains(FETCH(url("/redirect")), "Maximum (10) redirects");
}

TEST(a_redirect_takes_no_secret_to_another_host)
{
    start_origin("");
    const char *const *key = WEIR_FETCH_HEADERS("X-Key", "secret");
    assert_contains(FETCH(url("/redirect/echo"), .headers = key), "secret");
    assert_contains(FETCH(url("/elsewhere"), .headers = key), "redirected to another host");

    const char *seen =
        FETCH(url("/elsewhere"),
              .headers = WEIR_FETCH_HEADERS("Accept", "a/b", "Authorization", "secret"));
    assert_contains(seen, "a/b");
    ck_assert_ptr_null(strstr(seen, "secret"));
}

TEST(a_body_that_is_cut_short_is_an_error)
{
    start_origin("");
    assert_contains(FETCH(url("/cut")), "halfunavailable");
}

TEST(a_post_that_may_have_run_is_not_sent_again)
{
    start_origin("");
    FETCH(url("/")); /* leaves a connection to reuse */
    const char *outcome = FETCH(url("/drop"), .content = {(const uint8_t *)"once", 4});

    const char *first = strstr(output_of(origin), "dropped POST once");
    ck_assert_ptr_nonnull(first);
    ck_assert_ptr_null(strstr(first + 1, "dropped"));
    assert_contains(outcome, "unavailable");
    assert_contains(outcome, "may have been processed");
}

TEST(a_silent_server_is_given_up)
{
    start_origin("");
    client = weir_http_client_new(weir_loop_scope(loop),
                                  &(weir_http_client_options){.idle_timeout = WEIR_MS(50)});
    assert_contains(FETCH(url("/silent")), "deadline_exceeded");
}

TEST(requests_are_limited_and_a_cancel_closes_the_connection)
{
    start_origin("");
    client = weir_http_client_new(weir_loop_scope(loop),
                                  &(weir_http_client_options){.most_requests = 1});
    weir_probe *probe = weir_probe_subscribe(loop, weir_http_get(client, url("/silent")));
    await_output(origin, "waiting");
    assert_contains(FETCH(url("/")), "resource_exhausted");

    weir_probe_free(probe);
    await_output(origin, "client left");
    assert_contains(FETCH(url("/")), "GET /");
}

TEST(hundreds_of_requests_run_at_once)
{
    start_origin("");
    weir_flux *requests[300];
    for (size_t i = 0; i < WEIR_COUNT(requests); i++)
        requests[i] = weir_http_get(client, url("/status/200"));
    const char *all = outcome_of(weir_flux_merge_all(requests, WEIR_COUNT(requests)));
    ck_assert_uint_eq(strlen(all), WEIR_COUNT(requests) * strlen("as asked"));
}

/* HTTP_MEGABYTES sets the size of the large bodies. */
static int64_t blocks(void)
{
    const char *megabytes = getenv("HTTP_MEGABYTES");
    return 16 * (megabytes ? strtol(megabytes, NULL, 10) : 64);
}

static void assert_small_growth(size_t before)
{
#ifndef WEIR_SANITIZED /* sanitizers keep freed memory */
    ck_assert_uint_lt(resident_bytes(getpid()), before + (4 << 20));
#endif
}

static void check_and_count(void *total, weir_value item, weir_sink *out)
{
    weir_bytes piece = weir_as_bytes(item);
    if (piece.data[0] != (uint8_t) * (size_t *)total)
        weir_fail(WEIR_DATA_LOSS, "a piece is out of place");
    *(size_t *)total += piece.size;
    weir_emit(out, weir_none());
}

TEST(a_body_downloads_only_as_fast_as_it_is_consumed)
{
    start_origin("");
    FETCH(url("/"));
    size_t before = resident_bytes(getpid()), total = 0;
    weir_flux *body = weir_http_get(client, text("%s/blocks/%ld", base, blocks()));
    weir_probe *probe = weir_probe_subscribe(loop, weir_flux_map(body, check_and_count, &total));

    weir_probe_request(probe, 1);
    ck_assert(weir_probe_await(probe, 1));
    for (int i = 0; i < 50; i++) /* while the client goes on working */
        FETCH(url("/"));
    ck_assert_ptr_null(strstr(output_of(origin), "all sent"));
    assert_small_growth(before);

    weir_probe_request(probe, WEIR_UNBOUNDED);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(probe));
    ck_assert_uint_eq(total, (size_t)blocks() << 16);
    assert_small_growth(before);
    weir_probe_free(probe);
}

TEST(a_body_uploads_only_as_fast_as_it_is_read)
{
    static const uint8_t block[1 << 16];
    start_origin("");
    FETCH(url("/"));
    size_t before = resident_bytes(getpid());
    weir_flux *body =
        weir_flux_repeat(weir_flux_just(WEIR_BYTES(block, sizeof block)), blocks() - 1);

    assert_contains(FETCH(url("/"), .stream = body), text("\"size\": %ld,", blocks() << 16));
    assert_small_growth(before);
}

TEST(a_failed_upload_is_never_sent_as_if_whole)
{
    start_origin("");
    weir_flux *body = weir_flux_concat(weir_flux_just(weir_string("a")),
                                       weir_flux_error(WEIR_ABORTED, "no more"));
    ck_assert_str_eq(FETCH(url("/"), .stream = body), "aborted: no more");
}

TEST(certificates_and_names_are_verified)
{
    ck_assert_int_eq(chdir(scratch("")), 0);
    make_certificate((struct certificate){"authority"});
    make_certificate((struct certificate){"origin", "authority", "IP:127.0.0.1"});
    start_origin("origin");
    assert_contains(FETCH(url("/")), "unauthenticated");

    client = weir_http_client_new(weir_loop_scope(loop),
                                  &(weir_http_client_options){.authority = "authority.pem"});
    assert_contains(FETCH(url("/")), "GET /");
    assert_contains(FETCH(text("https://localhost%s", strrchr(base, ':'))), "unauthenticated");
}

TEST(a_client_with_no_scope_serves_any_thread)
{
    start_origin("");
    client = weir_http_client_new(NULL, NULL);
    weir_flux *later = weir_http_get(client, url("/"));
    assert_contains(FETCH(url("/")), "GET /");

    weir_http_client_free(client);
    assert_contains(outcome_of(later), "the HTTP client is closed");
}
