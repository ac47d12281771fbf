/* The frames that a connection has yet to send, in batches of whole frames.
 *
 * A link takes one batch at a time, so an urgent frame waits for one batch at most, however much
 * is queued. Emptied batches are used again, so a steady flow allocates nothing. */
#pragma once

#include <weir/memory.h>

#include <stddef.h>

enum {
    WEIR_OUTPUT_BATCH_SIZE = 1 << 20 /* a batch ends with the frame that takes it past this */
};

/* All zeroes is an empty output. */
typedef struct weir_output {
    weir_buffer urgent; /* frames about the connection, which overtake the rest */
    weir_buffer open;   /* the batch being filled */
    struct weir_batch *sealed;
    struct weir_batch *spare;
    size_t sealed_size;
} weir_output;

/* Ends the open batch. */
void weir_output_seal(weir_output *output);

/* The buffer to append the next frame to. */
static inline weir_buffer *weir_output_tail(weir_output *output)
{
    if (output->open.size >= WEIR_OUTPUT_BATCH_SIZE)
        weir_output_seal(output);
    return &output->open;
}

static inline size_t weir_output_size(const weir_output *output)
{
    return output->urgent.size + output->sealed_size + output->open.size;
}

/* The next batch to send, or NULL. The caller must empty it before it uses `output` again, and
 * may swap its storage. */
weir_buffer *weir_output_take(weir_output *output);

/* Frees the storage that holds no frame. */
void weir_output_trim(weir_output *output);

void weir_output_destroy(weir_output *output);
