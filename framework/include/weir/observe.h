/* Operators that watch a stream and leave it as it is. Each callback runs before its signal is
 * passed on. weir/operators.h says what holds for all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

typedef enum weir_signal {
    WEIR_ON_COMPLETE,
    WEIR_ON_ERROR,
    WEIR_ON_CANCEL,
} weir_signal;

typedef void (*weir_request_fn)(void *context, int64_t count);
typedef void (*weir_error_fn)(void *context, const weir_error *error);
typedef void (*weir_finally_fn)(void *context, weir_signal ending);

/* Any callback may be NULL. A weir_fail() in `cancel` or `finally` is only logged. */
typedef struct weir_tap {
    void *context;
    weir_action_fn subscribe;
    weir_request_fn request;
    weir_item_fn next;
    weir_action_fn complete;
    weir_error_fn error;
    weir_action_fn cancel;   /* once the source has been cancelled */
    weir_finally_fn finally; /* last, however it ended, once nothing upstream is running */
} weir_tap;

weir_flux *weir_flux_tap(weir_flux *source, const weir_tap *tap);

/* A tap with one callback. */
weir_flux *weir_flux_do_on_subscribe(weir_flux *source, weir_action_fn action, void *context);
weir_flux *weir_flux_do_on_request(weir_flux *source, weir_request_fn action, void *context);
weir_flux *weir_flux_do_on_next(weir_flux *source, weir_item_fn action, void *context);
weir_flux *weir_flux_do_on_complete(weir_flux *source, weir_action_fn action, void *context);
weir_flux *weir_flux_do_on_error(weir_flux *source, weir_error_fn action, void *context);
weir_flux *weir_flux_do_on_cancel(weir_flux *source, weir_action_fn action, void *context);
weir_flux *weir_flux_do_finally(weir_flux *source, weir_finally_fn action, void *context);

/* Logs each signal, after `name`, at the level WEIR_INFO. */
weir_flux *weir_flux_log(weir_flux *source, const char *name);

/* An error that passes here, and has passed no checkpoint before, gets `name` as its own. */
weir_flux *weir_flux_checkpoint(weir_flux *source, const char *name);

WEIR_END
