/* A ring of WEIR_PREFETCH rows. Each input, a member, fills its own column, and a full row goes
 * downstream as it lies. The rows are used in step, so one count tops all the inputs up. */
#include "operators/inner.h"

struct zip {
    weir_stage stage;
    size_t width;
    weir_value *ring; /* one block, with `filled` after it */
    uint64_t *filled; /* for each input, how many items it has had */
    uint64_t sent;
    uint64_t full;  /* how many rows are known to be */
    uint64_t last;  /* the fewest items of an input that has completed */
    size_t lagging; /* once those rows are sent, the inputs that the next one waits for */
    size_t started;
    int64_t used; /* rows, since the last request */
    bool has_objects;
    weir_error *error; /* it lets the full rows that there is demand for go first */
};

struct input {
    weir_scope scope;
    weir_value *column;
    uint64_t *filled;
};

static size_t block_size(const struct zip *self)
{
    return self->width * (WEIR_PREFETCH * sizeof *self->ring + sizeof *self->filled);
}

static size_t offset_of_row(const struct zip *self, uint64_t row)
{
    return row % WEIR_PREFETCH * self->width;
}

static void zip_pump(weir_stage *stage);

/* ---- Inputs ---- */

static inline void store(struct zip *self, struct input *input, weir_value kept)
{
    uint64_t row = (*input->filled)++;

    input->column[offset_of_row(self, row)] = kept;
    if (WEIR_UNLIKELY(row == self->full) && self->lagging > 0 && --self->lagging == 0)
        zip_pump(&self->stage);
}

WEIR_OUT_OF_LINE static void store_object(struct zip *self, struct input *input, weir_value item)
{
    self->has_objects = true;
    store(self, input, weir_keep(item));
}

static void input_next(weir_stage *member, weir_value item)
{
    struct zip *self = (struct zip *)weir_stage_down(member);

    if (weir_is_plain(item))
        store(self, (struct input *)member, item);
    else
        store_object(self, (struct input *)member, item);
}

static void input_complete(weir_stage *member)
{
    struct zip *self = (struct zip *)weir_stage_down(member);
    uint64_t filled = *((struct input *)member)->filled;

    weir_stage_complete(member);
    if (filled < self->last && !self->error)
        self->last = filled;
    zip_pump(&self->stage);
}

static void input_error(weir_stage *member, const weir_error *error)
{
    struct zip *self = (struct zip *)weir_stage_down(member);

    weir_stage_cancel(member);
    if (!self->error)
        self->error = weir_error_ref(error);
    zip_pump(&self->stage);
}

static const weir_operator input_operator = {
    .name = "zip",
    .size = sizeof(struct input),
    .next = input_next,
    .complete = input_complete,
    .error = input_error,
};

static void start_input(struct zip *self)
{
    const weir_inputs *recipe = self->stage.recipe;
    struct input *input = weir_member_new(&self->stage, &input_operator);
    size_t index = self->started++;

    input->column = self->ring + index;
    input->filled = self->filled + index;
    weir_stage_subscribe(&input->scope.stage, recipe->sources[index], WEIR_PREFETCH);
}

/* ---- Rows ---- */

/* Follows the last row that was known to be full. Returns true if more are. */
static bool count_rows(struct zip *self)
{
    uint64_t full = UINT64_MAX;

    for (size_t i = 0; i < self->width; i++) {
        self->lagging += self->filled[i] == self->sent;
        full = self->filled[i] < full ? self->filled[i] : full;
    }
    self->full = full;
    return full > self->sent;
}

static void top_up(struct zip *self)
{
    self->used = 0;
    for (weir_scope *input = self->stage.members; input; input = input->next_member)
        weir_stage_request(&input->stage, WEIR_TOP_UP);
}

static inline void deliver_row(struct zip *self)
{
    weir_list row = {self->ring + offset_of_row(self, self->sent++), self->width};

    weir_stage_deliver(&self->stage, weir_list_value(&row));
    for (size_t i = 0; self->has_objects && i < row.count; i++)
        weir_drop(row.items[i]);
    if (WEIR_UNLIKELY(++self->used == WEIR_TOP_UP))
        top_up(self);
}

/* Inputs start from here, so that a synchronous one fills its column before any row is sent. */
static inline bool zip_step(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;
    bool has_row = WEIR_LIKELY(self->sent < self->full) || (!self->lagging && count_rows(self));

    if (WEIR_LIKELY(has_row && stage->demand > 0))
        deliver_row(self);
    else if (self->sent == self->last)
        weir_stage_complete(stage);
    else if (self->error)
        weir_stage_fail(stage, weir_error_ref(self->error));
    else if (self->started < self->width)
        start_input(self);
    else
        return false;
    return true;
}

static void zip_pump(weir_stage *stage)
{
    weir_stage_drain(stage, zip_step);
}

static void zip_start(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;

    self->width = self->lagging = ((const weir_inputs *)stage->recipe)->count;
    self->last = UINT64_MAX;
    self->ring = weir_block_take(block_size(self));
    self->filled = (uint64_t *)(self->ring + WEIR_PREFETCH * self->width);
    memset(self->filled, 0, self->width * sizeof *self->filled);
    zip_pump(stage);
}

static void zip_destroy(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;

    for (size_t i = 0; self->has_objects && i < self->width; i++)
        for (uint64_t row = self->sent; row < self->filled[i]; row++)
            weir_drop(self->ring[offset_of_row(self, row) + i]);
    weir_block_give(self->ring, block_size(self));
    weir_error_unref(self->error);
}

static const weir_operator zip_operator = {
    .name = "zip",
    .size = sizeof(struct zip),
    .start = zip_start,
    .pump = zip_pump,
    .destroy = zip_destroy,
    .release = weir_inputs_release,
};

weir_flux *weir_flux_zip_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_make_over(sources, count, &zip_operator);
}
