#include "rsocket/output.h"

#include <weir/memory.h>

#include <utlist.h>

struct weir_batch {
    struct weir_batch *prev, *next;
    weir_buffer bytes;
};

void weir_output_seal(weir_output *output)
{
    struct weir_batch *batch = output->spare;

    if (batch)
        LL_DELETE(output->spare, batch);
    else
        batch = weir_alloc(sizeof *batch);

    weir_buffer empty = batch->bytes;
    batch->bytes = output->open;
    output->open = empty;
    output->sealed_size += batch->bytes.size;
    DL_APPEND(output->sealed, batch);
}

weir_buffer *weir_output_take(weir_output *output)
{
    struct weir_batch *batch = output->sealed;

    if (output->urgent.size > 0)
        return &output->urgent;
    if (!batch)
        return output->open.size > 0 ? &output->open : NULL;

    DL_DELETE(output->sealed, batch);
    LL_PREPEND(output->spare, batch);
    output->sealed_size -= batch->bytes.size;
    return &batch->bytes;
}

void weir_output_trim(weir_output *output)
{
    while (output->spare) {
        struct weir_batch *batch = output->spare;

        output->spare = batch->next;
        weir_buffer_free(&batch->bytes);
        weir_free(batch);
    }
    if (output->urgent.size == 0)
        weir_buffer_free(&output->urgent);
    if (output->open.size == 0)
        weir_buffer_free(&output->open);
}

void weir_output_destroy(weir_output *output)
{
    weir_buffer *batch = NULL;

    while ((batch = weir_output_take(output)))
        batch->size = 0;
    weir_output_trim(output);
}
