/* Frames are cut from the source's item where it lies. Only one that spans items is gathered. */
#include "codecs/framing.h"
#include "flux/operator.h"
#include "io/bytes.h"

enum {
    DEFAULT_LIMIT = 32 * 1024 * 1024
};

struct split_recipe {
    weir_flux flux;
    const weir_framing *framing;
    weir_length_prefix prefix;
};

struct splitter {
    weir_stage stage;
    weir_value held; /* kept, if `rest` has outlasted the call that brought it */
    weir_bytes rest;
    weir_buffer partial;
    size_t partial_end; /* or 0 until it is known */
    uint64_t count;
    bool has_asked;
    bool source_ended;
    weir_error *source_error;
};

static weir_extent find(struct splitter *self, weir_bytes bytes, size_t seen)
{
    const struct split_recipe *recipe = self->stage.recipe;
    weir_extent extent = recipe->framing->find(&recipe->prefix, bytes, seen);

    if (extent.size > recipe->prefix.limit)
        weir_fail(WEIR_RESOURCE_EXHAUSTED, "%s %llu is longer than the limit of %zu bytes",
                  recipe->framing->unit, (unsigned long long)self->count + 1, recipe->prefix.limit);
    return extent;
}

static void deliver(struct splitter *self, const uint8_t *data, size_t size)
{
    static const char mark[] = "\xEF\xBB\xBF";
    const struct split_recipe *recipe = self->stage.recipe;
    size_t skipped = 0;

    if (self->count++ == 0 && recipe->framing->is_lines && size >= 3 && memcmp(data, mark, 3) == 0)
        skipped = 3;
    weir_stage_deliver(&self->stage, WEIR_BYTES(data + skipped, size - skipped));
}

static weir_bytes take(struct splitter *self, size_t most)
{
    weir_bytes taken = {self->rest.data, most < self->rest.size ? most : self->rest.size};

    self->rest.data += taken.size;
    self->rest.size -= taken.size;
    return taken;
}

static void cut(struct splitter *self)
{
    weir_extent extent = find(self, self->rest, 0);
    if (weir_stage_raised(&self->stage))
        return;

    weir_bytes taken = take(self, extent.end ? extent.end : SIZE_MAX);
    if (taken.size == extent.end) {
        deliver(self, taken.data + extent.start, extent.size);
    } else {
        weir_buffer_append(&self->partial, taken.data, taken.size);
        self->partial_end = extent.end;
    }
}

/* How much of `rest` surely belongs to the partial frame. */
static size_t missing(const struct splitter *self)
{
    const struct split_recipe *recipe = self->stage.recipe;

    if (!recipe->framing->is_lines)
        return self->partial_end ? self->partial_end - self->partial.size : 1;
    const uint8_t *end = memchr(self->rest.data, '\n', self->rest.size);
    return end ? (size_t)(end - self->rest.data) + 1 : SIZE_MAX;
}

static void gather(struct splitter *self)
{
    weir_buffer *partial = &self->partial;
    size_t seen = partial->size;
    weir_bytes taken = take(self, missing(self));

    weir_buffer_append(partial, taken.data, taken.size);
    weir_extent extent = find(self, (weir_bytes){partial->data, partial->size}, seen);
    self->partial_end = extent.end;
    if (!weir_stage_raised(&self->stage) && extent.end == partial->size) {
        deliver(self, partial->data + extent.start, extent.size);
        weir_buffer_free(partial);
    }
}

static void finish(struct splitter *self)
{
    const weir_framing *framing = ((const struct split_recipe *)self->stage.recipe)->framing;

    if (self->source_error || self->partial.size == 0)
        weir_stage_end_with(&self->stage, self->source_error);
    else if (framing->is_lines)
        self->rest = (weir_bytes){(const uint8_t *)"\n", 1}; /* the last line's missing end */
    else
        weir_stage_fail(&self->stage,
                        weir_error_new(WEIR_DATA_LOSS, "the stream ended %zu bytes into %s %llu",
                                       self->partial.size, framing->unit,
                                       (unsigned long long)self->count + 1));
}

static inline bool splitter_step(weir_stage *stage)
{
    struct splitter *self = (struct splitter *)stage;

    if (self->rest.size == 0 ? !self->source_ended : stage->demand == 0)
        return false;
    if (self->rest.size == 0)
        finish(self);
    else if (self->partial.size == 0)
        cut(self);
    else
        gather(self);
    return true;
}

/* It asks outside its own drain, so that an item which comes at once is split where it lies. */
static void splitter_pump(weir_stage *stage)
{
    struct splitter *self = (struct splitter *)stage;

    if (stage->draining)
        return;
    weir_stage_drain(stage, splitter_step);
    if (self->rest.size > 0 || stage->ended)
        return;
    weir_drop(self->held);
    self->held = weir_none();
    if (stage->demand > 0 && !self->has_asked && !stage->scheduled) {
        self->has_asked = true;
        weir_stage_request(stage, 1);
    }
}

static void splitter_next(weir_stage *stage, weir_value item)
{
    struct splitter *self = (struct splitter *)stage;

    self->rest = weir_as_content(item);
    if (weir_stage_raised(stage))
        return;
    weir_stage_drain(stage, splitter_step);
    if (self->rest.size > 0 && !stage->ended) {
        self->held = weir_keep(item.tag & WEIR_TAG_KEPT ? item : weir_bytes_value(&self->rest));
        if (!(item.tag & WEIR_TAG_KEPT))
            self->rest = weir_as_bytes(self->held);
    }
    self->has_asked = false;
    splitter_pump(stage);
}

static void splitter_complete(weir_stage *stage)
{
    ((struct splitter *)stage)->source_ended = true;
    splitter_pump(stage);
}

static void splitter_error(weir_stage *stage, const weir_error *error)
{
    ((struct splitter *)stage)->source_error = weir_error_ref(error);
    splitter_complete(stage);
}

static void splitter_start(weir_stage *stage)
{
    const struct split_recipe *recipe = stage->recipe;
    struct splitter *self = (struct splitter *)stage;

    self->has_asked = stage->demand > 0;
    weir_stage_subscribe(stage, recipe->flux.source, self->has_asked);
}

static void splitter_destroy(weir_stage *stage)
{
    struct splitter *self = (struct splitter *)stage;

    weir_drop(self->held);
    weir_buffer_free(&self->partial);
    weir_error_unref(self->source_error);
}

static const weir_operator split_operator = {
    .name = "split",
    .size = sizeof(struct splitter),
    .start = splitter_start,
    .next = splitter_next,
    .complete = splitter_complete,
    .error = splitter_error,
    .pump = splitter_pump,
    .destroy = splitter_destroy,
};

weir_flux *weir_flux_split(weir_flux *source, const weir_framing *framing,
                           const weir_length_prefix *prefix)
{
    struct split_recipe *recipe = weir_recipe_new(&split_operator, sizeof *recipe, source);

    recipe->framing = framing;
    recipe->prefix = *prefix;
    if (prefix->limit == 0)
        recipe->prefix.limit = DEFAULT_LIMIT;
    if (prefix->limit > PTRDIFF_MAX)
        recipe->prefix.limit = PTRDIFF_MAX; /* so that a frame's end cannot wrap round */
    return &recipe->flux;
}
