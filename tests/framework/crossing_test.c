/* What holds for every way of crossing between threads, alone and one after another.
 * WEIR_TEST_ITEMS=10000000 makes the long run as long as it is promised to be. */
#include "support/heap.h"
#include "support/process.h"

#include <weir/weir.h>

#include <stdlib.h>

static weir_loop *far;
static weir_pool *pool;

/* ---- The ways. Each gives the items of `source`, in order. ---- */

static void same(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, item);
}

static weir_flux *subscribed_on(weir_flux *source, weir_scope *scope)
{
    return weir_flux_subscribe_on(source, far);
}

static weir_flux *map_section(void *context, weir_flux *items)
{
    return weir_flux_map(items, same, NULL);
}

static weir_flux *published_on(weir_flux *source, weir_scope *scope)
{
    return weir_flux_publish_on(source, far, map_section, NULL);
}

static weir_flux *mapped_in_parallel(weir_flux *source, weir_scope *scope)
{
    return weir_flux_parallel_map(source, pool, same, NULL, &(weir_parallelism){.concurrency = 64});
}

static weir_flux *call_pool(void *context, weir_value item, weir_scope *scope)
{
    return weir_mono_as_flux(weir_pool_call(pool, same, NULL, item));
}

static weir_flux *called_on_a_pool(weir_flux *source, weir_scope *scope)
{
    return weir_flux_flat_map_sequential(source, call_pool, NULL, 64);
}

static void open_iterator(void *state, void *context, weir_value source)
{
    *(weir_iterator **)state = weir_flux_iterate(weir_flux_ref(weir_as_pointer(source)), 0);
}

static void next_of_iterator(void *state, weir_sink *out)
{
    weir_value item;

    if (weir_iterator_next(*(weir_iterator **)state, &item))
        weir_emit(out, item);
    else
        weir_complete(out);
}

static void close_iterator(void *state)
{
    weir_error *error = weir_iterator_close(*(weir_iterator **)state);
    if (error)
        weir_fail_with(error);
}

static void unref_flux(void *flux)
{
    weir_flux_unref(flux);
}

static weir_flux *iterated_by_a_cursor(weir_flux *source, weir_scope *scope)
{
    static const weir_cursor cursor = {sizeof(weir_iterator *), open_iterator, next_of_iterator,
                                       close_iterator};
    weir_scope_defer(scope, unref_flux, source);
    return weir_pool_generate(pool, &cursor, NULL, weir_pointer(source));
}

static weir_flux *shared_and_retried(weir_flux *source, weir_scope *scope)
{
    return weir_flux_subscribe_on(weir_flux_retry(weir_flux_share(source, scope), 1), far);
}

static weir_flux *stream_the_question(void *state, weir_actor *self, weir_value source)
{
    return weir_flux_ref(weir_as_pointer(source));
}

static weir_flux *asked_of_an_actor(weir_flux *source, weir_scope *scope)
{
    static const weir_actor_type type = {.stream = stream_the_question};
    weir_actor *actor = weir_actor_spawn(scope, &type, &(weir_actor_options){.loop = far});
    weir_flux *replies = weir_actor_ask_stream(actor, weir_pointer(source));

    weir_scope_defer(weir_loop_scope(loop), unref_flux, source);
    weir_actor_unref(actor);
    return replies;
}

static weir_flux *(*const ways[])(weir_flux *source, weir_scope *scope) = {
    subscribed_on,        published_on,       mapped_in_parallel, called_on_a_pool,
    iterated_by_a_cursor, shared_and_retried, asked_of_an_actor,
};

/* ---- A stream of objects through them ---- */

struct reader {
    int64_t count, stop_at;
    weir_scope *scope;
    size_t peak_bytes;
    bool is_released;
};

static void box(void *context, weir_value number, weir_sink *out)
{
    weir_emit(out, WEIR_LIST(number));
}

static void read_item(void *context, weir_value item)
{
    struct reader *self = context;

    if (weir_as_int(weir_list_at(item, 0)) != self->count++)
        ck_abort_msg("item %lld is missing", (long long)self->count - 1);
    if (self->count % 509 == 0 && allocated_bytes() > self->peak_bytes)
        self->peak_bytes = allocated_bytes();
    if (self->count == self->stop_at)
        weir_scope_end(self->scope);
}

static void expect_no_error(void *context, const weir_error *error)
{
    ck_abort_msg("%s", error->message);
}

static void note_release(void *reader)
{
    ((struct reader *)reader)->is_released = true;
}

static bool is_released(void *reader)
{
    return ((struct reader *)reader)->is_released;
}

static void read_all(struct reader *reader, weir_flux *flux)
{
    weir_scope_defer(reader->scope, note_release, reader);
    weir_flux_subscribe(flux, reader->scope,
                        &(weir_subscriber){reader, .next = read_item, .error = expect_no_error});
    weir_loop_run_until(loop, is_released, reader, WEIR_FOREVER);
    ck_assert_int_eq(reader->count, reader->stop_at);
}

static weir_flux *endless_boxes(void)
{
    return weir_flux_map(weir_flux_range(0, INT64_MAX), box, NULL);
}

static void start_threads(void)
{
    use_real_clock();
    far = weir_loop_start("far");
    pool = weir_pool_new("crossing", 3, 0);
}

static void stop_threads(void)
{
    weir_loop_free(far);
    weir_pool_unref(pool);
}

TEST_EACH(a_long_stream_takes_constant_memory, WEIR_COUNT(ways))
{
    const char *knob = getenv("WEIR_TEST_ITEMS");

    start_threads();
    struct reader reader = {.stop_at = knob ? strtoll(knob, NULL, 10) : 20000,
                            .scope = weir_scope_new(weir_loop_scope(loop))};
    size_t before = allocated_bytes();

    read_all(&reader, ways[round](endless_boxes(), reader.scope));
    ck_assert_uint_lt(reader.peak_bytes, before + 2 * 1024 * 1024);
    stop_threads();
}

TEST_EACH(any_two_keep_the_order_and_let_go_when_their_scope_ends_in_mid_flight, WEIR_COUNT(ways))
{
    start_threads();
    for (size_t second = 0; second < WEIR_COUNT(ways); second++) {
        for (int64_t stop_at = 1; stop_at < 300; stop_at *= 16) {
            struct reader reader = {.stop_at = stop_at,
                                    .scope = weir_scope_new(weir_loop_scope(loop))};
            weir_flux *first = ways[round](endless_boxes(), reader.scope);

            read_all(&reader, ways[second](first, reader.scope));
        }
    }
    stop_threads();
}
