/* An engine serves one loop's HTTP connections, with libmicrohttpd's epoll descriptor in the loop.
 *
 *     engine  >  connection  >  exchange  <-  the handler's Mono
 *
 * Each is a scope inside the one before. The library is driven from one place, the engine's poller,
 * and is only told things from inside its own callbacks. Everything else changes an exchange and
 * wakes its connection. A connection that has nothing to take or give is suspended. */
#pragma once

#include "http/library.h"
#include "http/listener.h"
#include "io/descriptor.h"

#include <weir/http.h>

typedef struct weir_http_connection weir_http_connection;

/* What an engine serves. */
typedef struct weir_http_site {
    /* An error, which is consumed, is the answer to the connection's first request, and its last.
     */
    weir_error *(*opened)(void *context, weir_http_connection *connection);

    /* These follow only an `opened` that gave no error. */
    void (*buffered)(void *context, weir_http_connection *connection, size_t before);
    void (*closed)(void *context, weir_http_connection *connection);
    weir_http_handler handle;
} weir_http_site;

typedef struct weir_http_engine {
    weir_scope scope;
    const weir_http_site *site;
    void *context;
    weir_http_limits limits; /* with the defaults filled in */

    struct MHD_Daemon *daemon;
    weir_descriptor events;
    weir_poller poller;
    weir_http_arrival *arriving; /* given to the library, which from 1.0 on takes them in its run */
    weir_http_connection *attended; /* by the latest callback, and not yet reviewed */
    weir_timer last_writes;
    bool due;    /* the library has work that no event will announce */
    bool worked; /* during this poll */
} weir_http_engine;

/* `context` lasts as long as `owner`, which has not ended. */
weir_http_engine *weir_http_engine_new(weir_scope *owner, const weir_http_site *site, void *context,
                                       const weir_http_limits *limits);

/* Consumes `arrival`. */
void weir_http_engine_serve(weir_http_engine *engine, weir_http_arrival *arrival);

/* Ends the engine with its last connection, or in two seconds. */
void weir_http_engine_finish(weir_http_engine *engine);
void weir_http_engine_wake(weir_http_engine *engine);

/* ---- Connections ---- */

/* Cancelling its scope closes it at once. */
struct weir_http_connection {
    weir_scope scope;
    weir_http_engine *engine;
    weir_http_arrival *arrival;
    void *registration; /* the site's */
    weir_error *refusal;
    size_t buffered;

    struct MHD_Connection *handle; /* NULL once the library has let go, which closes */
    int fd;
    uv_poll_t watch;
    int watched;
    weir_timer timer;

    weir_buffer target;           /* as it was sent, which the library's own is not */
    weir_http_exchange *exchange; /* held until the library is done with it; or NULL */
    bool admitted;
    bool used; /* it has finished an exchange */
    bool suspended;
    bool hung_up;   /* the client will send no more, and has most likely gone */
    bool closing;   /* after this exchange */
    bool lingering; /* our last byte is written, and the client's are discarded */
};

/* The library has taken the socket of `arrival`, which this consumes; or is about to close it. */
weir_http_connection *weir_http_connection_attach(weir_http_engine *engine,
                                                  weir_http_arrival *arrival,
                                                  struct MHD_Connection *handle);
void weir_http_connection_detach(weir_http_connection *connection);

/* Suspending is for the library's callbacks. After a wake, they are made again. */
void weir_http_connection_suspend(weir_http_connection *connection);
void weir_http_connection_wake(weir_http_connection *connection);

/* Follows progress: restarts the timer, and tells the loop and the site what has changed. */
void weir_http_connection_review(weir_http_connection *connection);
void weir_http_connection_report(weir_http_connection *connection); /* only `buffered` */

/* Closes it once the exchange in progress is over. */
void weir_http_connection_drain(weir_http_connection *connection);

/* Ends the exchange and our direction. The client gets a while to notice, as closing with input
 * unread would reset the connection, and could take the response with it. */
void weir_http_connection_linger(weir_http_connection *connection);
