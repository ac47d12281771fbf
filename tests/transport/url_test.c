#include "link/url.h"
#include "support/test.h"

#include <weir/memory.h>

static const char *const good[][2] = {
    {"ipc:///run/orders.sock"},
    {"ipc://relative?with=100%"},
    {"shm:///run/a b"},
    {"tcp://127.0.0.1:0"},
    {"TCP://localhost:7000/", "tcp://localhost:7000"},
    {"tcp://[::1]:65535"},
    {"tcp://0.0.0.0:7000?plaintext"},
    {"tcp://0.0.0.0:7000?plaintext=true", "tcp://0.0.0.0:7000?plaintext"},
    {"tcp://0.0.0.0:7000?plaintext=false", "tcp://0.0.0.0:7000"},
    {"tls://orders:443?cert=/a.pem&key=/b%26c%25.pem&ca=d.pem&name=e"},
    {"http://localhost", "http://localhost:80"},
    {"wss://example.test/a/b?origins=https://x.test",
     "wss://example.test:443/a/b?origins=https://x.test"},
};

TEST_EACH(a_url_is_written_back_as_it_was_meant, WEIR_COUNT(good))
{
    weir_url *url;

    assert_ok(weir_url_parse(good[round][0], &url));
    char *text = weir_url_format(url);
    ck_assert_str_eq(text, good[round][1] ? good[round][1] : good[round][0]);
    weir_free(text);
    weir_url_free(url);
}

TEST(its_parts_are_unescaped)
{
    weir_url *url;

    assert_ok(weir_url_parse("tls://[::1]:7000?ca=my%20ca.pem", &url));
    ck_assert_int_eq(url->scheme, WEIR_SCHEME_TLS);
    ck_assert_str_eq(url->host, "::1");
    ck_assert_int_eq(url->port, 7000);
    ck_assert_str_eq(url->authority, "my ca.pem");
    ck_assert(!url->path && !url->certificate && !url->plaintext);
    weir_url_free(url);
}

#define TEN "0123456789"

static const char *const bad[][2] = {
    {"", "must start with"},
    {"localhost:7000", "must start with"},
    {"udp://localhost:7000", "must start with"},
    {"ipc://", "names no socket"},
    {"ipc:///run/", "names no socket"},
    {"ipc:///" TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN "1234567", "at most 107 bytes"},
    {"tcp://localhost", "no port"},
    {"tcp://localhost:", "port must be"},
    {"tcp://localhost:65536", "port must be"},
    {"tcp://localhost:-1", "port must be"},
    {"tcp://localhost:70x", "port must be"},
    {"tcp://localhost:7000\r", "control character"},
    {"tcp://:7000", "no host"},
    {"tcp://*:7000", "no host"},
    {"tcp://::1:7000", "[::1]:7000"},
    {"tcp://[::1:7000", "[::1]:7000"},
    {"tcp://me@localhost:7000", "not a host"},
    {"tcp://localhost:7000/path", "takes no path"},
    {"tcp://localhost:7000?cert=a.pem", "no setting \"cert\""},
    {"tcp://localhost:7000?plaintext=0", "true or false"},
    {"tls://localhost:7000?plaintext", "no setting \"plaintext\""},
    {"tls://localhost:7000?ca=", "needs a value"},
    {"tls://localhost:7000?ca=a&ca=b", "twice"},
    {"tls://localhost:7000?ca=a%2", "escape"},
    {"tls://localhost:7000?name=a%00b", "escape"},
    {"tls://localhost:7000?key=a", "key needs cert"},
};

TEST_EACH(a_mistake_is_named, WEIR_COUNT(bad))
{
    weir_url *url;
    weir_error *error = weir_url_parse(bad[round][0], &url);

    ck_assert(error && !url);
    ck_assert_int_eq(error->code, WEIR_INVALID_ARGUMENT);
    assert_contains(error->message, bad[round][0]);
    assert_contains(error->message, bad[round][1]);
    weir_error_unref(error);
}
