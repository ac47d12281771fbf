#include "fetch/engine.h"

#include <stdlib.h>
#include <utlist.h>

/* libcurl walks all of a multi handle's connections for each request, so a busy client has several.
 */
enum {
    TRANSFERS_PER_ENGINE = 128
};

struct weir_engine {
    weir_scope scope; /* a member of the loop's; each transfer and each watched socket holds it */
    weir_engine *next;
    weir_http_client *client;
    CURLM *multi;
    weir_timer timer;
    size_t transfers;
};

struct watch {
    uv_poll_t poll;
    weir_engine *engine;
    curl_socket_t socket;
};

static void act(weir_engine *self, curl_socket_t socket, int events)
{
    int count;
    curl_multi_socket_action(self->multi, socket, events, &count);

    for (const CURLMsg *message; (message = curl_multi_info_read(self->multi, &count));) {
        void *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        weir_transfer *transfer = owner;
        transfer->is_done = true;
        transfer->result = message->data.result;
        weir_stage_schedule(&transfer->stage);
    }
}

/* ---- What libcurl asks of the loop ---- */

static void on_timeout(weir_timer *timer)
{
    act(WEIR_CONTAINER(timer, weir_engine, timer), CURL_SOCKET_TIMEOUT, 0);
}

static int set_timer(CURLM *multi, long milliseconds, void *context)
{
    weir_engine *self = context;
    weir_timer_start(self->scope.loop, &self->timer,
                     milliseconds < 0 ? WEIR_FOREVER : WEIR_MS(milliseconds), on_timeout);
    return 0;
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const struct watch *watch = (struct watch *)poll;
    weir_loop *loop = watch->engine->scope.loop;

    if (status < 0) /* libcurl finds the error when it tries */
        events = UV_READABLE | UV_WRITABLE;
    weir_loop_enter(loop);
    act(watch->engine, watch->socket,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    weir_loop_leave(loop);
}

static void on_watch_closed(uv_handle_t *handle)
{
    weir_scope *engine = &((struct watch *)handle)->engine->scope;
    weir_loop *loop = engine->loop;

    weir_free(handle);
    weir_loop_enter(loop);
    weir_stage_release(&engine->stage);
    weir_loop_leave(loop);
}

static struct watch *new_watch(weir_engine *self, curl_socket_t socket)
{
    struct watch *watch = weir_alloc(sizeof *watch);
    watch->engine = self;
    watch->socket = socket;
    if (uv_poll_init_socket(self->scope.loop->uv, &watch->poll, socket) != 0)
        abort();
    weir_stage_hold(&self->scope.stage);
    curl_multi_assign(self->multi, socket, watch);
    return watch;
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *known)
{
    struct watch *watch = known;
    if (what != CURL_POLL_REMOVE) {
        watch = watch ? watch : new_watch(context, socket);
        uv_poll_start(&watch->poll,
                      (what & CURL_POLL_IN ? UV_READABLE : 0) |
                          (what & CURL_POLL_OUT ? UV_WRITABLE : 0),
                      on_ready);
    } else if (watch) {
        uv_close((uv_handle_t *)&watch->poll, on_watch_closed);
    }
    return 0;
}

/* ---- Life ---- */

static void engine_destroy(weir_stage *stage)
{
    weir_engine *self = (weir_engine *)stage;

    curl_multi_setopt(self->multi, CURLMOPT_SOCKETFUNCTION, NULL);
    curl_multi_cleanup(self->multi);
    weir_timer_stop(self->scope.loop, &self->timer);
    LL_DELETE(self->client->engines, self);
    weir_http_client_unref(self->client);
}

static const weir_operator engine_operator = {
    .name = "http_client",
    .size = sizeof(weir_engine),
    .destroy = engine_destroy,
};

static weir_engine *open_engine(weir_http_client *client)
{
    weir_engine *self = weir_member_new(&client->loop->scope->stage, &engine_operator);

    weir_references_add(&client->references);
    self->client = client;
    self->multi = curl_multi_init();
    curl_multi_setopt(self->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(self->multi, CURLMOPT_SOCKETDATA, self);
    curl_multi_setopt(self->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(self->multi, CURLMOPT_TIMERDATA, self);
    curl_multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, (long)TRANSFERS_PER_ENGINE);
    LL_APPEND(client->engines, self);
    return self;
}

static weir_engine *engine_with_room(weir_http_client *client)
{
    weir_engine *engine = client->engines;
    while (engine && engine->transfers == TRANSFERS_PER_ENGINE)
        engine = engine->next;
    return engine ? engine : open_engine(client);
}

weir_error *weir_engine_add(weir_http_client *client, weir_transfer *transfer)
{
    if (client->is_closed)
        return weir_error_new(WEIR_UNAVAILABLE, "the HTTP client is closed");
    if (client->transfers == client->options.most_requests)
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                              "the HTTP client has %zu requests in progress, which is its limit",
                              client->transfers);

    weir_engine *self = engine_with_room(client);
    client->transfers++;
    self->transfers++;
    transfer->engine = self;
    weir_stage_hold(&self->scope.stage);
    curl_easy_setopt(transfer->easy, CURLOPT_PRIVATE, transfer);
    curl_multi_add_handle(self->multi, transfer->easy);
    return NULL;
}

void weir_engine_remove(weir_transfer *transfer)
{
    weir_engine *self = transfer->engine;
    if (!self)
        return;
    transfer->engine = NULL;
    self->client->transfers--;
    self->transfers--;
    curl_multi_remove_handle(self->multi, transfer->easy);
    weir_stage_release(&self->scope.stage);
}

/* ---- The handle ---- */

void weir_http_client_unref(weir_http_client *client)
{
    if (!weir_references_remove(&client->references))
        return;
    weir_free((char *)client->options.authority);
    weir_free(client);
}

static void close_and_unref(void *context)
{
    weir_http_client *client = context;
    client->is_closed = true;
    for (weir_engine *engine = client->engines; engine; engine = engine->next)
        weir_stage_cancel(&engine->scope.stage);
    weir_http_client_unref(client);
}

static void set_up_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

weir_http_client *weir_http_client_new(weir_scope *scope, const weir_http_client_options *options)
{
    static uv_once_t once = UV_ONCE_INIT;
    weir_http_client_options given = options ? *options : (weir_http_client_options){0};
    weir_http_client *client = weir_alloc(sizeof *client);

    uv_once(&once, set_up_libcurl);
    atomic_init(&client->references, 1);
    client->loop = scope ? scope->loop : weir_loop_shared();
    client->options = (weir_http_client_options){
        .connect_timeout = given.connect_timeout > 0 ? given.connect_timeout : WEIR_SECONDS(10),
        .idle_timeout = given.idle_timeout > 0 ? given.idle_timeout : WEIR_SECONDS(30),
        .most_requests = given.most_requests ? given.most_requests : 16384,
        .authority = given.authority ? weir_strdup(given.authority) : NULL,
    };
    if (scope)
        weir_scope_defer(scope, close_and_unref, client);
    return client;
}

void weir_http_client_free(weir_http_client *client)
{
    if (client)
        weir_loop_call(client->loop, close_and_unref, client);
}
