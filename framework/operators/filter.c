/* Operators that put a question to each item. */
#include "operators/arguments.h"

static inline bool passes(weir_stage *stage, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    bool answer = arguments->test(arguments->context, item);
    weir_stage_raised(stage); /* if so, whatever the caller does next is ignored */
    return answer;
}

static weir_flux *ask(weir_flux *source, const weir_operator *kind, weir_predicate_fn test,
                      void *context, bool decisive)
{
    return weir_flux_make(source, kind,
                          (weir_arguments){.test = test, .context = context, .option = decisive});
}

struct filter {
    weir_stage stage;
    weir_value item; /* borrowed; it costs less to put it here than to save registers for it */
};

static void filter_next(weir_stage *stage, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    struct filter *self = (struct filter *)stage;

    self->item = item;
    bool is_kept = arguments->test(arguments->context, item);
    if (weir_stage_raised(stage))
        return;
    if (is_kept)
        weir_stage_emit(stage, self->item);
    else
        weir_stage_replenish(stage);
}

weir_flux *weir_flux_filter(weir_flux *source, weir_predicate_fn keep, void *context)
{
    static const weir_operator filter = {"filter", sizeof(struct filter), .next = filter_next};
    return ask(source, &filter, keep, context, true);
}

/* ---- Taking ---- */

static void take_while_next(weir_stage *stage, weir_value item)
{
    if (passes(stage, item))
        weir_stage_emit(stage, item);
    else
        weir_stage_complete(stage);
}

weir_flux *weir_flux_take_while(weir_flux *source, weir_predicate_fn test, void *context)
{
    static const weir_operator take_while = {.name = "take_while", .next = take_while_next};
    return ask(source, &take_while, test, context, false);
}

static void take_until_next(weir_stage *stage, weir_value item)
{
    weir_stage_emit(stage, item);
    if (!stage->ended && passes(stage, item))
        weir_stage_complete(stage);
}

weir_flux *weir_flux_take_until(weir_flux *source, weir_predicate_fn test, void *context)
{
    static const weir_operator take_until = {.name = "take_until", .next = take_until_next};
    return ask(source, &take_until, test, context, true);
}

/* ---- Skipping, up to the decisive answer ---- */

struct gate {
    weir_stage stage;
    bool open;
};

static void gate_next(weir_stage *stage, weir_value item)
{
    struct gate *self = (struct gate *)stage;

    self->open = self->open || passes(stage, item) == weir_arguments_of(stage)->option;
    if (self->open)
        weir_stage_emit(stage, item);
    else
        weir_stage_replenish(stage);
}

static const weir_operator gate_operator = {
    .name = "skip_until",
    .size = sizeof(struct gate),
    .next = gate_next,
};

weir_flux *weir_flux_skip_while(weir_flux *source, weir_predicate_fn test, void *context)
{
    return ask(source, &gate_operator, test, context, false);
}

weir_flux *weir_flux_skip_until(weir_flux *source, weir_predicate_fn test, void *context)
{
    return ask(source, &gate_operator, test, context, true);
}

/* ---- Searching for the decisive answer ---- */

static void search_next(weir_stage *stage, weir_value item)
{
    bool decisive = weir_arguments_of(stage)->option;
    if (passes(stage, item) == decisive)
        weir_stage_resolve(stage, weir_bool(decisive));
}

static void search_complete(weir_stage *stage)
{
    weir_stage_resolve(stage, weir_bool(!weir_arguments_of(stage)->option));
}

static const weir_operator search_operator = {
    .name = "any",
    .start = weir_start_lazily,
    .next = search_next,
    .complete = search_complete,
    .request = weir_request_everything,
};

weir_mono *weir_flux_any(weir_flux *source, weir_predicate_fn test, void *context)
{
    return weir_flux_as_mono(ask(source, &search_operator, test, context, true));
}

weir_mono *weir_flux_all(weir_flux *source, weir_predicate_fn test, void *context)
{
    return weir_flux_as_mono(ask(source, &search_operator, test, context, false));
}

static bool always(void *context, weir_value item)
{
    return true;
}

weir_mono *weir_flux_has_elements(weir_flux *source)
{
    return weir_flux_any(weir_flux_take(source, 1), always, NULL);
}
