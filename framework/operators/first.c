/* A race between inputs. Each gets the whole demand, as only one will use it. */
#include "core/queue.h"
#include "operators/arguments.h"

struct race {
    weir_stage stage;
    weir_stage *winner;
    size_t losses;
    weir_error *first_error;
};

static void win(weir_stage *member)
{
    struct race *self = (struct race *)weir_stage_down(member);

    self->winner = member;
    for (weir_scope *other = self->stage.members; other; other = other->next_member)
        if (&other->stage != member)
            weir_stage_cancel(&other->stage);
}

static void runner_next(weir_stage *member, weir_value item)
{
    struct race *self = (struct race *)weir_stage_down(member);
    if (!self->winner)
        win(member);
    weir_stage_emit(&self->stage, item);
}

static void race_start(weir_stage *stage);
static void race_request(weir_stage *stage, int64_t count);

static void race_destroy(weir_stage *stage)
{
    weir_error_unref(((struct race *)stage)->first_error);
}

static const weir_operator signal_operator = {
    .name = "first_with_signal",
    .size = sizeof(struct race),
    .start = race_start,
    .request = race_request,
    .release = weir_inputs_release,
};

static const weir_operator value_operator = {
    .name = "first_with_value",
    .size = sizeof(struct race),
    .start = race_start,
    .request = race_request,
    .destroy = race_destroy,
    .release = weir_inputs_release,
};

static void lose(struct race *self, const weir_error *error)
{
    const weir_inputs *inputs = self->stage.recipe;

    if (error && !self->first_error)
        self->first_error = weir_error_ref(error);
    if (++self->losses < inputs->count)
        return;
    weir_stage_fail(&self->stage,
                    weir_error_new(WEIR_NOT_FOUND, "first_with_value: no input had an item%s%s",
                                   self->first_error ? "; the first error was: " : "",
                                   self->first_error ? self->first_error->message : ""));
}

static void runner_ended(weir_stage *member, const weir_error *error)
{
    struct race *self = (struct race *)weir_stage_down(member);

    weir_stage_cancel(member);
    if (!self->winner && self->stage.kind == &value_operator)
        lose(self, error);
    else
        weir_stage_end_with(&self->stage, error);
}

static void runner_complete(weir_stage *member)
{
    runner_ended(member, NULL);
}

static const weir_operator runner_operator = {
    .name = "first",
    .size = sizeof(weir_scope),
    .next = runner_next,
    .complete = runner_complete,
    .error = runner_ended,
};

static void race_start(weir_stage *stage)
{
    const weir_inputs *inputs = stage->recipe;
    const struct race *self = (struct race *)stage;

    for (size_t i = 0; i < inputs->count && !self->winner && !stage->ended; i++)
        weir_stage_subscribe(weir_member_new(stage, &runner_operator), inputs->sources[i],
                             stage->demand);
}

/* The oldest member is asked first, so that the first input wins a tie. */
static void race_request(weir_stage *stage, int64_t count)
{
    weir_queue runners = {0};
    for (weir_scope *member = stage->members; member; member = member->next_member)
        weir_queue_push(&runners, weir_pointer(member));
    while (runners.count > 0)
        weir_stage_request(weir_as_pointer(*weir_queue_at(&runners, --runners.count)), count);
    weir_queue_clear(&runners);
}

weir_flux *weir_flux_first_with_signal_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_make_over(sources, count, &signal_operator);
}

weir_flux *weir_flux_first_with_value_all(weir_flux *const *sources, size_t count)
{
    if (count == 0)
        return weir_flux_error(WEIR_NOT_FOUND, "first_with_value: there is no input");
    return weir_flux_make_over(sources, count, &value_operator);
}
