/* A stage whose results wait in a queue for demand, with its terminal signal behind them. Its
 * operator bounds the queue. */
#pragma once

#include "core/queue.h"
#include "operators/arguments.h"

typedef struct weir_outbox {
    weir_stage stage;
    weir_queue queue;
    weir_error *error;
    bool closed;
} weir_outbox;

/* Hooks. An operator's own `pump` or `destroy` calls these. */
void weir_outbox_pump(weir_stage *stage);
void weir_outbox_close(weir_stage *stage);
void weir_outbox_close_with(weir_stage *stage, const weir_error *error);
void weir_outbox_destroy(weir_stage *stage);

/* Whether nothing waits, and nothing is on its way downstream. */
static inline bool weir_outbox_is_clear(const weir_outbox *outbox)
{
    return outbox->queue.count == 0 && !outbox->stage.draining;
}

/* Delivers `item` now, uncopied, if it can. If not, it queues it, calls nobody, and returns true.
 */
static inline bool weir_outbox_offer(weir_outbox *outbox, weir_value item)
{
    weir_stage *stage = &outbox->stage;
    if (stage->demand == 0 || !weir_outbox_is_clear(outbox)) {
        weir_queue_push(&outbox->queue, item);
        return true;
    }
    stage->draining = true;
    weir_stage_deliver(stage, item);
    stage->draining = false;
    if (WEIR_UNLIKELY(outbox->queue.count > 0 || outbox->closed))
        stage->kind->pump(stage);
    return false;
}

/* Keeps up to `room` items asked of the input of `stage`, in batches. Whoever takes an item from
 * that input takes one off `*asked`. */
static inline void weir_read_ahead(weir_stage *stage, int64_t *asked, int64_t room)
{
    int64_t more = room - *asked;
    if (more < WEIR_READ_AHEAD / 2 && (more <= 0 || *asked > 0))
        return;
    *asked = room;
    weir_stage_request(stage, more);
}
