/* Running a Mono on the shared loop for its outcome. */
#pragma once

#include "threads/remote.h"

/* Embedded in its owner, which zeroes it. */
typedef struct weir_outcome {
    weir_remote remote;
    void (*done)(struct weir_outcome *outcome);
    weir_value result; /* kept; none after an error */
    weir_error *error;
} weir_outcome;

/* Calls `done` on the shared loop when nothing of `mono` is running. The owner then has `result`
 * and `error`. */
void weir_outcome_start(weir_outcome *outcome, weir_mono *mono,
                        void (*done)(weir_outcome *outcome));
