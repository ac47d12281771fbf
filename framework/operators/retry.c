/* Subscribing again after an error. Each attempt has a scope of its own, and starts from a drain,
 * so neither memory nor the stack grows with their number. */
#include "core/backoff.h"
#include "core/random.h"
#include "operators/arguments.h"
#include "operators/codes.h"

struct retry_recipe {
    weir_flux flux;
    weir_retry rules;  /* with the defaults filled in */
    weir_flux_fn from; /* for resume */
    void *context;
};

struct retry {
    weir_timed timed;
    int64_t retries;
    weir_value last; /* kept, for resume */
};

static bool retry_step(weir_stage *stage)
{
    const struct retry_recipe *recipe = stage->recipe;
    struct retry *self = (struct retry *)stage;
    if (stage->up || weir_timer_running(&self->timed.timer))
        return false;

    weir_scope *attempt = weir_stage_open_scope(stage, NULL);
    if (weir_is_none(self->last)) {
        weir_stage_subscribe(&attempt->stage, recipe->flux.source, stage->demand);
    } else {
        weir_value last = weir_scope_keep(attempt, self->last);
        weir_flux *rest = recipe->from(recipe->context, last, attempt);
        weir_stage_adopt(&attempt->stage, rest, stage->demand);
    }
    return true;
}

static void retry_pump(weir_stage *stage)
{
    weir_stage_drain(stage, retry_step);
}

static void wait_over(weir_timer *timer)
{
    retry_pump(weir_timed_stage(timer));
}

static void retry_next(weir_stage *stage, weir_value item)
{
    const struct retry_recipe *recipe = stage->recipe;
    struct retry *self = (struct retry *)stage;

    if (recipe->rules.reset_on_success)
        self->retries = 0;
    if (recipe->from) {
        weir_replace(&self->last, item);
        item = self->last; /* whoever keeps it next need not copy it */
    }
    weir_stage_deliver(stage, item);
}

static void retry_error(weir_stage *stage, const weir_error *error)
{
    const weir_retry *rules = &((const struct retry_recipe *)stage->recipe)->rules;
    struct retry *self = (struct retry *)stage;

    if (!weir_codes_match(rules->codes, error) || self->retries == rules->max_retries) {
        weir_stage_fail(stage, weir_error_ref(error));
        return;
    }
    weir_backoff backoff = {rules->backoff, rules->max_backoff, 2, rules->jitter};
    uint64_t earlier = (uint64_t)self->retries++;
    if (rules->backoff < 0)
        retry_pump(stage);
    else
        weir_timer_start(weir_stage_loop(stage), &self->timed.timer,
                         weir_backoff_delay(&backoff, earlier, weir_random_fraction()), wait_over);
}

static void retry_destroy(weir_stage *stage)
{
    weir_drop(((struct retry *)stage)->last);
}

static const weir_operator retry_operator = {
    .name = "retry",
    .size = sizeof(struct retry),
    .start = retry_pump,
    .next = retry_next,
    .error = retry_error,
    .request = weir_stage_request,
    .pump = retry_pump,
    .stop = weir_timed_stop,
    .destroy = retry_destroy,
};

static weir_retry with_defaults(const weir_retry *given, weir_retry defaults)
{
    weir_retry rules = given ? *given : (weir_retry){0};

    rules.codes = rules.codes ? rules.codes : defaults.codes;
    rules.max_retries = rules.max_retries ? rules.max_retries : WEIR_UNBOUNDED;
    rules.backoff = rules.backoff ? rules.backoff : defaults.backoff;
    if (rules.max_backoff <= 0)
        rules.max_backoff =
            rules.backoff > defaults.max_backoff ? rules.backoff : defaults.max_backoff;
    if (rules.jitter <= 0)
        rules.jitter = rules.jitter < 0 ? 0 : 0.5;
    rules.reset_on_success |= defaults.reset_on_success;
    return rules;
}

static weir_flux *retrying(weir_flux *source, weir_retry rules, weir_flux_fn from, void *context)
{
    if (rules.max_retries < 0)
        return weir_flux_refuse(source, "retry: the count is negative");
    if (!(rules.jitter <= 1))
        return weir_flux_refuse(source, "retry: the jitter is a share, so at most 1");

    struct retry_recipe *recipe = weir_recipe_new(&retry_operator, sizeof *recipe, source);
    recipe->rules = rules;
    recipe->from = from;
    recipe->context = context;
    return &recipe->flux;
}

weir_flux *weir_flux_retry(weir_flux *source, int64_t times)
{
    weir_retry at_once = {.codes = WEIR_ANY_CODE, .max_retries = times, .backoff = -1};
    return retrying(source, at_once, NULL, NULL);
}

weir_flux *weir_flux_retry_when(weir_flux *source, const weir_retry *retry)
{
    weir_retry defaults = {
        .codes = WEIR_ANY_CODE,
        .backoff = WEIR_MS(100),
        .max_backoff = WEIR_SECONDS(5),
    };
    return retrying(source, with_defaults(retry, defaults), NULL, NULL);
}

weir_flux *weir_flux_resume(weir_flux *source, weir_flux_fn from, void *context,
                            const weir_retry *retry)
{
    weir_retry defaults = {
        .codes = WEIR_CODE(WEIR_UNAVAILABLE),
        .backoff = WEIR_MS(10),
        .max_backoff = WEIR_SECONDS(1),
        .reset_on_success = true,
    };
    return retrying(source, with_defaults(retry, defaults), from, context);
}
