/* WebSocket routes and ws:// listeners, frame by frame; and a Weir client of ws:// and wss://. */
#include "http/fixture.h"
#include "site.weir.h"
#include "transport/certificates.h"

#include <weir/weir.h>

#include <sys/socket.h>
#include <unistd.h>

enum {
    CONTINUATION = 0x00,
    TEXT = 0x01,
    BINARY = 0x02,
    GOODBYE = 0x08,
    PING = 0x09,
    PONG = 0x0a,
    LAST = 0x80,
};

static int open_socket(const char *url, const char *path)
{
    int socket = dial(url);

    put(socket, text("GET %s HTTP/1.1\r\n" HOST UPGRADE "\r\n", path));
    assert_contains(read_until(socket, "\r\n\r\n"), "Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n");
    return socket;
}

/* Of up to 125 bytes. */
static void put_frame(int socket, uint8_t kind, const char *payload)
{
    size_t size = strlen(payload);
    uint8_t frame[6 + 125] = {kind, (uint8_t)(0x80 | size), 1, 2, 3, 4};

    for (size_t i = 0; i < size; i++)
        frame[6 + i] = (uint8_t)payload[i] ^ frame[2 + i % 4];
    put_bytes(socket, frame, 6 + size);
}

static char *take_frame(int socket, uint8_t kind)
{
    uint8_t header[2];
    char payload[128] = "";

    read_exactly(socket, header, sizeof header);
    ck_assert_int_eq(header[0], LAST | kind);
    ck_assert_int_le(header[1], 125);
    read_exactly(socket, payload, header[1]);
    return text("%s", payload);
}

/* Gives the reason. */
static char *take_goodbye(int socket, int code)
{
    char *payload = take_frame(socket, GOODBYE);

    ck_assert_int_eq((uint8_t)payload[0] << 8 | (uint8_t)payload[1], code);
    ck_assert_str_eq(read_to_end(socket), "");
    return payload + 2;
}

TEST(a_route_gets_whole_messages_answers_pings_and_finishes_before_it_closes)
{
    site server = start_plain("", "http://127.0.0.1:0");
    int socket = open_socket(server.url, "/socket/echo");

    put_frame(socket, TEXT, "caf\xc3");
    put_frame(socket, LAST | PING, "there?");
    ck_assert_str_eq(take_frame(socket, PONG), "there?");
    put_frame(socket, CONTINUATION, "");
    put_frame(socket, LAST | CONTINUATION, "\xa9");
    put_frame(socket, LAST | BINARY, "\xff");
    put_frame(socket, LAST | TEXT, "");
    put_frame(socket, LAST | GOODBYE, "\x03\xe8");
    ck_assert_str_eq(take_frame(socket, TEXT), "café");
    ck_assert_str_eq(take_frame(socket, BINARY), "\xff");
    ck_assert_str_eq(take_frame(socket, TEXT), "");
    take_goodbye(socket, 1000);
    stop_site(server);
}

TEST(the_end_of_a_routes_output_closes_with_its_outcome)
{
    site server = start_service("", "http://127.0.0.1:0");
    int complete = open_socket(server.url, "/socket/items?n=1");
    int failed = open_socket(server.url, "/socket/items?fail_at=2");

    ck_assert_str_eq(take_frame(complete, TEXT), "{\"id\":1}");
    take_goodbye(complete, 1000);
    ck_assert_str_eq(take_frame(failed, TEXT), "{\"id\":1}");
    assert_contains(take_goodbye(failed, 1011), "lost");
    stop_site(server);
}

TEST_EACH(bad_frames_and_requests_are_refused_with_the_fitting_code, 2)
{
    site server =
        start_service("WEIR_CONFIG_BYTES=10", round ? "ws://127.0.0.1:0" : "http://127.0.0.1:0");
    const char *path = "/socket/echo";
    int socket;

    put(socket = open_socket(server.url, path), "\x82\x01x"); /* not masked */
    take_goodbye(socket, 1002);
    put_frame(socket = open_socket(server.url, path), LAST | TEXT, "\xff");
    take_goodbye(socket, 1007);
    put_bytes(socket = open_socket(server.url, path), "\x82\xff\0\0\0\0\x01\0\0\0maskx", 15);
    assert_contains(take_goodbye(socket, 1009), "over the limit");

    put_frame(socket = open_socket(server.url, path), round ? LAST | TEXT : BINARY, "123456");
    if (!round)
        put_frame(socket, LAST | CONTINUATION, "78901");
    take_goodbye(socket, round ? 1003 : 1009);
    assert_contains(exchange(server.url, "GET /socket/echo HTTP/1.1\r\n" HOST CLOSE "\r\n"),
                    " 426 ");
    stop_site(server);
}

static void to_item(void *text, weir_value id, weir_sink *out)
{
    weir_emit(out, weir_message(&SITE_ITEM(.id = (int32_t)weir_as_int(id), .text = text)));
}

static void check_chat(site_site *client, int64_t count, int size)
{
    char *words = text("%0*d", size, 0);
    weir_flux *items = weir_flux_map(weir_flux_range(0, count), to_item, words);
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop),
                                                site_site_chat(client, items), WEIR_UNBOUNDED);

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_msg(!weir_probe_error(probe), "%s", weir_probe_error(probe)->message);
    weir_list replies = weir_probe_items(probe);
    ck_assert_int_eq((int64_t)replies.count, count);
    ck_assert_int_eq(site_as_item(replies.items[count - 1])->id, count - 1);
    ck_assert(strcmp(site_as_item(replies.items[count - 1])->text, words) == 0);
    weir_probe_free(probe);
}

TEST_EACH(a_weir_client_streams_both_ways_over_ws_and_wss, 2)
{
    use_real_clock();
    ck_assert_int_eq(chdir(scratch(".")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    site server = start_service("WEIR_INSTANCES=2",
                                round ? "'wss://127.0.0.1:0/rsocket?cert=server.pem&key=server.key'"
                                      : "ws://localhost:0");
    site_site *client = site_site_connect(weir_loop_scope(loop),
                                          text("%s%s", server.url, round ? "?ca=server.pem" : ""));

    check_chat(client, 5000, 10);
    check_chat(client, 2, 3 << 20);
    site_site_close(client);
    stop_site(server);
}
