/* Logging, a line at a time, to standard error. Any thread.
 *
 * WEIR_LOG in the environment sets the lowest level shown: debug, info (the default), warning or
 * error. WEIR_LOG_FORMAT is text (the default) or json. Control characters in a message are
 * escaped, so it stays one line. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

typedef enum weir_level {
    WEIR_DEBUG,
    WEIR_INFO,
    WEIR_WARNING,
    WEIR_ERROR
} weir_level;

/* `scope`, which may be NULL, supplies the trace id. */
void weir_log(const weir_scope *scope, weir_level level, const char *format, ...) WEIR_PRINTF(3, 4);

/* Whether lines of this level are shown, for a message that is costly to prepare. */
bool weir_log_shows(weir_level level);

WEIR_END
