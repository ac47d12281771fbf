/* Headless Chromium, which runs page.js, and the npm package `ws`, which ws.js drives. */
#include "http/fixture.h"
#include "transport/certificates.h"

#include <weir/weir.h>

#include <unistd.h>

#define WITH_MODULES "NODE_PATH='" NODE_MODULES "' "
#define HERE "'" SOURCE_DIR "/tests/interop/'"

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

TEST(a_page_drives_a_stream_with_request_n_and_reads_events)
{
    const weir_http_server pages = {"http://127.0.0.1:0",
                                    {{"GET /", get_page}, {"GET /page.js", get_script}}};
    const char *origin;

    use_real_clock();
    run(0, WITH_MODULES NODE_MODULES "/.bin/esbuild --bundle --outfile=page.js " HERE "page.js");
    assert_ok(weir_http_serve(weir_loop_scope(loop), &pages, &origin));
    site server = start_service("", text("'http://127.0.0.1:0?origins=%s' --listen "
                                         "'ws://127.0.0.1:0?origins=%s' --listen ws://localhost:0",
                                         origin, origin));

    ck_assert_str_eq(run(0, WITH_MODULES "node " HERE "visit.js '%s/?http=%s&ws=%s&foreign=%s'",
                         origin, server.url, url_of(server, "ws://127"),
                         url_of(server, "ws://localhost")),
                     "passed\n");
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
