/* A non-blocking descriptor whose readiness calls a stage's `pump`. */
#pragma once

#include "flux/operator.h"

/* Embedded in its stage, which starts it zeroed. */
typedef struct weir_descriptor {
    int fd;
    bool is_open;
    int wanted; /* UV_READABLE, UV_WRITABLE and UV_PRIORITIZED; an error makes all ready */
    int ready;  /* the same, as reported; the stage clears what it has used up */
    weir_stage *stage;
    uv_poll_t poll;
} weir_descriptor;

/* Takes over `fd`, and holds the stage until it is closed. It can be opened only once. */
void weir_descriptor_open(weir_descriptor *descriptor, weir_stage *stage, int fd);
void weir_descriptor_want(weir_descriptor *descriptor, int events);
void weir_descriptor_close(weir_descriptor *descriptor); /* harmless if it is not open */

/* "WHAT: No such file or directory", with the code that fits the errno `number`. */
weir_error *weir_error_of_errno(int number, const char *format, ...) WEIR_PRINTF(2, 3);
