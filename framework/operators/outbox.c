#include "operators/outbox.h"

static bool outbox_step(weir_stage *stage)
{
    weir_outbox *self = (weir_outbox *)stage;

    if (self->queue.count > 0 && stage->demand > 0) {
        weir_value item = weir_queue_pop(&self->queue);
        weir_stage_deliver(stage, item);
        weir_drop(item);
    } else if (self->queue.count > 0 || !self->closed) {
        return false;
    } else {
        weir_stage_end_with(stage, self->error);
    }
    return true;
}

void weir_outbox_pump(weir_stage *stage)
{
    weir_stage_drain(stage, outbox_step);
}

void weir_outbox_close(weir_stage *stage)
{
    ((weir_outbox *)stage)->closed = true;
    weir_outbox_pump(stage);
}

void weir_outbox_close_with(weir_stage *stage, const weir_error *error)
{
    ((weir_outbox *)stage)->error = weir_error_ref(error);
    weir_outbox_close(stage);
}

void weir_outbox_destroy(weir_stage *stage)
{
    weir_outbox *self = (weir_outbox *)stage;
    weir_queue_clear(&self->queue);
    weir_error_unref(self->error);
}
