/* Ambiguous, foreign, large and slow requests. */
#include "http/fixture.h"

#include <sys/socket.h>
#include <unistd.h>

#define ANY_PORT "http://127.0.0.1:0"
#define POST "POST /whole HTTP/1.1\r\n"
#define SMUGGLED "0\r\n\r\nGET /greet/smuggled HTTP/1.1\r\n" HOST "\r\n"

static const char *const ambiguous[] = {
    POST HOST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n",
    POST HOST "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n",
    POST HOST "Content-Length: 5\r\nContent-Length: 50\r\n",
    POST HOST "Content-Length: 5\r\ncontent-length: 5\r\n",
    POST HOST "Content-Length : 5\r\n",
    POST HOST "Content-Length: +5\r\n",
    POST HOST "Content-Length: 5, 5\r\n",
    POST HOST "Transfer-Encoding: gzip\r\n",
    POST HOST "Transfer-Encoding: gzip, chunked\r\n",
    POST HOST "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n",
    POST HOST "Transfer-Encoding\t: chunked\r\n",
    POST HOST "Transfer-: chunked\r\n Encoding\r\n",
    POST HOST "X-Folded: one\r\n two\r\nContent-Length: 5\r\n",
    POST HOST "X-Folded: one\r\n\t\r\n",
    POST HOST "X-Bare: one\rContent-Length: 5\r\n",
    POST " Content-Length: 5\r\n" HOST,
    POST HOST HOST,
    POST,
    "POST /whole HTTP/1.0\r\nTransfer-Encoding: chunked\r\n",
    "GET /greet/a%00b HTTP/1.1\r\n" HOST,
    "GET /greet/a?with=%00 HTTP/1.1\r\n" HOST,
    "GET /greet/%zz HTTP/1.1\r\n" HOST,
    "GET /greet/a b HTTP/1.1\r\n" HOST,
    "GET /files/../secret HTTP/1.1\r\n" HOST,
    "GET /files/a%2F%2e%2E HTTP/1.1\r\n" HOST,
    "GET http://elsewhere.test/greet/a HTTP/1.1\r\n" HOST,
};

TEST(an_ambiguous_request_gets_400_and_nothing_after_it_is_served)
{
    site server = start_plain("", ANY_PORT);

    for (size_t i = 0; i < WEIR_COUNT(ambiguous); i++) {
        const char *response = exchange(server.url, text("%s\r\n" SMUGGLED, ambiguous[i]));
        bool is_refusal = strncmp(response, "HTTP/1.1 400 ", 13) == 0 ||
                          (strstr(ambiguous[i], "gzip") && /* libmicrohttpd 1.0 gets there first */
                           strncmp(response, "HTTP/1.1 501 ", 13) == 0);
        ck_assert_msg(is_refusal && !strstr(response, " 200 OK"), "%s\ngot %s", ambiguous[i],
                      response);
    }
    stop_site(server);
}

/* ---- Origins ---- */

static char *ask(const char *url, const char *headers)
{
    const char *upgrade = strncmp(url, "ws:", 3) == 0 ? UPGRADE : "";
    int socket = dial(url);

    put(socket, text("GET /livez HTTP/1.1\r\n%s%s\r\n", upgrade, headers));
    char *head = read_until(socket, "\r\n\r\n");
    close(socket);
    return head;
}

static const struct {
    const char *headers;
    bool allowed;
} visitors[] = {
    {"Host: 127.0.0.1:81\r\n", true},
    {"Host: LOCALHOST\r\n", true},
    {"Host: [::1]:81\r\n", true},
    {"Host: shop.test\r\n", true},
    {"Host: localhost:81\r\nOrigin: http://localhost:81\r\n", true},
    {HOST "Origin: https://app.test\r\n", true},
    {HOST "Origin: http://other.test:8080\r\n", true},
    {"Host: evil.test\r\n", false},
    {"Host: evil.test\r\nOrigin: http://evil.test\r\n", false},
    {"Host: 127.0.0.1.evil.test\r\n", false},
    {"Host: notlocalhost\r\n", false},
    {"Host: localhost:81\r\nOrigin: http://localhost:82\r\n", false},
    {HOST "Origin: http://app.test\r\n", false},
    {HOST "Origin: https://app.test.evil.test\r\n", false},
    {HOST "Origin: null\r\n", false},
};

TEST_EACH(a_foreign_origin_or_host_gets_403_on_http_and_websocket, 2)
{
    site server = start_service(
        "",
        text("'%s://127.0.0.1:0?name=shop.test&origins=https://app.test/,http://other.test:8080'",
             round ? "ws" : "http"));

    for (size_t i = 0; i < WEIR_COUNT(visitors); i++) {
        const char *status = !visitors[i].allowed ? " 403 " : round ? " 101 " : " 200 ";
        const char *head = ask(server.url, visitors[i].headers);
        ck_assert_msg(strstr(head, status), "%sgot %s", visitors[i].headers, head);
    }
    stop_site(server);
}

TEST(an_allowed_origin_passes_the_checks_of_a_browser)
{
    site server = start_service("", "'" ANY_PORT "?origins=https://app.test'");
    const char *preflight =
        "OPTIONS /site.Site/Echo HTTP/1.1\r\n" HOST CLOSE "Access-Control-Request-Method: POST\r\n"
        "Access-Control-Request-Headers: content-type\r\n";
    const char *response =
        exchange(server.url, text("%sOrigin: https://app.test\r\n\r\n", preflight));

    assert_contains(response, " 204 ");
    assert_contains(response, "Access-Control-Allow-Origin: https://app.test\r\n");
    assert_contains(response, "Access-Control-Allow-Headers: content-type\r\n");
    response = exchange(server.url, text("%sOrigin: https://evil.test\r\n\r\n", preflight));
    assert_contains(response, " 403 ");
    ck_assert_ptr_null(strstr(response, "Access-Control"));
    assert_contains(exchange(server.url, "GET /socket/echo HTTP/1.1\r\n" HOST UPGRADE CLOSE
                                         "Origin: https://evil.test\r\n\r\n"),
                    "?origins=");
    stop_site(server);
}

/* ---- Sizes ---- */

TEST(a_large_head_or_body_is_refused_without_waiting_for_its_end)
{
    site server = start_plain("WEIR_CONFIG_BYTES=100000", ANY_PORT);

    assert_contains(ask(server.url, text(HOST "Cookie: %015000d\r\n", 0)), " 404 ");
    assert_contains(ask(server.url, text(HOST "Cookie: %017000d\r\n", 0)), " 431 ");
    assert_contains(ask(server.url, text(HOST "Cookie: %040000d\r\n", 0)), " 431 ");
    assert_contains(exchange(server.url, text("GET /%017000d HTTP/1.1\r\n" HOST "\r\n", 0)),
                    " 414 ");

    const char *full = text(POST HOST CLOSE "Content-Length: 100000\r\n\r\n%0100000d", 0);
    assert_contains(exchange(server.url, full), " 200 ");
    const char *endings[] = {
        "Content-Length: 100001\r\n\r\n",
        "Content-Length: 9000000000\r\nExpect: 100-continue\r\n\r\n",
        text("Transfer-Encoding: chunked\r\n\r\nffffff\r\n%02000000d", 0),
    };
    for (size_t i = 0; i < WEIR_COUNT(endings); i++) {
        const char *response = exchange(server.url, text(POST HOST "%s", endings[i]));
        ck_assert_msg(strncmp(response, "HTTP/1.1 413 ", 13) == 0, "%s", response);
        assert_contains(response, "limit of 100000 bytes");
    }
    stop_site(server);
}

TEST_EACH(a_connection_over_the_limit_gets_503, 2)
{
    site server = (round ? start_service : start_plain)("WEIR_CONFIG_CONNECTIONS=1", ANY_PORT);
    int first = dial(server.url);

    put(first, "GET /greet/a HTTP/1.1\r\n" HOST "\r\n");
    read_until(first, "hello, a");
    assert_contains(exchange(server.url, "GET /greet/b HTTP/1.1\r\n" HOST "\r\n"),
                    "limit of 1 connections");
    put(first, "GET /greet/c HTTP/1.1\r\n" HOST CLOSE "\r\n");
    assert_contains(read_to_end(first), "hello, c");
    stop_site(server);
}

/* ---- Time ---- */

TEST(slow_clients_and_handlers_are_given_up)
{
    site server = start_plain("WEIR_CONFIG_PATIENCE=500", ANY_PORT);
    const struct {
        const char *request, *response;
    } waits[] = {
        {"", ""},
        {"GET /gre", ""},
        {"GET /greet/a HTTP/1.1\r\nHo", ""},
        {"GET /greet/idle HTTP/1.1\r\n" HOST "\r\n", "hello, idle"},
        {POST HOST "Content-Length: 10\r\n\r\nhalf", " 408 "},
        {"POST /measure HTTP/1.1\r\n" HOST "Transfer-Encoding: chunked\r\n\r\n", " 408 "},
        {"GET /wait?ms=600000 HTTP/1.1\r\n" HOST CLOSE "\r\n", " 504 "},
    };
    int sockets[WEIR_COUNT(waits)], stalled = dial(server.url);

    put(stalled, "GET /texts?bytes=1000 HTTP/1.1\r\n" HOST "\r\n");
    for (size_t i = 0; i < WEIR_COUNT(waits); i++)
        put(sockets[i] = dial(server.url), waits[i].request);
    for (size_t i = 0; i < WEIR_COUNT(waits); i++)
        assert_contains(read_to_end(sockets[i]), waits[i].response);
    wait_until(tally(server, "produced") > 0 && tally(server, "open") == 0);
    stop_site(server);
}

TEST_EACH(a_trickle_does_not_keep_a_request_alive, 2)
{
    site server = start_plain("WEIR_CONFIG_PATIENCE=300", ANY_PORT);
    int socket = dial(server.url);
    char byte;

    put(socket, round ? POST HOST "Content-Length: 60000\r\n\r\n" : POST "X-Slow: ");
    for (int sent = 0; recv(socket, &byte, 1, MSG_DONTWAIT) < 0; sent++) {
        ck_assert_int_lt(sent, 2000);
        send(socket, "x", 1, MSG_NOSIGNAL);
        usleep(20 * 1000);
    }
    stop_site(server);
}
