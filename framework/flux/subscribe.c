/* The end of a chain, where signals become a user's callbacks. */
#include "flux/scope.h"

#include <inttypes.h>

struct weir_subscription {
    weir_scope scope;
    weir_subscriber subscriber;
};

static void subscription_error(weir_stage *stage, const weir_error *error)
{
    const weir_subscriber *subscriber = &((weir_subscription *)stage)->subscriber;
    if (stage->ended)
        return;

    weir_stage_cancel(stage);
    if (subscriber->error)
        subscriber->error(subscriber->context, error);
    else
        weir_error_report(stage->scope, "a stream failed", error);
    weir_disown_raised();
}

static void abort_with(weir_stage *stage, weir_error *error)
{
    subscription_error(stage, error);
    weir_error_unref(error);
}

static void subscription_next(weir_stage *stage, weir_value item)
{
    const weir_subscriber *subscriber = &((weir_subscription *)stage)->subscriber;

    if (subscriber->next)
        subscriber->next(subscriber->context, item);
    if (WEIR_UNLIKELY(weir_raised))
        abort_with(stage, weir_take_raised());
}

static void subscription_complete(weir_stage *stage)
{
    const weir_subscriber *subscriber = &((weir_subscription *)stage)->subscriber;

    weir_stage_complete(stage);
    if (subscriber->complete)
        subscriber->complete(subscriber->context);
    weir_disown_raised();
}

static void subscription_destroy(weir_stage *stage)
{
    const weir_subscriber *subscriber = &((weir_subscription *)stage)->subscriber;
    if (subscriber->release)
        subscriber->release(subscriber->context);
}

static const weir_operator subscription_operator = {
    .name = "subscribe",
    .size = sizeof(weir_subscription),
    .next = subscription_next,
    .complete = subscription_complete,
    .error = subscription_error,
    .destroy = subscription_destroy,
};

/* A callback that has failed may still request, cancel or subscribe before it returns. Its error
 * is set aside meanwhile, so that it does not fall on the callbacks that those calls make. */
static weir_error *enter(weir_loop *loop)
{
    weir_loop_enter(loop);
    return weir_take_raised();
}

static inline void leave(weir_loop *loop, weir_error *set_aside)
{
    weir_loop_leave(loop);
    if (WEIR_UNLIKELY(set_aside))
        weir_fail_with(set_aside);
}

void weir_flux_subscribe(weir_flux *flux, weir_scope *scope, const weir_subscriber *subscriber)
{
    weir_loop *loop = scope->loop;
    weir_error *set_aside = enter(loop);
    weir_subscription *self =
        (weir_subscription *)weir_scope_draft(&scope->stage, &subscription_operator);
    weir_stage *stage = &self->scope.stage;

    weir_member_enlist(&self->scope);
    if (subscriber)
        self->subscriber = *subscriber;
    if (self->subscriber.subscribe)
        self->subscriber.subscribe(self->subscriber.context, self);
    else
        stage->demand = WEIR_UNBOUNDED;
    weir_stage_adopt(stage, flux, stage->demand);
    leave(loop, set_aside);
}

void weir_request(weir_subscription *subscription, int64_t count)
{
    weir_stage *stage = &subscription->scope.stage;
    weir_loop *loop = subscription->scope.loop;
    weir_error *set_aside = enter(loop);

    if (count > 0) {
        stage->demand = weir_demand_add(stage->demand, count); /* in case it has no input yet */
        weir_stage_request(stage, count);
    } else {
        abort_with(stage, weir_error_new(WEIR_INVALID_ARGUMENT,
                                         "a request must be for 1 or more, not %" PRId64, count));
    }
    leave(loop, set_aside);
}

void weir_cancel(weir_subscription *subscription)
{
    weir_loop *loop = subscription->scope.loop;
    weir_error *set_aside = enter(loop);
    weir_stage_cancel(&subscription->scope.stage);
    leave(loop, set_aside);
}

void weir_emit_refused(void)
{
    weir_fail(WEIR_INTERNAL, "a callback emitted a second item, or emitted after completing");
}
