/* The framework's side of errors. */
#pragma once

#include <weir/error.h>

#include <stdarg.h>

weir_error *weir_error_newv(weir_code code, const char *format, va_list arguments) WEIR_PRINTF(2, 0)
    __attribute__((returns_nonnull));

/* Logs an error that has nobody to receive it. `scope` may be NULL. */
void weir_error_report(const weir_scope *scope, const char *what, const weir_error *error);

/* What the callback that just returned passed to weir_fail(), for the caller to own; or NULL. */
static inline weir_error *weir_take_raised(void)
{
    weir_error *error = weir_raised;
    if (WEIR_UNLIKELY(error))
        weir_raised = NULL;
    return error;
}

void weir_report_raised(void);

/* Follows a callback that has no stream to fail, so that its failure is logged, and does not
 * fall on the next stream to look. */
static inline void weir_disown_raised(void)
{
    if (WEIR_UNLIKELY(weir_raised))
        weir_report_raised();
}
