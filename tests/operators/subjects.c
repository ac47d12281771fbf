#include "subjects.h"
#include "hot_subjects.h"

/* ---- Callbacks. Each reads its arguments, and lets the suite meddle. ---- */

static int64_t id_of(weir_value item)
{
    meddle();
    return inspect(item);
}

static void same(void *context, weir_value item, weir_sink *out)
{
    id_of(item);
    weir_emit(out, item);
}

static void text_key(void *context, weir_value item, weir_sink *out)
{
    char key[] = {(char)('a' + id_of(item) / 2 % 3), '\0'};
    weir_emit(out, weir_string(key));
}

static bool is_odd(void *context, weir_value item)
{
    return id_of(item) % 2;
}

static bool is_early(void *context, weir_value item)
{
    return id_of(item) < 3;
}

static bool is_valid(void *context, weir_value item)
{
    return id_of(item) >= 0;
}

static bool is_invalid(void *context, weir_value item)
{
    return id_of(item) < 0;
}

static void newer(void *context, weir_value total, weir_value item, weir_sink *out)
{
    weir_emit(out, item);
    id_of(total);
}

static int descending(void *context, weir_value left, weir_value right)
{
    return id_of(left) < id_of(right) ? 1 : -1;
}

static void look(void *context, weir_value item)
{
    id_of(item);
}

static void act(void *context)
{
    meddle();
}

static void act_on_request(void *context, int64_t count)
{
    if (count > 1) /* the suite asks for one at a time, so this cannot recur */
        meddle();
}

static void act_on_error(void *context, const weir_error *error)
{
    meddle();
}

static void point_at(void *item, weir_value ignored, weir_sink *out)
{
    weir_emit(out, *(weir_value *)item);
}

/* Inner streams of each kind: known items, ones that point at the scope, late ones and none. */
static weir_flux *inner(void *context, weir_value item, weir_scope *scope)
{
    switch (id_of(item) % 4) {
    case 0:
        return weir_flux_of(item, item);
    case 1: {
        weir_value *slot = weir_scope_alloc(scope, sizeof *slot);
        *slot = item;
        return weir_flux_map(witnessed(weir_flux_range(0, 3)), point_at, slot);
    }
    case 2:
        return weir_flux_delay_subscription(weir_flux_just(item), WEIR_MS(1));
    default:
        return weir_flux_empty();
    }
}

static weir_mono *inner_mono(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_next(inner(context, item, scope));
}

static weir_flux *children(void *context, weir_value item, weir_scope *scope)
{
    return id_of(item) == 1 ? parcels(weir_flux_range(2, 2)) : weir_flux_empty();
}

static weir_flux *contents(void *context, weir_value lane, weir_scope *scope)
{
    meddle();
    return weir_as_flux(lane);
}

static weir_flux *head(void *context, weir_value lane, weir_scope *scope)
{
    return weir_flux_take(contents(context, lane, scope), 1);
}

static weir_flux *few(void)
{
    return parcels(weir_flux_range(0, 3));
}

static weir_flux *recover(void *context, const weir_error *error, weir_scope *scope)
{
    meddle();
    return few();
}

static weir_flux *rest(void *context, weir_value last, weir_scope *scope)
{
    return parcels(weir_flux_range(id_of(last) + 1, 2));
}

static weir_error *rename_error(void *context, const weir_error *error)
{
    meddle();
    return weir_error_wrap(weir_error_ref(error), "renamed");
}

static void unref(void *flux)
{
    weir_flux_unref(flux);
}

static void *held(weir_flux *source)
{
    weir_scope_defer(weir_loop_scope(loop), unref, source);
    return source;
}

static weir_flux *again(void *source, weir_scope *scope)
{
    meddle();
    return weir_flux_ref(source);
}

static void *acquire(void *source)
{
    meddle();
    return source;
}

static void count_up(void *state, weir_sink *out)
{
    int64_t *next = state;
    meddle();
    weir_emit(out, weir_int(*next));
    if (++*next == 40)
        weir_complete(out);
}

static void *open_cursor(void *context)
{
    return weir_raised ? NULL : weir_alloc(sizeof(int64_t));
}

static bool advance(void *cursor, weir_value *item)
{
    meddle();
    *item = weir_int((*(int64_t *)cursor)++);
    return item->as.integer < 40;
}

static void call(void *context, weir_sink *out)
{
    meddle();
    weir_emit(out, weir_string("called"));
}

/* For a source, which has no use for the one that it is given. */
static weir_flux *instead(weir_flux *source, weir_flux *other)
{
    weir_flux_unref(source);
    return other;
}

static weir_flux *later(int ms)
{
    return witnessed(weir_mono_as_flux(weir_mono_delay(WEIR_MS(ms))));
}

#define S source
#define TWIN weir_flux_ref(source)
#define NEVER witnessed(weir_flux_never())
#define MONO weir_mono_as_flux
#define FIRST(source) weir_flux_next(source)
#define VALUE weir_string("fallback")
#define MS WEIR_MS
#define SOURCE (MASKS | STOPS)
#define FLATTEN(lanes) weir_flux_flat_map(lanes, contents, NULL)

/* clang-format off */
#define SUBJECTS(X) \
    HOT_SUBJECTS(X) \
    X(just, SOURCE, instead(S, weir_flux_just(VALUE))) \
    X(from_array, SOURCE, instead(S, weir_flux_of(VALUE, VALUE, VALUE))) \
    X(range, 0, S) \
    X(generate, SOURCE, instead(S, weir_flux_generate(&(int64_t){0}, sizeof(int64_t), count_up))) \
    X(from_iterable, SOURCE, instead(S, \
      weir_flux_from_iterable(&(weir_iterable){NULL, open_cursor, advance, weir_free}))) \
    X(from_callable, SOURCE, instead(S, MONO(weir_mono_from_callable(call, NULL)))) \
    X(interval, SOURCE | PACED, instead(S, ticks(1, 5))) \
    X(defer, 0, weir_flux_defer(again, held(S))) \
    X(using, 0, weir_flux_using(acquire, again, NULL, held(S))) \
    X(map, 0, weir_flux_map(S, same, NULL)) \
    X(filter, 0, weir_flux_filter(S, is_odd, NULL)) \
    X(take, SOURCE, weir_flux_take(S, 3)) \
    X(take_many, 0, weir_flux_take(S, INT64_MAX - 1)) \
    X(take_while, 0, weir_flux_take_while(S, is_valid, NULL)) \
    X(take_while_early, SOURCE, weir_flux_take_while(S, is_early, NULL)) \
    X(take_until, 0, weir_flux_take_until(S, is_invalid, NULL)) \
    X(take_until_odd, SOURCE, weir_flux_take_until(S, is_odd, NULL)) \
    X(skip, 0, weir_flux_skip(S, 2)) \
    X(skip_while, 0, weir_flux_skip_while(S, is_early, NULL)) \
    X(skip_until, 0, weir_flux_skip_until(S, is_odd, NULL)) \
    X(skip_last, 0, weir_flux_skip_last(S, 2)) \
    X(distinct, 0, weir_flux_distinct(S, text_key, NULL)) \
    X(distinct_items, HOARDS, weir_flux_distinct(S, NULL, NULL)) \
    X(distinct_until_changed, 0, weir_flux_distinct_until_changed(S, text_key, NULL)) \
    X(scan, 0, weir_flux_scan(S, weir_none(), newer, NULL)) \
    X(scan_seed, 0, weir_flux_scan(S, VALUE, newer, NULL)) \
    X(index, 0, weir_flux_index(S)) \
    X(timestamp, 0, weir_flux_timestamp(S)) \
    X(elapsed, 0, weir_flux_elapsed(S)) \
    X(reduce, 0, MONO(weir_flux_reduce(S, weir_none(), newer, NULL))) \
    X(count, 0, MONO(weir_flux_count(S))) \
    X(collect_list, HOARDS, MONO(weir_flux_collect_list(S))) \
    X(collect_map, 0, MONO(weir_flux_collect_map(S, text_key, same, NULL))) \
    X(collect_set, HOARDS, MONO(weir_flux_collect_set(S))) \
    X(sort, HOARDS, weir_flux_sort(S, descending, NULL)) \
    X(take_last, 0, weir_flux_take_last(S, 3)) \
    X(next, SOURCE, MONO(FIRST(S))) \
    X(last, 0, MONO(weir_flux_last(S))) \
    X(single, SOURCE, MONO(weir_flux_single_or(S, VALUE))) \
    X(element_at, SOURCE, MONO(weir_flux_element_at(S, 2))) \
    X(any, SOURCE, MONO(weir_flux_any(S, is_odd, NULL))) \
    X(all, 0, MONO(weir_flux_all(S, is_valid, NULL))) \
    X(has_elements, SOURCE, MONO(weir_flux_has_elements(S))) \
    X(then, 0, MONO(weir_flux_then(S))) \
    X(flat_map, 0, weir_flux_flat_map(S, inner, NULL)) \
    X(flat_map_limited, 0, weir_flux_flat_map_limited(S, inner, NULL, 2)) \
    X(flat_map_sequential, 0, weir_flux_flat_map_sequential(S, inner, NULL, 3)) \
    X(concat_map, 0, weir_flux_concat_map(S, inner, NULL)) \
    X(switch_map, PACED, weir_flux_switch_map(S, inner, NULL)) \
    X(flat_map_iterable, 0, weir_flux_flat_map_iterable(weir_flux_buffer(S, 50))) \
    X(delay_until, 0, weir_flux_delay_until(S, inner, NULL)) \
    X(expand, HOARDS, weir_flux_expand(S, children, NULL)) \
    X(concat, 0, weir_flux_concat(few(), S, few())) \
    X(then_many, 0, weir_flux_then_many(S, few())) \
    X(switch_if_empty, 0, weir_flux_switch_if_empty(S, few())) \
    X(repeat, 0, weir_flux_repeat(S, 1)) \
    X(zip, 0, weir_flux_zip(TWIN, S)) \
    X(zip_with, 0, weir_flux_zip_with(TWIN, S, newer, NULL)) \
    X(merge, 0, weir_flux_merge(TWIN, S)) \
    X(merge_sequential, 0, weir_flux_merge_sequential(TWIN, S)) \
    X(combine_latest, PACED, weir_flux_combine_latest(few(), S)) \
    X(with_latest_from, 0, weir_flux_with_latest_from(S, few())) \
    X(join, PACED, weir_flux_join(few(), S, MS(5), 0)) \
    X(first_with_signal, 0, weir_flux_first_with_signal(NEVER, S, NEVER)) \
    X(first_with_value, MASKS, weir_flux_first_with_value(weir_flux_empty(), S, later(900))) \
    X(take_until_other, 0, weir_flux_take_until_other(S, NEVER)) \
    X(skip_until_other, PACED, weir_flux_skip_until_other(S, later(2))) \
    X(buffer, 0, weir_flux_buffer(S, 3)) \
    X(buffer_overlapping, 0, weir_flux_buffer_skip(S, 3, 1)) \
    X(buffer_with_gaps, 0, weir_flux_buffer_skip(S, 2, 3)) \
    X(buffer_time, HOARDS, weir_flux_buffer_time(S, MS(2))) \
    X(buffer_timeout, 0, weir_flux_buffer_timeout(S, 3, MS(2))) \
    X(buffer_by, PACED | HOARDS | SOURCE, weir_flux_buffer_by(S, witnessed(ticks(2, 4)))) \
    X(buffer_until, 0, weir_flux_buffer_until(S, is_odd, NULL)) \
    X(window, 0, FLATTEN(weir_flux_window(S, 3))) \
    X(window_overlapping, 0, weir_flux_concat_map(weir_flux_window_skip(S, 3, 1), contents, NULL)) \
    X(window_heads, 0, weir_flux_concat_map(weir_flux_window_skip(S, 2, 3), head, NULL)) \
    X(window_outliving, SOURCE, FLATTEN(weir_flux_take(weir_flux_window(S, 2), 2))) \
    X(window_unheeded, 0, weir_flux_window(S, 2)) \
    X(window_time, 0, weir_flux_concat_map(weir_flux_window_time(S, MS(2)), contents, NULL)) \
    X(group_by, 0, FLATTEN(weir_flux_group_by(S, text_key, NULL))) \
    X(group_heads, PACED, weir_flux_flat_map(weir_flux_group_by(S, text_key, NULL), head, NULL)) \
    X(delay_subscription, 0, weir_flux_delay_subscription(S, MS(1))) \
    X(delay_elements, 0, weir_flux_delay_elements(S, MS(1))) \
    X(timeout, PACED, weir_flux_timeout(S, MS(3))) \
    X(timeout_fallback, PACED | MASKS, weir_flux_timeout_fallback(S, MS(3), few())) \
    X(idle_timeout, 0, weir_flux_idle_timeout(S, MS(3))) \
    X(take_for, PACED | MASKS, weir_flux_take_for(S, MS(3))) \
    X(sample, PACED, weir_flux_sample(S, MS(2))) \
    X(sample_by, PACED | SOURCE, weir_flux_sample_by(S, witnessed(ticks(2, 4)))) \
    X(sample_first, PACED, weir_flux_sample_first(S, MS(2))) \
    X(sample_timeout, 0, weir_flux_sample_timeout(S, MS(2))) \
    X(on_backpressure_buffer, 0, weir_flux_on_backpressure_buffer(S)) \
    X(on_backpressure_buffer_max, PACED, \
      weir_flux_on_backpressure_buffer_max(S, 2, WEIR_OVERFLOW_ERROR)) \
    X(on_backpressure_latest, PACED, weir_flux_on_backpressure_latest(S)) \
    X(on_backpressure_drop, PACED, weir_flux_on_backpressure_drop(S)) \
    X(on_backpressure_error, PACED, weir_flux_on_backpressure_error(S)) \
    X(limit_rate, 0, weir_flux_limit_rate(S, 4)) \
    X(on_error_return, MASKS, weir_flux_on_error_return(S, WEIR_ANY_CODE, VALUE)) \
    X(on_error_resume, MASKS, weir_flux_on_error_resume(S, WEIR_ANY_CODE, recover, NULL)) \
    X(on_error_map, 0, weir_flux_on_error_map(S, rename_error, NULL)) \
    X(retry, 0, weir_flux_retry(S, 2)) \
    X(retry_when, 0, weir_flux_retry_when(S, &(weir_retry){.max_retries = 2, .backoff = MS(1)})) \
    X(resume, MASKS, weir_flux_resume(S, rest, NULL, &(weir_retry){.max_retries = 2})) \
    X(tap, 0, weir_flux_tap(S, &(weir_tap){NULL, act, act_on_request, look, act, act_on_error})) \
    X(checkpoint, 0, weir_flux_checkpoint(S, "here")) \
    X(with_deadline, PACED, weir_flux_with_deadline(S, WEIR_SECONDS(100))) \
    X(mono_flat_map, SOURCE, MONO(weir_mono_flat_map(FIRST(S), inner_mono, NULL))) \
    X(mono_zip_when, SOURCE, MONO(weir_mono_zip_when(FIRST(S), inner_mono, NULL))) \
    X(mono_when, SOURCE, MONO(weir_mono_when(FIRST(TWIN), FIRST(S))))

#define DEFINE(name, traits, flux) static weir_flux *apply_##name(weir_flux *source) { return flux; }
#define ENTRY(name, traits, flux) {#name, traits, apply_##name},

SUBJECTS(DEFINE)

const struct subject subjects[] = {SUBJECTS(ENTRY)};
/* clang-format on */

const size_t subject_count = WEIR_COUNT(subjects);
