/* Errors. They are immutable and counted, so any thread may hold one.
 *
 * A function that can fail returns `weir_error *`: NULL, or an error that the caller owns.
 * A `const weir_error *` parameter is borrowed until the function returns. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

/* gRPC's status codes, with the same numbers. */
typedef enum weir_code {
    WEIR_OK,
    WEIR_CANCELLED,
    WEIR_UNKNOWN,
    WEIR_INVALID_ARGUMENT,
    WEIR_DEADLINE_EXCEEDED,
    WEIR_NOT_FOUND,
    WEIR_ALREADY_EXISTS,
    WEIR_PERMISSION_DENIED,
    WEIR_RESOURCE_EXHAUSTED,
    WEIR_FAILED_PRECONDITION,
    WEIR_ABORTED,
    WEIR_OUT_OF_RANGE,
    WEIR_UNIMPLEMENTED,
    WEIR_INTERNAL,
    WEIR_UNAVAILABLE,
    WEIR_DATA_LOSS,
    WEIR_UNAUTHENTICATED,
} weir_code;

typedef struct weir_error {
    weir_code code;
    bool not_processed;     /* the call is known not to have run, so it is safe to repeat */
    const char *message;    /* never NULL */
    const char *origin;     /* the method where it began, or NULL */
    const char *checkpoint; /* the first checkpoint that it passed, or NULL */
} weir_error;

weir_error *weir_error_new(weir_code code, const char *format, ...) WEIR_PRINTF(2, 3)
    __attribute__((returns_nonnull));

/* A new error with copies of these fields, which may be on the stack. To change an error, copy
 * its struct, edit that, and pass it here. */
weir_error *weir_error_from(const weir_error *fields) __attribute__((returns_nonnull));

/* Consumes `error`, and returns one whose message is "what was going on: its message". */
weir_error *weir_error_wrap(weir_error *error, const char *format, ...) WEIR_PRINTF(2, 3)
    __attribute__((returns_nonnull));

weir_error *weir_error_ref(const weir_error *error) __attribute__((returns_nonnull));
void weir_error_unref(weir_error *error); /* accepts NULL */

/* "deadline_exceeded", and so on; "unknown" for a number that is no code. */
const char *weir_code_name(weir_code code);

/* Fails the stream whose callback is running, once that callback returns. From then on, what the
 * callback emits or returns is discarded. If it is called twice, the first error stands. */
void weir_fail(weir_code code, const char *format, ...) WEIR_PRINTF(2, 3);

/* The same, with an error that it consumes. */
void weir_fail_with(weir_error *error);

/* Private: the error that weir_fail() left for the stage that made the callback. */
extern WEIR_THREAD_LOCAL weir_error *weir_raised;

WEIR_END
