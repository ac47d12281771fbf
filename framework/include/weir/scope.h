/* Scopes: what subscriptions and their memory live in.
 *
 * Scopes nest: a loop, an actor, its calls, and within those an inner stream or a retry attempt.
 * A scope *ends* when its owner or its parent says so, which cancels its subscriptions. It is
 * *released* later, once their work on other threads and their uncancellable sections have
 * finished, and only then is its memory freed. So a callback's `void *context` may point at the
 * memory of any scope around its subscription. */
#pragma once

#include <weir/context.h>
#include <weir/value.h>

WEIR_BEGIN

/* A scope inside `parent`, with the same context. The pointer is valid until either ends. */
weir_scope *weir_scope_new(weir_scope *parent);

/* Ends a scope from weir_scope_new(). Safe from inside its own subscriptions' callbacks. */
void weir_scope_end(weir_scope *scope);

weir_loop *weir_scope_loop(const weir_scope *scope); /* any thread */
const weir_context *weir_scope_context(const weir_scope *scope);

/* Zeroed memory, text and a kept value that last until the scope is released. */
void *weir_scope_alloc(weir_scope *scope, size_t size) __attribute__((returns_nonnull));
char *weir_scope_format(weir_scope *scope, const char *format, ...) WEIR_PRINTF(2, 3);
weir_value weir_scope_keep(weir_scope *scope, weir_value value);

/* Calls `function` when the scope is released. The last one deferred runs first, and memory
 * allocated before it is still there. */
void weir_scope_defer(weir_scope *scope, void (*function)(void *context), void *context);

WEIR_END
