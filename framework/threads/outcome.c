#include "threads/outcome.h"
#include "threads/waiting.h"

#include <weir/blocking.h>

static void outcome_next(weir_remote *remote, weir_value item)
{
    weir_outcome *outcome = (weir_outcome *)remote;
    weir_drop(outcome->result); /* in case a Flux was passed off as a Mono */
    outcome->result = weir_keep(item);
}

static void outcome_end(weir_remote *remote, weir_error *error)
{
    weir_outcome *outcome = (weir_outcome *)remote;

    outcome->error = error;
    if (error)
        outcome_next(remote, weir_none());
}

static void outcome_released(weir_remote *remote)
{
    weir_outcome *outcome = (weir_outcome *)remote;
    outcome->done(outcome);
}

void weir_outcome_start(weir_outcome *outcome, weir_mono *mono, void (*done)(weir_outcome *outcome))
{
    static const weir_remote_hooks hooks = {outcome_next, outcome_end, outcome_released};

    outcome->done = done;
    weir_remote_init(&outcome->remote, &hooks, weir_mono_as_flux(mono), WEIR_UNBOUNDED);
    weir_remote_start_shared(&outcome->remote);
}

/* ---- Blocking ---- */

struct blocked {
    weir_outcome outcome;
    sem_t done;
};

static void unblock(weir_outcome *outcome)
{
    sem_post(&((struct blocked *)outcome)->done);
}

weir_error *weir_mono_block(weir_mono *mono, weir_time timeout, weir_value *result)
{
    struct blocked self = {.outcome.error = weir_refuse_to_block(__func__)};

    if (self.outcome.error) {
        weir_mono_unref(mono);
    } else {
        if (mono && timeout != WEIR_FOREVER)
            mono = weir_mono_with_deadline(mono, timeout);
        sem_init(&self.done, 0, 0);
        weir_outcome_start(&self.outcome, mono, unblock);
        weir_await(&self.done);
        sem_destroy(&self.done);
    }
    if (result)
        *result = self.outcome.result;
    else
        weir_drop(self.outcome.result);
    return self.outcome.error;
}

/* ---- Calling back ---- */

struct callback {
    weir_outcome outcome;
    weir_done_fn done;
    void *context;
};

static void call_back(weir_outcome *outcome)
{
    struct callback *self = (struct callback *)outcome;

    self->done(self->context, outcome->result, outcome->error);
    weir_drop(outcome->result);
    weir_error_unref(outcome->error);
    weir_free(self);
}

void weir_mono_on_done(weir_mono *mono, weir_done_fn done, void *context)
{
    struct callback *self = weir_alloc(sizeof *self);
    self->done = done;
    self->context = context;
    weir_outcome_start(&self->outcome, mono, call_back);
}
