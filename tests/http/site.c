/* Takes a service's arguments; or `--plain URL`, to serve the routes alone on a loop. The
 * configuration values "patience" (in ms), "bytes" and "connections" shrink the limits. */
#include "site.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_TEXT = 1024
};

/* ---- Items ---- */

struct cursor {
    struct site *site;
    Site__Count count;
    int32_t made;
};

static void make_item(void *state, weir_sink *out)
{
    struct cursor *self = state;
    char text[LONGEST_TEXT + 1] = "";

    if (++self->made == self->count.fail_at) {
        weir_fail(WEIR_DATA_LOSS, "item %d\nis \"lost\"", self->made);
        return;
    }
    memset(text, 'x', (size_t)self->count.bytes % sizeof text);
    self->site->tally.produced++;
    weir_emit(out, weir_message(&SITE_ITEM(.id = self->made, .text = text)));
    if (self->made == self->count.n)
        weir_complete(out);
}

static void close_stream(void *context, weir_signal how)
{
    ((struct site *)context)->tally.open--;
}

weir_flux *site_items(struct site *self, const Site__Count *count)
{
    struct cursor cursor = {self, *count, 0};

    if (self->upstream)
        return site_site_download(self->upstream, count);
    self->tally.open++;
    return weir_flux_do_finally(WEIR_GENERATE(cursor, make_item), close_stream, self);
}

/* ---- Methods ---- */

static weir_mono *echo(void *state, weir_call *call, const Site__Item *request)
{
    return weir_mono_just(weir_call_message(call));
}

static weir_flux *download(void *state, weir_call *call, const Site__Count *request)
{
    return site_items(state, request);
}

static void to_count(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_message(&SITE_COUNT(.n = (int32_t)weir_as_int(item))));
}

static weir_mono *upload(void *state, weir_call *call, weir_flux *requests)
{
    return weir_mono_map(weir_flux_count(requests), to_count, NULL);
}

static weir_flux *chat(void *state, weir_call *call, weir_flux *requests)
{
    return requests;
}

static void note(void *state, weir_call *call, const Site__Item *request)
{
    ((struct site *)state)->tally.noted += request->id;
}

static weir_mono *fail_call(void *state, weir_call *call, const Site__Item *request)
{
    return weir_mono_error((weir_code)request->id, "as asked \xff%s", request->text);
}

static weir_mono *wait_and_echo(void *state, weir_call *call, const Site__Item *request)
{
    struct site *self = state;
    weir_mono *later = weir_mono_delay_element(echo(state, call, request), WEIR_MS(request->id));

    self->tally.open++;
    return weir_mono_do_finally(later, close_stream, self);
}

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

static weir_mono *describe(void *state, weir_call *call, const Site__Item *request)
{
    weir_scope *scope = weir_call_scope(call);
    const uint8_t *trace = weir_scope_context(scope)->trace.id;
    char *text = weir_scope_format(
        scope, "token %s, tenant %s, cookie %s, identity %s, trace %02x%02x",
        or_none(weir_call_token(call)), or_none(weir_call_metadata(call, "x-tenant")),
        or_none(weir_call_metadata(call, "cookie")), or_none(weir_call_peer(call)->identity),
        trace[0], trace[1]);

    return weir_mono_just(weir_message(&SITE_ITEM(.text = text)));
}

static weir_mono *get_tally(void *state, weir_call *call, const Site__Item *request)
{
    return weir_mono_just(weir_message(&((struct site *)state)->tally));
}

static weir_error *check_token(void *state, weir_call *call)
{
    return strcmp(or_none(weir_call_token(call)), "stale") == 0
               ? weir_error_new(WEIR_UNAUTHENTICATED, "the token is stale")
               : NULL;
}

/* ---- The program ---- */

static weir_mono *start(void *state, weir_scope *scope)
{
    struct site *self = state;
    const char *upstream = weir_config("upstream", NULL);

    self->tally = SITE_TALLY();
    if (upstream)
        self->upstream = site_site_connect(scope, upstream);
    return NULL;
}

static int64_t setting(const char *key)
{
    int64_t value = 0;
    weir_error_unref(weir_config_int(key, &value));
    return value;
}

static weir_mono *quit(void *context, weir_http_exchange *exchange)
{
    weir_loop_stop(weir_scope_loop(weir_http_scope(exchange)));
    return weir_mono_never();
}

static int serve_plainly(const char *url)
{
    struct site self = {.tally = SITE__TALLY__INIT};
    weir_time patience = WEIR_MS(setting("patience"));
    weir_http_server server = {
        .url = url,
        .routes = {{"POST /quit", quit}},
        .context = &self,
        .limits = {.connections = (size_t)setting("connections"),
                   .body_bytes = (size_t)setting("bytes"),
                   .headers = patience,
                   .silence = patience,
                   .answer = patience,
                   .stall = patience,
                   .idle = patience},
    };
    weir_loop *loop = weir_loop_new();

    site_add_routes(server.routes + 1);
    weir_error *error = weir_http_serve(weir_loop_scope(loop), &server, &url);
    if (error) {
        fprintf(stderr, "%s\n", error->message);
    } else {
        fprintf(stderr, "listening on %s\n", url);
        weir_loop_run(loop);
    }
    weir_loop_free(loop);
    weir_error_unref(error);
    return error != NULL;
}

int main(int argc, char **argv)
{
    weir_service service = {
        .state_size = sizeof(struct site),
        .start = start,
        .endpoints = {SITE_SITE_ENDPOINTS(.echo = echo, .download = download, .upload = upload,
                                          .chat = chat, .note = note, .fail = fail_call,
                                          .wait = wait_and_echo, .describe = describe,
                                          .get_tally = get_tally)},
        .interceptors = {{.admit = check_token}},
        .limits = {.message_bytes = (size_t)setting("bytes"),
                   .connections = (size_t)setting("connections"),
                   .silence = WEIR_MS(setting("patience"))},
    };

    if (argc == 3 && strcmp(argv[1], "--plain") == 0)
        return serve_plainly(argv[2]);
    site_add_routes(service.routes);
    return weir_serve(argc, argv, &service);
}
