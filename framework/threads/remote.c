#include "threads/remote.h"

/* A member of its home scope. */
struct agent {
    weir_scope scope;
    weir_remote *remote;
    weir_error *error;
};

static void agent_next(weir_stage *stage, weir_value item)
{
    weir_remote *remote = ((struct agent *)stage)->remote;

    if (remote->channel)
        weir_channel_send(remote->channel, stage, item);
    remote->hooks->next(remote, item);
}

static void agent_error(weir_stage *stage, const weir_error *error)
{
    ((struct agent *)stage)->error = weir_error_ref(error);
    weir_stage_cancel(stage);
}

static bool agent_step(weir_stage *stage)
{
    weir_remote *remote = ((struct agent *)stage)->remote;
    return weir_channel_draw(remote->channel, stage);
}

static void agent_pump(weir_stage *stage)
{
    struct agent *self = (struct agent *)stage;

    if (self->remote->cancelled) {
        self->error = weir_error_new(WEIR_CANCELLED, "the stream was cancelled");
        weir_stage_cancel(stage);
        return;
    }
    if (self->remote->channel) {
        weir_stage_drain(stage, agent_step);
        return;
    }
    int64_t count = atomic_exchange(&self->remote->requested, 0);
    if (count > 0)
        weir_stage_request(stage, count);
}

static weir_error *homeless_error(const weir_remote *remote)
{
    if (!remote->hooks->home)
        return weir_door_closed_error();
    return weir_error_new(WEIR_UNAVAILABLE, "the scope that owns the stream has ended");
}

static void agent_stop(weir_stage *stage)
{
    struct agent *self = (struct agent *)stage;

    if (stage->ended == WEIR_STAGE_CANCELLED && !self->error)
        self->error = homeless_error(self->remote);
    weir_bell_close(&self->remote->bell);
    self->remote->hooks->end(self->remote, self->error);
}

static void agent_destroy(weir_stage *stage)
{
    weir_remote *remote = ((struct agent *)stage)->remote;
    remote->hooks->released(remote);
}

static const weir_operator agent_operator = {
    .name = "remote",
    .size = sizeof(struct agent),
    .next = agent_next,
    .error = agent_error,
    .pump = agent_pump,
    .stop = agent_stop,
    .destroy = agent_destroy,
};

static void turn_away(weir_remote *remote)
{
    weir_flux_unref(remote->source);
    remote->hooks->end(remote, homeless_error(remote));
    remote->hooks->released(remote);
}

static void set_deadline(weir_remote *remote, const weir_loop *loop)
{
    weir_time *deadline = &remote->context.deadline;

    if (*deadline == WEIR_FOREVER)
        return;
    if (remote->deadline_is_relative)
        *deadline = weir_time_after(weir_now(loop), *deadline);
    else if (loop->is_virtual)
        *deadline = weir_time_after(weir_now(loop), *deadline - weir_real_now());
}

static void arrive(weir_task *task)
{
    weir_remote *remote = WEIR_CONTAINER(task, weir_remote, bell.task);
    weir_loop *loop = weir_current_loop;
    weir_scope *home = remote->hooks->home ? remote->hooks->home(remote) : loop->scope;

    if (!home || home->stage.ended) {
        turn_away(remote);
        return;
    }
    struct agent *self = weir_member_new(&home->stage, &agent_operator);
    weir_stage *stage = &self->scope.stage;

    self->remote = remote;
    self->scope.context = &remote->context;
    set_deadline(remote, loop);
    weir_bell_open(&remote->bell, stage);
    if (remote->cancelled)
        agent_pump(stage);
    weir_stage_adopt(stage, remote->source,
                     remote->channel ? weir_channel_first_draw(remote->channel)
                                     : atomic_exchange(&remote->requested, 0));
}

void weir_remote_init(weir_remote *remote, const weir_remote_hooks *hooks, weir_flux *source,
                      int64_t demand)
{
    remote->hooks = hooks;
    remote->source = source;
    remote->context = weir_empty_context;
    remote->bell.task.run = arrive;
    atomic_init(&remote->requested, demand);
    atomic_init(&remote->bell.state, WEIR_BELL_RUNG); /* the arrival answers the early rings */
}

void weir_remote_init_with_channel(weir_remote *remote, const weir_remote_hooks *hooks,
                                   weir_flux *source, weir_channel *channel)
{
    weir_remote_init(remote, hooks, source, 0);
    weir_channel_init(channel);
    remote->channel = channel;
}

void weir_remote_inherit(weir_remote *remote, const weir_scope *scope)
{
    remote->context = *scope->context;
    remote->deadline_is_relative = scope->loop->is_virtual;
    if (remote->deadline_is_relative && remote->context.deadline != WEIR_FOREVER)
        remote->context.deadline -= weir_now(scope->loop);
}

void weir_remote_start(weir_remote *remote, weir_door *door)
{
    if (!weir_door_post(door, &remote->bell.task))
        turn_away(remote);
}

void weir_remote_start_shared(weir_remote *remote)
{
    weir_loop_post(weir_loop_shared(), &remote->bell.task);
}

void weir_remote_request(weir_remote *remote, int64_t count)
{
    int64_t before = atomic_load_explicit(&remote->requested, memory_order_relaxed);
    while (
        !atomic_compare_exchange_weak(&remote->requested, &before, weir_demand_add(before, count)))
        continue;
    weir_bell_ring(&remote->bell);
}

void weir_remote_grant(weir_remote *remote, int64_t demand)
{
    if (weir_channel_grant(remote->channel, demand))
        weir_bell_ring(&remote->bell);
}

void weir_remote_cancel(weir_remote *remote)
{
    remote->cancelled = true;
    weir_bell_ring(&remote->bell);
}
