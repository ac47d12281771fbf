/* An HTTP/1.1 server. A route's handler returns a Mono of the response's body:
 *
 *     static weir_mono *greet(void *context, weir_http_exchange *exchange)
 *     {
 *         const char *name = weir_http_parameter(exchange, "name");
 *         return weir_mono_just(weir_string(name));
 *     }
 *
 *     weir_http_serve(scope, &(weir_http_server){
 *         .url = "http://127.0.0.1:8080",
 *         .routes = {{"GET /greet/{name}", greet}},
 *     }, NULL);
 *
 * A service puts the same routes in its weir_service. Everything here is for the server's loop. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* A request and its response. It, and all that these functions return, lasts until its scope is
 * released, so the callbacks of the handler's Mono may use them. */
typedef struct weir_http_exchange weir_http_exchange;

/* Runs once the headers have come. What its Mono gives is the response:
 *
 *     a string     text/plain          a message    application/json
 *     bytes        application/octet-stream
 *     nothing      204, unless a status was set or a stream was sent
 *     an error     the status that fits its code, and {"code": ..., "message": ...} */
typedef weir_mono *(*weir_http_handler)(void *context, weir_http_exchange *exchange);

typedef struct weir_http_route {
    /* "GET /users/{id}", or "/files/{path...}" for any method and the rest of the path. The first
     * route that matches is taken. GET matches HEAD too. */
    const char *pattern;
    weir_http_handler handler;
} weir_http_route;

enum {
    WEIR_HTTP_ROUTES_MAX = 256
};

/* Zero means the default, given in brackets. */
typedef struct weir_http_limits {
    size_t connections;  /* more are answered with 503 [32768] */
    size_t header_bytes; /* of a request's line and headers; more get 431 [16 KiB] */
    size_t body_bytes;   /* of a body read whole, which gets 413, or a WebSocket message [32 MiB] */
    weir_time headers;   /* to send a request's headers [10 s] */
    weir_time silence;   /* between two pieces of a body that is being read [15 s] */
    weir_time answer;    /* for a handler to give a body or begin a stream; then 504 [30 s] */
    weir_time stall;     /* for which a client may leave a response unread [5 min] */
    weir_time idle;      /* between requests [75 s] */
} weir_http_limits;

typedef struct weir_http_server {
    /* http://host:port, or https://host:port?cert=FILE&key=FILE. Port 0 picks a free one. Beyond
     * loopback, http:// needs `?plaintext`. `?origins=A,B` lets pages of those origins in. */
    const char *url;
    weir_http_route routes[WEIR_HTTP_ROUTES_MAX];
    void *context; /* for the handlers */
    weir_http_limits limits;
} weir_http_server;

/* Binds before it returns, and serves until `scope` ends. `server` is copied, but not its patterns.
 * `bound_url`, unless it is NULL, gets the address with its real port, which lasts as long. */
WEIR_MUST_USE weir_error *weir_http_serve(weir_scope *scope, const weir_http_server *server,
                                          const char **bound_url);

/* ---- The request ---- */

/* Ends when the response has been written or the client has gone. It carries the request's trace.
 */
weir_scope *weir_http_scope(weir_http_exchange *exchange);

const char *weir_http_method(const weir_http_exchange *exchange);
const char *weir_http_path(const weir_http_exchange *exchange); /* as it was sent; no query */
const char *weir_http_peer(const weir_http_exchange *exchange); /* "127.0.0.1:50412" */

/* The name in the client's verified certificate, or NULL. */
const char *weir_http_identity(const weir_http_exchange *exchange);

/* Each gives the first value of that name, or NULL. A header's name is in any case. The other two
 * are percent-decoded, so a parameter may hold "/". A path with a ".." segment gets 400. */
const char *weir_http_get_header(const weir_http_exchange *exchange, const char *name);
const char *weir_http_parameter(const weir_http_exchange *exchange, const char *name);
const char *weir_http_query(weir_http_exchange *exchange, const char *name);

/* The body as weir_bytes, of any length, read only as fast as they are requested; or all of it in
 * one item, within `body_bytes`. A body has one subscriber, and is discarded if it has none. */
weir_flux *weir_http_read(weir_http_exchange *exchange);
weir_mono *weir_http_read_all(weir_http_exchange *exchange);

/* ---- The response ---- */

/* These come before the body's first item, and an error's response keeps neither. A Content-Type
 * replaces the default; other headers add up. A status outside 200 to 599, or a header that HTTP
 * cannot carry, such as one with a line break, makes the response a 500 that says so. */
void weir_http_set_status(weir_http_exchange *exchange, int status);
void weir_http_set_header(weir_http_exchange *exchange, const char *name, const char *value);

/* Each consumes a Flux, and gives the handler a Mono that streams it and completes with no item.
 * Items are requested about 512 KiB ahead of the client. An error before the first item is an
 * ordinary error response. A later one is shown as each says. */

/* Bytes or strings, as they are. An error cuts the connection short of the body's end. */
weir_mono *weir_http_send(weir_http_exchange *exchange, weir_flux *bytes);

/* Messages, as a line of JSON each. An error is a last line, {"error": {"code": ...}}. */
weir_mono *weir_http_send_lines(weir_http_exchange *exchange, weir_flux *messages);

/* Server-sent events, from strings, messages or weir_http_event. An error is an `error` event. */
weir_mono *weir_http_send_events(weir_http_exchange *exchange, weir_flux *events);

typedef struct weir_http_event {
    const char *data; /* any text, of any number of lines */
    const char *name; /* these may be NULL; a line break in one fails the stream */
    const char *id;
} weir_http_event;

extern const weir_type weir_http_event_type;

static inline weir_value weir_http_event_value(const weir_http_event *event)
{
    return weir_object(&weir_http_event_type, event);
}

WEIR_END
