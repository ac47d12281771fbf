/* Headless Chromium, which runs page.js, and the npm package `ws`, which ws.js drives. CHROMIUM
 * names the browser, if it is not `chromium`. */
#include "http/fixture.h"
#include "transport/certificates.h"

#include <weir/weir.h>

#include <signal.h>
#include <unistd.h>

#define WITH_MODULES "NODE_PATH='" NODE_MODULES "' "
#define HERE "'" SOURCE_DIR "/tests/interop/'"
#define KEEP_TO_LOOPBACK                                                                \
    "--disable-quic --disable-background-networking --disable-component-update "        \
    "--disable-sync --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE " \
    "127.0.0.1, EXCLUDE localhost'"

static const char *outcome;

static weir_mono *get_page(void *context, weir_http_exchange *exchange)
{
    weir_http_set_header(exchange, "Content-Type", "text/html");
    return weir_mono_just(weir_string("<script src=page.js></script>"));
}

static weir_mono *get_script(void *context, weir_http_exchange *exchange)
{
    weir_http_set_header(exchange, "Content-Type", "text/javascript; charset=utf-8");
    return weir_http_send(exchange, weir_file_read(scratch("page.js")));
}

static void note_outcome(void *context, weir_value body)
{
    outcome = text("%.*s", (int)weir_as_bytes(body).size, weir_as_bytes(body).data);
}

static weir_mono *take_report(void *context, weir_http_exchange *exchange)
{
    return weir_mono_do_on_next(weir_http_read_all(exchange), note_outcome, NULL);
}

TEST(a_page_drives_a_stream_with_request_n_and_reads_events)
{
    const weir_http_server pages = {
        .url = "http://127.0.0.1:0",
        .routes = {{"GET /", get_page},
                   {"GET /page.js", get_script},
                   {"POST /report", take_report}},
    };
    const char *origin;

    use_real_clock();
    run(0, WITH_MODULES NODE_MODULES "/.bin/esbuild --bundle --outfile=page.js " HERE "page.js");
    assert_ok(weir_http_serve(weir_loop_scope(loop), &pages, &origin));
    site server = start_service("", text("'http://127.0.0.1:0?origins=%s' --listen "
                                         "'ws://127.0.0.1:0?origins=%s' --listen ws://localhost:0",
                                         origin, origin));
    process *browser =
        start("HOME=\"$PWD\" \"${CHROMIUM:-chromium}\" --headless --disable-gpu --no-first-run %s "
              "--user-data-dir=profile " KEEP_TO_LOOPBACK " '%s/?http=%s&ws=%s&foreign=%s'",
              geteuid() == 0 ? "--no-sandbox" : "", origin, server.url, url_of(server, "ws://127"),
              url_of(server, "ws://localhost"));

    wait_until(outcome || has_ended(browser));
    ck_assert_msg(outcome, "%.3000s", output_of(browser));
    stop(browser, SIGTERM);
    ck_assert_str_eq(outcome, "passed");
    stop_site(server);
}

TEST_EACH(the_ws_package_is_a_client_of_routes, 2)
{
    ck_assert_int_eq(chdir(scratch(".")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    site server = start_service("", round ? "'https://127.0.0.1:0?cert=server.pem&key=server.key'"
                                          : "http://127.0.0.1:0");

    ck_assert_str_eq(run(0, WITH_MODULES "CA=\"$(cat server.pem)\" node " HERE "ws.js ws%s",
                         server.url + strlen("http")),
                     "passed\n");
    stop_site(server);
}
