#include "io/bytes.h"

enum {
    BATCH_BYTES = 1024 * 1024,
    MOST_WINDOW = 1024,
    GROWTH = 4,
    PIECE = 8,
};

void weir_intake_count(weir_intake *intake, size_t size)
{
    size_t faded = intake->item_size - intake->item_size / 64;

    intake->item_size = size > faded ? size : faded;
    intake->expected--;
}

void weir_intake_add(weir_intake *intake, weir_value item)
{
    weir_bytes bytes = weir_as_content(item);

    weir_buffer_append(&intake->bytes, bytes.data, bytes.size);
    weir_intake_count(intake, bytes.size);
}

int64_t weir_intake_credit(weir_intake *intake)
{
    if (intake->bytes.size >= BATCH_BYTES || intake->expected > intake->window / 2)
        return 0;
    int64_t fits = 1 + (int64_t)(BATCH_BYTES / (intake->item_size + BATCH_BYTES / MOST_WINDOW));
    int64_t grown = intake->window ? GROWTH * intake->window : GROWTH;

    intake->window = fits < grown ? fits : grown;
    int64_t credit = intake->window > intake->expected ? intake->window - intake->expected : 0;
    intake->expected += credit;
    return credit;
}

void weir_intake_request(weir_intake *intake, weir_stage *stage)
{
    weir_loop *loop = weir_stage_loop(stage);
    int64_t credit = weir_intake_credit(intake);

    intake->expected -= credit;
    loop->drains++; /* so that the source is an inner one, and does not yield within a piece */
    while (credit > 0 && intake->bytes.size < BATCH_BYTES) {
        int64_t count = intake->expected > 0 || credit < PIECE ? credit : PIECE;

        credit -= count;
        intake->expected += count;
        weir_stage_request(stage, count);
    }
    loop->drains--;
}
