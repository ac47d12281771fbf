/* From a connected stream to a link, for listeners and dialers alike. */
#pragma once

#include "link/operation.h"
#include "link/tls.h"
#include "loop/timer.h"

#define WEIR_HANDSHAKE_LIMIT WEIR_SECONDS(5)

/* What goes on top of a stream. The fields are filled by weir_layering_init(). */
typedef struct weir_layering {
    const weir_url *url;
    bool serving;
    weir_tls *tls;
} weir_layering;

/* Borrows `url`. Fails if it is not that of a link, or its certificates are unusable. */
weir_error *weir_layering_init(weir_layering *layering, const weir_url *url, bool serving);
void weir_layering_free(weir_layering *layering);

/* Embedded in its owner, which starts it zeroed. */
typedef struct weir_handshake {
    weir_loop *loop;
    weir_carrier *carrier; /* NULL unless it is in progress */
    const weir_layering *layering;
    weir_timer timer;
    weir_dialed_fn *done;
    void *context;
} weir_handshake;

/* Consumes `stream`, and borrows `layering` until it ends. `done` is called once, possibly before
 * this returns, and may free the handshake. */
void weir_handshake_start(weir_handshake *handshake, weir_loop *loop, nng_stream *stream,
                          const weir_layering *layering, weir_dialed_fn *done, void *context);

/* `done` will not be called. Harmless if no handshake is in progress. */
void weir_handshake_cancel(weir_handshake *handshake);
