/* combine_latest and join: any input's item may give results. Those go through the outbox, and the
 * inputs are asked for more only while that is clear. */
#include "operators/gather.h"
#include "operators/outbox.h"

struct input {
    weir_scope scope;
    size_t index;
    int64_t asked;
    bool has_emitted;
};

struct combine {
    weir_outbox outbox;
    size_t running;
    size_t silent;      /* inputs that have had no item */
    weir_queue latest;  /* combine_latest's: an item for each input */
    weir_queue open[2]; /* join's, for each side: pairs of a closing time and an item */
};

static void combine_pump(weir_stage *stage)
{
    weir_outbox_pump(stage);
    for (weir_scope *member = stage->members; member; member = member->next_member)
        if (weir_outbox_is_clear((weir_outbox *)stage))
            weir_read_ahead(&member->stage, &((struct input *)member)->asked, WEIR_PREFETCH);
}

static void input_complete(weir_stage *member)
{
    struct combine *self = (struct combine *)weir_stage_down(member);

    weir_stage_complete(member);
    if (--self->running == 0)
        weir_outbox_close(&self->outbox.stage);
}

static void add_input(weir_stage *stage, const weir_operator *kind, size_t index,
                      const weir_flux *source)
{
    struct input *input = weir_member_new(stage, kind);
    input->index = index;
    input->asked = WEIR_PREFETCH;
    weir_stage_subscribe(&input->scope.stage, source, WEIR_PREFETCH);
}

static void combine_destroy(weir_stage *stage)
{
    struct combine *self = (struct combine *)stage;

    weir_queue_clear(&self->latest);
    weir_queue_clear(&self->open[0]);
    weir_queue_clear(&self->open[1]);
    weir_outbox_destroy(stage);
}

/* ---- combine_latest ---- */

static void latest_next(weir_stage *member, weir_value item)
{
    struct combine *self = (struct combine *)weir_stage_down(member);
    struct input *input = (struct input *)member;
    weir_list latest = weir_gathered(&self->latest);

    input->asked--;
    self->silent -= !input->has_emitted;
    input->has_emitted = true;
    weir_replace(weir_queue_at(&self->latest, input->index), item);
    if (self->silent == 0)
        weir_queue_push(&self->outbox.queue, weir_list_value(&latest));
    combine_pump(&self->outbox.stage);
}

static void latest_complete(weir_stage *member)
{
    if (((struct input *)member)->has_emitted)
        input_complete(member);
    else
        weir_stage_complete(weir_stage_down(member));
}

static const weir_operator latest_input_operator = {
    .name = "combine_latest",
    .size = sizeof(struct input),
    .next = latest_next,
    .complete = latest_complete,
    .error = weir_member_fail_owner,
};

static void latest_start(weir_stage *stage)
{
    const weir_inputs *inputs = stage->recipe;
    struct combine *self = (struct combine *)stage;

    self->running = self->silent = inputs->count;
    for (size_t i = 0; i < inputs->count; i++)
        weir_queue_push(&self->latest, weir_none());
    for (size_t i = 0; i < inputs->count; i++)
        add_input(stage, &latest_input_operator, i, inputs->sources[i]);
}

static const weir_operator latest_operator = {
    .name = "combine_latest",
    .size = sizeof(struct combine),
    .start = latest_start,
    .pump = combine_pump,
    .destroy = combine_destroy,
    .release = weir_inputs_release,
};

weir_flux *weir_flux_combine_latest_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_make_over(sources, count, &latest_operator);
}

/* ---- join ---- */

static void close_expired(weir_queue *open, weir_time now)
{
    while (open->count > 0 && weir_as_int(*weir_queue_at(open, 0)) <= now) {
        weir_queue_pop(open);
        weir_drop(weir_queue_pop(open));
    }
}

static void join_next(weir_stage *member, weir_value item)
{
    weir_stage *stage = weir_stage_down(member);
    struct combine *self = (struct combine *)stage;
    struct input *input = (struct input *)member;
    weir_queue *own = &self->open[input->index], *others = &self->open[!input->index];
    weir_time now = weir_now(weir_stage_loop(stage));
    weir_time open_for =
        input->index ? weir_arguments_of(stage)->time : weir_arguments_of(stage)->count;

    input->asked--;
    close_expired(own, now);
    close_expired(others, now);
    if (weir_stage_overflows(stage, own->count / 2) ||
        weir_stage_overflows(stage, self->outbox.queue.count))
        return;
    weir_queue_push(own, weir_int(weir_time_after(now, open_for)));
    weir_queue_push(own, item);

    weir_value pair[2];
    pair[input->index] = *weir_queue_at(own, own->count - 1);
    for (size_t i = 1; i < others->count; i += 2) {
        pair[!input->index] = *weir_queue_at(others, i);
        weir_queue_push(&self->outbox.queue, weir_list_value(&(weir_list){pair, 2}));
    }
    combine_pump(stage);
}

static const weir_operator join_input_operator = {
    .name = "join",
    .size = sizeof(struct input),
    .next = join_next,
    .complete = input_complete,
    .error = weir_member_fail_owner,
};

static void join_start(weir_stage *stage)
{
    ((struct combine *)stage)->running = 2;
    add_input(stage, &join_input_operator, 0, weir_source_of(stage));
    add_input(stage, &join_input_operator, 1, weir_arguments_of(stage)->other);
}

static const weir_operator join_operator = {
    .name = "join",
    .size = sizeof(struct combine),
    .start = join_start,
    .pump = combine_pump,
    .destroy = combine_destroy,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_join(weir_flux *left, weir_flux *right, weir_time left_open,
                          weir_time right_open)
{
    return weir_flux_make(left, &join_operator,
                          (weir_arguments){.other = right, .count = left_open, .time = right_open});
}
