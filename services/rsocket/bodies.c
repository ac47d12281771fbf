/* The requests of a channel. The one in the opening frame came without credit, and is kept until
 * it is asked for. The rest come on credit, and so go straight to the subscriber.
 *
 * A handler may hold the Flux for longer than the call lasts, so the state is in the recipe, and
 * only the call's loop touches it. */
#include "rsocket/served.h"

struct weir_bodies {
    weir_flux flux;
    weir_loop *loop;
    weir_served *served;    /* NULL once the call has let go */
    weir_stage *subscriber; /* while there is one */
    weir_value first;       /* kept, or none */
    weir_error *error;
    bool complete;
    bool subscribed;
};

static struct weir_bodies *bodies_of(const weir_stage *stage)
{
    return (struct weir_bodies *)stage->recipe;
}

static void bodies_pump(weir_stage *stage)
{
    struct weir_bodies *bodies = bodies_of(stage);

    if (bodies->error) {
        weir_stage_fail(stage, weir_error_ref(bodies->error));
        return;
    }
    if (!weir_is_none(bodies->first) && stage->demand > 0) {
        weir_value first = bodies->first;

        bodies->first = weir_none();
        stage->draining = true;
        weir_stage_deliver(stage, first);
        stage->draining = false;
        weir_drop(first);
    }
    if (stage->ended || stage->draining || !weir_is_none(bodies->first))
        return;
    if (bodies->complete)
        weir_stage_complete(stage);
    else
        weir_inbound_top_up(&bodies->served->exchange, stage);
}

static void bodies_start(weir_stage *stage)
{
    struct weir_bodies *bodies = bodies_of(stage);

    if (weir_stage_loop(stage) != bodies->loop || bodies->subscribed) {
        weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                              "a call's requests can be subscribed to only once, "
                                              "and on the loop of their service"));
        return;
    }
    bodies->subscribed = true;
    bodies->subscriber = stage;
    if (bodies->served)
        weir_inbound_open(&bodies->served->exchange, stage);
    bodies_pump(stage);
}

static void bodies_stop(weir_stage *stage)
{
    struct weir_bodies *bodies = bodies_of(stage);

    if (weir_stage_loop(stage) != bodies->loop || bodies->subscriber != stage)
        return;
    bodies->subscriber = NULL;
    if (bodies->served)
        weir_inbound_cancel(&bodies->served->exchange);
}

static void bodies_release(weir_flux *recipe)
{
    struct weir_bodies *bodies = (struct weir_bodies *)recipe;

    weir_drop(bodies->first);
    weir_error_unref(bodies->error);
}

static const weir_operator bodies_operator = {
    .name = "requests",
    .start = bodies_start,
    .pump = bodies_pump,
    .stop = bodies_stop,
    .release = bodies_release,
};

weir_flux *weir_bodies_new(weir_served *served, const weir_rsocket_request *request)
{
    struct weir_bodies *bodies = weir_recipe_new(&bodies_operator, sizeof *bodies, NULL);

    bodies->loop = served->exchange.session->scope.loop;
    bodies->served = served;
    bodies->complete = request->complete;
    if (!request->metadata.no_item)
        bodies->first = weir_keep(weir_bytes_value(&request->data));
    served->bodies = bodies;
    return weir_flux_ref(&bodies->flux);
}

void weir_bodies_on_complete(weir_rsocket_stream *stream)
{
    struct weir_bodies *bodies = weir_served_of(stream)->bodies;

    if (!bodies)
        return;
    bodies->complete = true;
    if (bodies->subscriber)
        bodies_pump(bodies->subscriber);
}

void weir_bodies_on_item(weir_rsocket_stream *stream, weir_bytes data)
{
    weir_served *served = weir_served_of(stream);
    weir_loop *loop = served->bodies->loop;
    bool is_last = !stream->receiving;

    weir_inbound_deliver(&served->exchange, served->bodies->subscriber, weir_bytes_value(&data),
                         data.size);
    if (is_last)
        weir_bodies_on_complete(stream);
    weir_loop_settle(loop);
}

bool weir_bodies_are_read(const struct weir_bodies *bodies)
{
    return bodies->subscriber != NULL;
}

void weir_bodies_close(weir_served *served, const weir_error *error)
{
    struct weir_bodies *bodies = served->bodies;

    if (!bodies)
        return;
    served->bodies = NULL;
    bodies->served = NULL;
    if (error)
        bodies->error = weir_error_ref(error);
    else if (!bodies->complete)
        bodies->error = weir_error_new(WEIR_CANCELLED, "the call ended before its requests did");
    if (bodies->subscriber)
        bodies_pump(bodies->subscriber);
    weir_flux_unref(&bodies->flux);
}
