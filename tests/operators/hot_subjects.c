#include "hot_subjects.h"
#include "parcel.weir.h"
#include "witness.h"

#include <weir/weir.h>

static weir_flux *share_in(void *context, weir_value source, weir_scope *scope)
{
    return weir_flux_share(weir_flux_ref(*(weir_flux *const *)source.as.object), scope);
}

static weir_flux *cache_in(void *context, weir_value source, weir_scope *scope)
{
    return weir_flux_cache(weir_flux_ref(*(weir_flux *const *)source.as.object), scope, 2);
}

/* ---- create, fed by a subscription that gets its requests ---- */

struct feed {
    weir_flux *source;
    weir_scope *scope;
    weir_emitter *emitter;
    weir_subscription *subscription;
};

static void feed_subscribe(void *feed, weir_subscription *subscription)
{
    ((struct feed *)feed)->subscription = subscription;
}

static void feed_next(void *feed, weir_value item)
{
    weir_emitter_next(((struct feed *)feed)->emitter, item);
}

static void feed_complete(void *feed)
{
    weir_emitter_complete(((struct feed *)feed)->emitter);
}

static void feed_error(void *feed, const weir_error *error)
{
    weir_emitter_fail(((struct feed *)feed)->emitter, weir_error_ref(error));
}

static void feed_release(void *context)
{
    struct feed *feed = context;
    feed->subscription = NULL;
    weir_emitter_unref(feed->emitter);
}

static void *start_feed(void *context, weir_emitter *emitter)
{
    struct feed *feed = context;

    feed->emitter = weir_emitter_ref(emitter);
    weir_flux_subscribe(weir_flux_ref(feed->source), feed->scope,
                        &(weir_subscriber){feed, feed_subscribe, feed_next, feed_complete,
                                           feed_error, feed_release});
    meddle();
    return feed;
}

static void ask_feed(void *context, weir_emitter *emitter, int64_t count)
{
    const struct feed *feed = context;

    if (feed->subscription)
        weir_request(feed->subscription, count);
}

static weir_flux *create_in(void *context, weir_value source, weir_scope *scope)
{
    struct feed *feed = weir_scope_alloc(scope, sizeof *feed);

    *feed = (struct feed){*(weir_flux *const *)source.as.object, scope};
    return weir_flux_create(&(weir_producer){feed, start_feed, ask_feed});
}

/* ---- Each subscription gets a hot stream of its own ---- */

static void unref_held(void *held)
{
    weir_flux_unref(*(weir_flux **)held);
}

static weir_flux *afresh(weir_flux *source, weir_flux_fn make)
{
    static const weir_type holder = {"flux", sizeof(weir_flux *), .destroy = unref_held};
    return weir_flux_concat_map(weir_flux_just(weir_object(&holder, &source)), make, NULL);
}

weir_flux *shared(weir_flux *source)
{
    return afresh(source, share_in);
}

weir_flux *cached(weir_flux *source)
{
    return afresh(source, cache_in);
}

weir_flux *created(weir_flux *source)
{
    return afresh(source, create_in);
}

/* ---- A processor that changes nothing ---- */

struct relay {
    weir_subscription *input;
    const weir_subscriber *output;
};

static void relay_subscribe(void *relay, weir_subscription *subscription)
{
    ((struct relay *)relay)->input = subscription;
}

static void relay_next(void *relay, weir_value item)
{
    const weir_subscriber *output = ((struct relay *)relay)->output;
    output->next(output->context, item);
    meddle();
}

static void relay_complete(void *relay)
{
    const weir_subscriber *output = ((struct relay *)relay)->output;
    output->complete(output->context);
}

static void relay_error(void *relay, const weir_error *error)
{
    const weir_subscriber *output = ((struct relay *)relay)->output;
    output->error(output->context, error);
}

static void relay_request(void *relay, int64_t count)
{
    weir_request(((struct relay *)relay)->input, count);
}

static void relay_publish(void *relay, weir_scope *scope, const weir_subscriber *subscriber)
{
    ((struct relay *)relay)->output = subscriber;
    weir_subscription_begin(scope, subscriber, &(weir_subscription_hooks){relay, relay_request});
}

static weir_processor new_relay(void *context, weir_scope *scope)
{
    struct relay *relay = weir_scope_alloc(scope, sizeof *relay);
    return (weir_processor){{relay, relay_subscribe, relay_next, relay_complete, relay_error},
                            {relay, relay_publish}};
}

weir_flux *processed(weir_flux *source)
{
    return weir_flux_through(source, new_relay, NULL);
}

weir_flux *as_publisher(weir_flux *source)
{
    return weir_flux_from_publisher(weir_flux_to_publisher(source));
}

/* ---- There and back through a codec ---- */

weir_flux *as_json_lines(weir_flux *parcels)
{
    return weir_flux_decode_json_lines(weir_flux_encode_json_lines(parcels),
                                       &rules__parcel__descriptor, 0);
}

weir_flux *as_delimited(weir_flux *parcels)
{
    return weir_flux_decode_delimited(weir_flux_encode_delimited(parcels),
                                      &rules__parcel__descriptor, 0);
}
