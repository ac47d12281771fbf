#include "http/fixture.h"

#include <weir/http.h>
#include <weir/mono.h>

#include <sys/socket.h>

#define ANY_PORT "http://127.0.0.1:0"

static char *get(site server, const char *target)
{
    return exchange(server.url, text("GET %s HTTP/1.1\r\n" HOST CLOSE "\r\n", target));
}

static const char *body_of(const char *response)
{
    assert_contains(response, "\r\n\r\n");
    return strstr(response, "\r\n\r\n") + 4;
}

TEST_EACH(routes_take_decoded_path_and_query_parameters, 2)
{
    site server = (round ? start_service : start_plain)("", ANY_PORT);

    ck_assert_str_eq(curl("%s/greet/ada", server.url), "hello, ada 200");
    ck_assert_str_eq(body_of(get(server, "/greet/a%2Fb+c?x&with=hi+%C3%A9%26&with=2")),
                     "hi é&, a/b+c");
    ck_assert_str_eq(body_of(get(server, "/gr%65et/%2541?with=100%")), "100%, %41");
    ck_assert_str_eq(body_of(get(server, "http://localhost/greet/proxy")), "hello, proxy");
    ck_assert_str_eq(body_of(get(server, "/files/a/b.txt")), "a/b.txt");
    ck_assert_str_eq(body_of(get(server, "/files/")), "");
    assert_contains(get(server, "/greet/a/b"), " 404 ");
    assert_contains(get(server, "/greet%2Fa"), " 404 ");
    assert_contains(get(server, "/greet/"), "{\"code\":\"not_found\"");
    assert_contains(get(server, "/whole"), " 405 ");
    assert_contains(get(server, "/whole"), "Allow: POST\r\n");
    stop_site(server);
}

TEST(head_gives_the_length_and_no_body_even_of_an_endless_stream)
{
    site server = start_plain("", ANY_PORT);
    const char *response = exchange(server.url, "HEAD /greet/a HTTP/1.1\r\n" HOST CLOSE "\r\n");

    assert_contains(response, "Content-Length: 8\r\n");
    ck_assert_str_eq(body_of(response), "");
    response = exchange(server.url, "HEAD /texts?bytes=9 HTTP/1.1\r\n" HOST CLOSE "\r\n");
    ck_assert_str_eq(body_of(response), "");
    ck_assert_int_eq(tally(server, "open"), 0);
    stop_site(server);
}

TEST(pipelined_requests_are_answered_in_order_and_an_unread_body_is_skipped)
{
    site server = start_plain("", ANY_PORT);
    const char *responses =
        exchange(server.url, "GET /wait?ms=20 HTTP/1.1\r\n" HOST "\r\n"
                             "POST /files/one HTTP/1.1\r\n" HOST "Content-Length: 4\r\n\r\nGET "
                             "POST /whole HTTP/1.1\r\n" HOST "Transfer-Encoding: chunked\r\n\r\n"
                             "1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n"
                             "GET /files/three HTTP/1.0\r\n\r\n");
    const char *parts[] = {" 204 ", "\r\n\r\none", "\r\n\r\ntwo", "\r\n\r\nthree"};

    for (size_t i = 0; i < WEIR_COUNT(parts); i++) {
        assert_contains(responses, parts[i]);
        responses = strstr(responses, parts[i]);
    }
    stop_site(server);
}

TEST(a_client_that_closes_its_direction_still_gets_a_ready_answer)
{
    site server = start_plain("", ANY_PORT);
    int socket = dial(server.url);

    put(socket, "GET /greet/a HTTP/1.1\r\n" HOST "\r\n");
    shutdown(socket, SHUT_WR);
    assert_contains(read_to_end(socket), "hello, a");
    stop_site(server);
}

TEST(text_cannot_split_a_header)
{
    site server = start_plain("", ANY_PORT);
    const char *attempts[] = {"name=X&value=a%0D%0ASet-Cookie:%20b", "name=X&value=a%0Ab",
                              "name=Set-Cookie:%20b%0D%0AX&value=a", "name=&value=a", "name=X"};

    assert_contains(get(server, "/header?name=X-Note&value=a%20b"), "\r\nX-Note: a b\r\n");
    assert_contains(get(server, "/header?name=X-Note&value=a"), " 201 ");
    for (size_t i = 0; i < WEIR_COUNT(attempts); i++) {
        const char *response = get(server, text("/header?%s", attempts[i]));
        assert_contains(response, " 500 ");
        assert_contains(body_of(response), "header");
        ck_assert_ptr_null(strstr(response, "Set-Cookie"));
    }
    assert_contains(get(server, text("/header?name=X&value=%09000d", 0)), "over the limit");
    stop_site(server);
}

TEST(text_cannot_split_an_event)
{
    site server = start_plain("", ANY_PORT);

    ck_assert_str_eq(body_of(get(server, "/event?name=n&id=7&data=a%0A%0Aevent:%20b%0Dc%0D%0Ad")),
                     "event: n\nid: 7\ndata: a\ndata: \ndata: event: b\ndata: c\ndata: d\n\n");
    assert_contains(get(server, "/event?data=a"), "Content-Type: text/event-stream\r\n");
    assert_contains(get(server, "/event?data=a&name=n%0Adata:%20b"), " 400 ");
    assert_contains(get(server, "/event?data=a&id=1%0D"), "holds a line break");
    stop_site(server);
}

TEST(a_body_that_fails_late_or_misses_its_length_is_cut_short)
{
    site server = start_plain("", ANY_PORT);

    ck_assert_str_eq(curl("'%s/texts?bytes=2&n=3'", server.url), "xxxxxx 200");
    assert_contains(curl("'%s/texts?fail_at=1'", server.url), "\"data_loss\"");
    ck_assert_str_eq(run(18, "curl -qs --noproxy '*' '%s/texts?bytes=2&fail_at=3'", server.url),
                     "xxxx");
    assert_contains(get(server, "/zeros?mebibytes=1&length=1048576"),
                    "Content-Length: 1048576\r\n");
    run(18, "curl -qso body --noproxy '*' '%s/zeros?mebibytes=1&length=2000000'", server.url);
    run(18, "curl -qso body --noproxy '*' '%s/zeros?mebibytes=1&length=100000'", server.url);
    stop_site(server);
}

TEST(a_response_flows_while_its_request_is_still_coming)
{
    site server = start_plain("", ANY_PORT);
    int socket = dial(server.url);

    put(socket, "POST /stream HTTP/1.1\r\n" HOST "Transfer-Encoding: chunked\r\n"
                "Expect: 100-continue\r\n\r\n");
    read_until(socket, "100 Continue\r\n\r\n");
    put(socket, "4\r\nping\r\n");
    assert_contains(read_until(socket, "4\r\nping\r\n"), "HTTP/1.1 200 ");
    put(socket, "4\r\npong\r\n0\r\n\r\n");
    ck_assert_str_eq(read_to_end(socket), "4\r\npong\r\n0\r\n\r\n");
    stop_site(server);
}

static weir_mono *nothing(void *context, weir_http_exchange *exchange)
{
    return weir_mono_empty();
}

static const struct {
    const char *url, *pattern, *complaint;
} mistakes[] = {
    {ANY_PORT, "users", "write \"GET /path\""},
    {ANY_PORT, "get /users", "write \"GET /path\""},
    {ANY_PORT, "/users/{id", "whole segment"},
    {ANY_PORT, "/users/id-{id}", "whole segment"},
    {ANY_PORT, "/{rest...}/more", "last segment"},
    {ANY_PORT, "/users?id", "query"},
    {"http://0.0.0.0:0", "/", "plaintext"},
    {"https://127.0.0.1:0", "/", "needs a certificate"},
    {"tcp://127.0.0.1:0", "/", "http://"},
    {ANY_PORT "/api", "/", "no path"},
    {ANY_PORT "?admin", "/", "for services"},
    {ANY_PORT "?origins=example.test", "/", "is not an origin"},
};

TEST(a_mistake_in_a_server_is_named)
{
    for (size_t i = 0; i < WEIR_COUNT(mistakes); i++) {
        weir_http_server server = {mistakes[i].url, {{mistakes[i].pattern, nothing}}};
        weir_error *error = weir_http_serve(weir_loop_scope(loop), &server, NULL);

        ck_assert_ptr_nonnull(error);
        assert_contains(error->message, mistakes[i].complaint);
        weir_error_unref(error);
    }
}

static weir_mono *end_server(void *scope, weir_http_exchange *exchange)
{
    weir_scope_end(scope);
    return weir_mono_empty();
}

TEST(a_handler_may_end_its_own_server_which_frees_the_port)
{
    const char *bound;

    use_real_clock();
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    assert_ok(
        weir_http_serve(scope, &(weir_http_server){ANY_PORT, {{"/", end_server}}, scope}, &bound));
    weir_http_server next = {text("%s", bound)};
    weir_error *taken = weir_http_serve(weir_loop_scope(loop), &next, NULL);
    ck_assert_int_eq(taken->code, WEIR_ALREADY_EXISTS);
    weir_error_unref(taken);

    run(52, "curl -qs --noproxy '*' %s", next.url);
    assert_ok(weir_http_serve(weir_loop_scope(loop), &next, NULL));
}
