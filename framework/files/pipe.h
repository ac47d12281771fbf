#pragma once

/* How long a job waits for the other end of a pipe, before it leaves its thread to the next. */
enum {
    WEIR_PIPE_PATIENCE_MS = 20
};
