/* The page asks for /data?after=TIME, and gets the latest picture and the samples since then. */
#include "top/web.h"

#include "top/views.h"

#include <weir/http.h>
#include <weir/operators.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    HISTORY = 300 /* samples */
};

static const unsigned char page[] = {
#include "top_page.inc"
};

struct weir_top_web {
    json_t *picture;
    json_t *links;
    json_t *samples;
};

static weir_mono *respond(weir_http_exchange *exchange, const char *type, weir_value body)
{
    weir_http_set_header(exchange, "Content-Type", type);
    weir_http_set_header(exchange, "Cache-Control", "no-store");
    return weir_mono_just(body);
}

static weir_mono *get_page(void *context, weir_http_exchange *exchange)
{
    weir_http_set_header(exchange, "Content-Security-Policy",
                         "default-src 'none'; script-src 'unsafe-inline'; img-src data:; "
                         "style-src 'unsafe-inline'; connect-src 'self'; frame-ancestors 'none'");
    return respond(exchange, "text/html; charset=utf-8", WEIR_BYTES(page, sizeof page));
}

static json_t *samples_after(const weir_top_web *self, json_int_t time_ms)
{
    json_t *samples = json_array();

    for (size_t i = 0; i < json_array_size(self->samples); i++) {
        json_t *sample = json_array_get(self->samples, i);
        if (json_integer_value(json_object_get(sample, "time_ms")) > time_ms)
            json_array_append(samples, sample);
    }
    return samples;
}

static weir_mono *get_data(void *context, weir_http_exchange *exchange)
{
    const weir_top_web *self = context;
    const char *after = weir_http_query(exchange, "after");
    weir_buffer body = {0};

    weir_top_write_json(&body, json_pack("{sO? sO? so si}", "picture", self->picture, "links",
                                         self->links, "samples",
                                         samples_after(self, after ? strtoll(after, NULL, 10) : 0),
                                         "history", HISTORY));
    weir_mono *response = respond(exchange, "application/json", WEIR_BYTES(body.data, body.size));
    weir_buffer_free(&body);
    return response;
}

void weir_top_show_on_web(weir_top_web *web, const weir_top_picture *picture)
{
    json_decref(web->picture);
    json_decref(web->links);
    web->picture = weir_top_as_json(picture);
    web->links = weir_top_links_as_json(picture);
    json_array_append_new(web->samples, weir_top_sample_as_json(picture));
    if (json_array_size(web->samples) > HISTORY)
        json_array_remove(web->samples, 0);
}

static void free_web(void *context)
{
    weir_top_web *self = context;
    json_decref(self->picture);
    json_decref(self->links);
    json_decref(self->samples);
}

weir_error *weir_top_open_web(weir_scope *scope, unsigned port, weir_top_web **web)
{
    weir_top_web *self = *web = weir_scope_alloc(scope, sizeof *self);
    weir_http_server server = {
        .url = weir_scope_format(scope, "http://127.0.0.1:%u", port),
        .routes = {{"GET /", get_page}, {"GET /data", get_data}},
        .context = self,
    };
    const char *url;

    self->samples = json_array();
    weir_scope_defer(scope, free_web, self);
    weir_error *error = weir_http_serve(scope, &server, &url);
    if (!error) {
        printf("The page is at %s\n", url);
        fflush(stdout);
    }
    return error;
}
