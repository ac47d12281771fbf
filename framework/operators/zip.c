/* Each input is a member with a queue. They are used up in step, so one count tops them all up. */
#include "core/queue.h"
#include "operators/inner.h"

struct input {
    weir_scope scope;
    weir_queue items;
};

struct zip {
    weir_stage stage;
    size_t count;
    size_t empty;          /* how many inputs have no item waiting */
    bool exhausted;        /* one of those has completed */
    int64_t rows;          /* since the last request */
    weir_value *row;       /* one block, with `inputs` after it */
    struct input **inputs; /* each is held until the stage ends */
};

static size_t block_size(const struct zip *self)
{
    return self->count * (sizeof *self->row + sizeof *self->inputs);
}

static inline void deliver_row(struct zip *self)
{
    weir_list row = {self->row, self->count};

    for (size_t i = 0; i < row.count; i++) {
        struct input *input = self->inputs[i];
        self->row[i] = weir_queue_pop(&input->items);
        if (input->items.count == 0) {
            self->empty++;
            self->exhausted |= input->scope.stage.ended;
        }
    }
    weir_stage_deliver(&self->stage, weir_list_value(&row));
    for (size_t i = 0; i < row.count; i++)
        weir_drop(row.items[i]);

    if (++self->rows < WEIR_TOP_UP)
        return;
    self->rows = 0;
    for (size_t i = 0; i < row.count; i++)
        weir_stage_request(&self->inputs[i]->scope.stage, WEIR_TOP_UP);
}

static inline bool zip_step(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;

    if (self->empty == 0 && stage->demand > 0)
        deliver_row(self);
    else if (self->exhausted)
        weir_stage_complete(stage);
    else
        return false;
    return true;
}

static void zip_pump(weir_stage *stage)
{
    weir_stage_drain(stage, zip_step);
}

static void input_next(weir_stage *member, weir_value item)
{
    struct zip *self = (struct zip *)weir_stage_down(member);
    struct input *input = (struct input *)member;

    weir_queue_push(&input->items, item);
    if (input->items.count == 1 && --self->empty == 0)
        zip_pump(&self->stage);
}

static void input_complete(weir_stage *member)
{
    struct zip *self = (struct zip *)weir_stage_down(member);

    weir_stage_complete(member);
    self->exhausted |= ((struct input *)member)->items.count == 0;
    zip_pump(&self->stage);
}

static void input_destroy(weir_stage *member)
{
    weir_queue_clear(&((struct input *)member)->items);
}

static const weir_operator input_operator = {
    .name = "zip",
    .size = sizeof(struct input),
    .next = input_next,
    .complete = input_complete,
    .error = weir_member_fail_owner,
    .destroy = input_destroy,
};

static void zip_start(weir_stage *stage)
{
    const weir_inputs *recipe = stage->recipe;
    struct zip *self = (struct zip *)stage;

    self->count = self->empty = recipe->count;
    self->row = weir_block_take(block_size(self));
    self->inputs = (struct input **)(self->row + self->count);
    for (size_t i = 0; i < self->count; i++) {
        self->inputs[i] = weir_member_new(stage, &input_operator);
        weir_stage_hold(&self->inputs[i]->scope.stage);
    }
    for (size_t i = 0; i < self->count; i++)
        weir_stage_subscribe(&self->inputs[i]->scope.stage, recipe->sources[i], WEIR_PREFETCH);
}

static void zip_stop(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;
    for (size_t i = 0; i < self->count; i++)
        weir_stage_release(&self->inputs[i]->scope.stage);
}

static void zip_destroy(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;
    weir_block_give(self->row, block_size(self));
}

static const weir_operator zip_operator = {
    .name = "zip",
    .size = sizeof(struct zip),
    .start = zip_start,
    .pump = zip_pump,
    .stop = zip_stop,
    .destroy = zip_destroy,
    .release = weir_inputs_release,
};

weir_flux *weir_flux_zip_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_make_over(sources, count, &zip_operator);
}
