/* Whom a TLS link accepts, and what it says when it does not. */
#include "certificates.h"
#include "link_end.h"

#include <stdio.h>
#include <stdlib.h>

static struct end client, server;

static void make_authorities(void)
{
    enter_scratch();
    make_certificate((struct certificate){"ca"});
    make_certificate((struct certificate){"stranger"});
}

/* The listener's port on `host`, with `settings`. Valid until the next call. */
static const char *url_of(const char *host, const char *settings)
{
    static char url[256];

    snprintf(url, sizeof url, "tls://%s%s?%s", host, strrchr(weir_listener_url(listener), ':'),
             settings);
    return url;
}

static const struct {
    struct certificate shown;
    const char *host, *settings;
    const char *refusal; /* NULL if it is accepted */
} servers[] = {
    {{"s", "ca", "DNS:localhost"}, "localhost", "ca=ca.pem"},
    {{"s", "ca", "IP:127.0.0.1"}, "127.0.0.1", "ca=ca.pem"},
    {{"s", "ca", "DNS:*.shop.test"}, "127.0.0.1", "ca=ca.pem&name=orders.shop.test"},
    {{"s", NULL, "IP:127.0.0.1"}, "127.0.0.1", "ca=s.pem"},
    {{"s", "ca", "IP:127.0.0.1", -5}, "127.0.0.1", "ca=ca.pem", "certificate has expired"},
    {{"s", "ca", "IP:127.0.0.1", 5}, "127.0.0.1", "ca=ca.pem", "not yet valid"},
    {{"s", "stranger", "IP:127.0.0.1"}, "127.0.0.1", "ca=ca.pem", "unable to get local issuer"},
    {{"s", NULL, "IP:127.0.0.1"}, "127.0.0.1", "ca=ca.pem", "self-signed"},
    {{"s", "ca", "IP:127.0.0.1"}, "127.0.0.1", "", "unable to get local issuer"},
    {{"s", "ca", "DNS:other.test"}, "localhost", "ca=ca.pem", "hostname mismatch"},
    {{"s", "ca", "IP:127.0.0.1"}, "localhost", "ca=ca.pem", "hostname mismatch"},
    {{"s", "ca", "DNS:localhost"}, "127.0.0.1", "ca=ca.pem", "IP address mismatch"},
    {{"s", "ca", "IP:127.0.0.1"}, "127.0.0.1", "ca=ca.pem&name=orders", "hostname mismatch"},
};

TEST_EACH(a_client_checks_the_servers_certificate_and_says_why_it_refuses, WEIR_COUNT(servers))
{
    make_authorities();
    make_certificate(servers[round].shown);
    listen_on("tls://127.0.0.1:0?cert=s.pem&key=s.key");
    const char *url = url_of(servers[round].host, servers[round].settings);

    if (servers[round].refusal)
        assert_cannot_dial(url, WEIR_UNAUTHENTICATED, servers[round].refusal);
    else
        connect_to(url, &client, &server);
    ck_assert_uint_eq(accepted_count, 0);
    clean_up(&client, &server);
}

TEST(a_name_that_cannot_be_checked_is_refused)
{
    make_authorities();
    assert_cannot_dial("tls://127.0.0.1:1?ca=ca.pem&name=orders:7000", WEIR_INVALID_ARGUMENT,
                       "no certificate can bear the name \"orders:7000\"");
}

TEST(without_a_ca_the_systems_roots_are_trusted)
{
    enter_scratch();
    setenv("SSL_CERT_FILE", "ca.pem", 1);
    listen_as(TLS);
    connect_to(url_of("localhost", ""), &client, &server);
    ck_assert_str_eq(weir_link_get_peer(client.link)->identity, "localhost");
    clean_up(&client, &server);
}

static const struct {
    struct certificate shown;
    const char *identity;
    const char *refusal;
} clients[] = {
    {{"c", "ca", "URI:spiffe://shop/billing,DNS:billing"}, "spiffe://shop/billing"},
    {{"c", "ca", "IP:127.0.0.1,DNS:billing"}, "billing"},
    {{"c", "ca"}, "c"},
    {{"c", "ca", NULL, -5}, NULL, "certificate expired"},
    {{"c", "stranger"}, NULL, "unknown ca"},
    {{NULL}, NULL, "certificate required"},
};

TEST_EACH(a_server_with_a_ca_knows_its_client_or_tells_it_why_not, WEIR_COUNT(clients))
{
    make_authorities();
    make_certificate((struct certificate){"s", "ca", "IP:127.0.0.1"});
    if (clients[round].shown.file)
        make_certificate(clients[round].shown);
    listen_on("tls://127.0.0.1:0?cert=s.pem&key=s.key&ca=ca.pem");
    dial(&client, url_of("127.0.0.1", clients[round].shown.file ? "ca=ca.pem&cert=c.pem&key=c.key"
                                                                : "ca=ca.pem"));
    assert_ok(client.error); /* in TLS 1.3, a client finishes before the server has judged it */
    start_end(&client);
    send_pattern(&client, 0, 100000);

    if (clients[round].identity) {
        server.link = take_accepted();
        ck_assert_str_eq(weir_link_get_peer(server.link)->identity, clients[round].identity);
    } else {
        RUN_UNTIL(client.closed);
        assert_contains(client.error->message, clients[round].refusal);
        ck_assert_int_eq(client.error->code, WEIR_UNAUTHENTICATED);
        ck_assert_uint_eq(accepted_count, 0);
    }
    clean_up(&client, &server);
}

static const char *const unusable[][2] = {
    {"", "needs a certificate"},
    {"cert=absent.pem", "absent.pem as a certificate, in PEM: No such file"},
    {"cert=ca.key", "ca.key as a certificate"},
    {"cert=ca.pem", "ca.pem as the certificate's unencrypted key"},
    {"cert=ca.pem&key=stranger.key", "key values mismatch"},
    {"cert=ca.pem&key=ca.key&ca=absent.pem", "absent.pem as the certificates to trust"},
};

TEST_EACH(an_unusable_file_is_named_before_anything_listens, WEIR_COUNT(unusable))
{
    char url[128];

    make_authorities();
    snprintf(url, sizeof url, "tls://127.0.0.1:0?%s", unusable[round][0]);
    assert_cannot_listen(url, WEIR_INVALID_ARGUMENT, unusable[round][1]);
}

static void append_as_on_windows(FILE *to, const char *path)
{
    FILE *from = fopen(path, "r");

    ck_assert_ptr_nonnull(from);
    for (int byte; (byte = fgetc(from)) != EOF; fputc(byte, to)) {
        if (byte == '\n')
            fputc('\r', to);
    }
    fclose(from);
}

TEST(one_file_with_a_bom_and_crlf_can_hold_both_certificate_and_key)
{
    make_authorities();
    make_certificate((struct certificate){"s", "ca", "IP:127.0.0.1"});
    FILE *both = fopen("both.pem", "w");
    ck_assert(both && fputs("\xef\xbb\xbf", both) >= 0);
    append_as_on_windows(both, "s.pem");
    append_as_on_windows(both, "s.key");
    fclose(both);

    listen_on("tls://127.0.0.1:0?cert=both.pem");
    connect_to(url_of("127.0.0.1", "ca=ca.pem"), &client, &server);
    clean_up(&client, &server);
}

TEST(a_plain_client_of_a_tls_server_is_turned_away_at_once)
{
    char url[64];

    keeps_virtual_clock = true; /* so it is not the handshake's time limit that ends it */
    enter_scratch();
    listen_as(TLS);
    snprintf(url, sizeof url, "tcp%s", strchr(weir_listener_url(listener), ':'));
    dial(&client, url);
    start_end(&client);
    send_text(&client, "this is not TLS");
    RUN_UNTIL(client.closed);
    ck_assert_uint_eq(accepted_count, 0);
    clean_up(&client, &server);
}

static void answer_plainly(void *context, weir_link *link)
{
    server.link = link;
    start_end(&server);
    send_text(&server, "this is not TLS");
}

TEST(a_tls_client_of_a_plain_server_says_so)
{
    make_authorities();
    assert_ok(weir_listen(loop, "tcp://127.0.0.1:0", answer_plainly, NULL, &listener));
    assert_cannot_dial(url_of("127.0.0.1", "ca=ca.pem"), WEIR_FAILED_PRECONDITION,
                       "does not speak TLS 1.3");
    clean_up(&client, &server);
}
