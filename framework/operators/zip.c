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
    uint64_t top_up_at;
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

/* Drops each input's items before row `end`, which becomes the next to send. */
static void drop_rows(struct zip *self, uint64_t end)
{
    for (size_t i = 0; self->has_objects && i < self->width; i++)
        for (uint64_t row = self->sent; row < end && row < self->filled[i]; row++)
            weir_drop(self->ring[offset_of_row(self, row) + i]);
    self->sent = end;
}

static void top_up(struct zip *self)
{
    self->top_up_at += WEIR_TOP_UP;
    for (weir_scope *input = self->stage.members; input; input = input->next_member)
        weir_stage_request(&input->stage, WEIR_TOP_UP);
}

/* Returns false if the row came to nothing. */
static inline bool send_row(weir_stage *stage, weir_list row)
{
    const weir_inputs *recipe = stage->recipe;
    if (!recipe->combine) {
        weir_stage_emit(stage, weir_list_value(&row));
        return true;
    }
    recipe->combine(recipe->context, row.items[0], row.items[1], weir_stage_open_sink(stage));
    return WEIR_LIKELY(stage->out.state == WEIR_SINK_USED && !weir_raised) ||
           !weir_stage_close_sink(stage);
}

/* Those that are full and asked for, up to the next top-up. */
static inline void deliver_rows(struct zip *self)
{
    weir_stage *stage = &self->stage;
    uint64_t first = self->sent, end = self->full < self->top_up_at ? self->full : self->top_up_at;
    uint64_t row = first;
    int64_t unused = 0;

    if (end - first > (uint64_t)stage->demand)
        end = first + (uint64_t)stage->demand;
    while (row < end && !stage->ended)
        unused +=
            !send_row(stage, (weir_list){self->ring + offset_of_row(self, row++), self->width});
    drop_rows(self, row);
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand -= (int64_t)(row - first) - unused;
    weir_stage_loop(stage)->budget -= (int32_t)(row - first);
    if (row == self->top_up_at)
        top_up(self);
}

/* Inputs start from here, so that a synchronous one fills its column before any row is sent. */
static inline bool zip_step(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;
    bool has_row = WEIR_LIKELY(self->sent < self->full) || (!self->lagging && count_rows(self));

    if (WEIR_LIKELY(has_row && stage->demand > 0))
        deliver_rows(self);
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
    self->top_up_at = WEIR_TOP_UP;
    self->ring = weir_block_take(block_size(self));
    self->filled = (uint64_t *)(self->ring + WEIR_PREFETCH * self->width);
    memset(self->filled, 0, self->width * sizeof *self->filled);
    zip_pump(stage);
}

static void zip_destroy(weir_stage *stage)
{
    struct zip *self = (struct zip *)stage;

    drop_rows(self, UINT64_MAX);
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

weir_flux *weir_flux_zip_with(weir_flux *left, weir_flux *right, weir_combine_fn combine,
                              void *context)
{
    weir_inputs *recipe = (weir_inputs *)weir_flux_zip(left, right);
    recipe->combine = combine;
    recipe->context = context;
    return &recipe->flux;
}
