/* From a node's JSON to its Flux. A table gives each node's shape, and the call that it stands for.
 */
#include "replay.h"

#include <string.h>

/* A node's arguments, by kind, each kind in order. They last as long as the case. */
struct node {
    weir_scope *scope;
    int64_t n[3];
    struct function f[2];
    weir_code code; /* of the error that it names, if any */
    int choice;
    weir_value *values;
    size_t value_count;
    weir_flux **in;
    size_t in_count;
    size_t subscriptions;
};

static void unref(void *flux)
{
    weir_flux_unref(flux);
}

/* For a node whose inputs are used later, and again. */
static weir_flux *deferred(struct node *node, weir_flux_defer_fn make)
{
    for (size_t i = 0; i < node->in_count; i++)
        weir_scope_defer(node->scope, unref, node->in[i]);
    return weir_flux_defer(make, node);
}

static weir_flux *next_input(void *context, weir_scope *scope)
{
    struct node *node = context;
    size_t index = node->subscriptions++;
    return weir_flux_ref(node->in[index < node->in_count ? index : node->in_count - 1]);
}

/* The zip of the subscribers, whose delays and counts alternate in `values`. */
static weir_flux *listen_to(weir_flux *shared, const struct node *node, weir_scope *scope)
{
    size_t count = node->value_count / 2;
    weir_flux **listeners = weir_scope_alloc(scope, count * sizeof *listeners);

    for (size_t i = 0; i < count; i++) {
        weir_flux *items =
            weir_flux_on_error_return(weir_flux_ref(shared), WEIR_ANY_CODE, weir_int(999));
        weir_mono *list =
            weir_flux_collect_list(weir_flux_take(items, weir_as_int(node->values[2 * i + 1])));
        listeners[i] = weir_flux_delay_subscription(weir_mono_as_flux(list),
                                                    WEIR_MS(weir_as_int(node->values[2 * i])));
    }
    weir_flux_unref(shared);
    return weir_flux_zip_all(listeners, count);
}

static weir_flux *shared(void *context, weir_scope *scope)
{
    struct node *node = context;
    return listen_to(weir_flux_share(weir_flux_ref(node->in[0]), node->scope), node, scope);
}

static weir_flux *cached(void *context, weir_scope *scope)
{
    struct node *node = context;
    size_t history = node->n[0] < 0 ? WEIR_ALL_HISTORY : (size_t)node->n[0];
    return listen_to(weir_flux_cache(weir_flux_ref(node->in[0]), node->scope, history), node,
                     scope);
}

static void count_on(void *state, weir_sink *out)
{
    struct node *copy = state;
    int64_t *next = &copy->n[0], step = copy->n[1], *left = &copy->n[2];

    if ((*left)-- > 0) {
        *next += step;
        weir_emit(out, weir_int(*next - step));
    } else if (copy->code == WEIR_OK) {
        weir_complete(out);
    } else {
        weir_fail(copy->code, "generate ended with an error");
    }
}

static weir_flux *second_input(void *context, const weir_error *error, weir_scope *scope)
{
    return weir_flux_ref(((struct node *)context)->in[1]);
}

static weir_flux *resuming(struct node *node)
{
    weir_scope_defer(node->scope, unref, node->in[1]);
    return weir_flux_on_error_resume(node->in[0], WEIR_ANY_CODE, second_input, node);
}

static int descending(void *context, weir_value left, weir_value right)
{
    return weir_value_compare(right, left);
}

static void key_of_group(void *context, weir_value group, weir_sink *out)
{
    weir_emit(out, weir_group_key(group));
}

static weir_flux *key_and_aggregate(void *function, weir_value group, weir_scope *scope)
{
    return weir_flux_zip(weir_flux_just(weir_group_key(group)),
                         apply_aggregate(function, group, scope));
}

/* `first` cancels its group, whose key then comes again: only the first group of a key counts. */
static weir_flux *grouped(struct node *node)
{
    weir_flux *groups = weir_flux_group_by(node->in[0], apply_mapping, &node->f[0]);
    groups = weir_flux_distinct(groups, key_of_group, NULL);
    groups = weir_flux_flat_map_limited(groups, key_and_aggregate, &node->f[1], WEIR_UNBOUNDED);
    return weir_flux_sort(groups, NULL, NULL);
}

/* In a shape: n is an integer; F, T (a predicate), I, R and A are functions; e is an error kind,
 * E one or "complete"; o is an order, h an overflow strategy; L is a list of integers, S of
 * subscribers; P is a node, and * one or more. */
#define P node->in[0]
#define Q node->in[1]
#define ALL node->in, node->in_count
#define VALUES node->values, node->value_count
#define N(i) node->n[i]
#define V(i) weir_int(N(i))
#define MS(i) WEIR_MS(N(i))
#define SLOTS (N(0) ? N(0) : WEIR_UNBOUNDED)
#define F apply_mapping, node->f
#define PRED apply_predicate, node->f
#define RED apply_reducer, node->f
#define INNER apply_inner, node->f
#define AGG apply_aggregate, node->f
#define MONO weir_mono_as_flux

/* clang-format off */
#define NODES(X) \
    X(just, "n", weir_flux_just(V(0))) \
    X(from_array, "L", weir_flux_from_array(VALUES)) \
    X(range, "nn", weir_flux_range(N(0), N(1))) \
    X(empty, "", weir_flux_empty()) \
    X(never, "", weir_flux_never()) \
    X(error, "e", weir_flux_error(node->code, "the source failed")) \
    X(generate, "nnnE", WEIR_GENERATE(*node, count_on)) \
    X(interval, "nn", weir_flux_interval_after(MS(0), MS(1))) \
    X(defer, "*", deferred(node, next_input)) \
    X(map, "FP", weir_flux_map(P, F)) \
    X(filter, "TP", weir_flux_filter(P, PRED)) \
    X(index, "P", weir_flux_index(P)) \
    X(scan, "RP", weir_flux_scan(P, weir_none(), RED)) \
    X(scan_seed, "RnP", weir_flux_scan(P, V(0), RED)) \
    X(take, "nP", weir_flux_take(P, N(0))) \
    X(take_while, "TP", weir_flux_take_while(P, PRED)) \
    X(take_until, "TP", weir_flux_take_until(P, PRED)) \
    X(skip, "nP", weir_flux_skip(P, N(0))) \
    X(skip_while, "TP", weir_flux_skip_while(P, PRED)) \
    X(skip_last, "nP", weir_flux_skip_last(P, N(0))) \
    X(distinct, "FP", weir_flux_distinct(P, F)) \
    X(distinct_until_changed, "FP", weir_flux_distinct_until_changed(P, F)) \
    X(limit_rate, "nP", weir_flux_limit_rate(P, N(0))) \
    X(count, "P", MONO(weir_flux_count(P))) \
    X(collect_list, "P", MONO(weir_flux_collect_list(P))) \
    X(reduce, "RP", MONO(weir_flux_reduce(P, weir_none(), RED))) \
    X(reduce_seed, "RnP", MONO(weir_flux_reduce(P, V(0), RED))) \
    X(take_last, "nP", weir_flux_take_last(P, N(0))) \
    X(sort, "oP", weir_flux_sort(P, node->choice ? descending : NULL, NULL)) \
    X(any, "TP", MONO(weir_flux_any(P, PRED))) \
    X(all, "TP", MONO(weir_flux_all(P, PRED))) \
    X(next, "P", MONO(weir_flux_next(P))) \
    X(last, "P", MONO(weir_flux_last(P))) \
    X(last_or, "nP", MONO(weir_flux_last_or(P, V(0)))) \
    X(single, "P", MONO(weir_flux_single(P))) \
    X(single_or, "nP", MONO(weir_flux_single_or(P, V(0)))) \
    X(element_at, "nP", MONO(weir_flux_element_at(P, N(0)))) \
    X(element_at_or, "nnP", MONO(weir_flux_element_at_or(P, N(0), V(1)))) \
    X(then, "P", MONO(weir_flux_then(P))) \
    X(group_by, "FAP", grouped(node)) \
    X(concat, "*", weir_flux_concat_all(ALL)) \
    X(start_with, "LP", weir_flux_start_with(P, VALUES)) \
    X(then_many, "PP", weir_flux_then_many(P, Q)) \
    X(default_if_empty, "nP", weir_flux_default_if_empty(P, V(0))) \
    X(switch_if_empty, "PP", weir_flux_switch_if_empty(P, Q)) \
    X(on_error_return, "nP", weir_flux_on_error_return(P, WEIR_ANY_CODE, V(0))) \
    X(on_error_resume, "PP", resuming(node)) \
    X(repeat, "nP", weir_flux_repeat(P, N(0))) \
    X(retry, "nP", weir_flux_retry(P, N(0))) \
    X(flat_map, "InP", weir_flux_flat_map_limited(P, INNER, SLOTS)) \
    X(flat_map_sequential, "InP", weir_flux_flat_map_sequential(P, INNER, SLOTS)) \
    X(concat_map, "IP", weir_flux_concat_map(P, INNER)) \
    X(switch_map, "IP", weir_flux_switch_map(P, INNER)) \
    X(merge, "*", weir_flux_merge_all(ALL)) \
    X(zip, "*", weir_flux_zip_all(ALL)) \
    X(combine_latest, "*", weir_flux_combine_latest_all(ALL)) \
    X(join, "nnPP", weir_flux_join(P, Q, MS(0), MS(1))) \
    X(first_with_signal, "*", weir_flux_first_with_signal_all(ALL)) \
    X(first_with_value, "*", weir_flux_first_with_value_all(ALL)) \
    X(buffer, "nP", weir_flux_buffer(P, N(0))) \
    X(buffer_skip, "nnP", weir_flux_buffer_skip(P, N(0), N(1))) \
    X(window, "nnAP", weir_flux_concat_map(weir_flux_window_skip(P, N(0), N(1)), AGG)) \
    X(buffer_time, "nP", weir_flux_buffer_time(P, MS(0))) \
    X(window_time, "nAP", weir_flux_concat_map(weir_flux_window_time(P, MS(0)), AGG)) \
    X(buffer_timeout, "nnP", weir_flux_buffer_timeout(P, N(0), MS(1))) \
    X(delay_subscription, "nP", weir_flux_delay_subscription(P, MS(0))) \
    X(delay_elements, "nP", weir_flux_delay_elements(P, MS(0))) \
    X(timeout, "nP", weir_flux_timeout(P, MS(0))) \
    X(timeout_fallback, "nPP", weir_flux_timeout_fallback(P, MS(0), Q)) \
    X(sample, "nP", weir_flux_sample(P, MS(0))) \
    X(sample_timeout, "nP", weir_flux_sample_timeout(P, MS(0))) \
    X(on_backpressure_buffer, "P", weir_flux_on_backpressure_buffer(P)) \
    X(on_backpressure_buffer_max, "nhP", \
      weir_flux_on_backpressure_buffer_max(P, N(0), (weir_overflow)node->choice)) \
    X(on_backpressure_latest, "P", weir_flux_on_backpressure_latest(P)) \
    X(on_backpressure_drop, "P", weir_flux_on_backpressure_drop(P)) \
    X(on_backpressure_error, "P", weir_flux_on_backpressure_error(P)) \
    X(share, "SP", deferred(node, shared)) \
    X(cache, "nSP", deferred(node, cached))

#define DEFINE(name, shape, flux) static weir_flux *make_##name(struct node *node) { return flux; }
#define ENTRY(name, shape, flux) {#name, shape, make_##name},

NODES(DEFINE)

static const struct kind {
    const char *name, *shape;
    weir_flux *(*make)(struct node *node);
} kinds[] = {NODES(ENTRY)};
/* clang-format on */

/* ---- Reading arguments. Each function returns false if they are malformed. ---- */

struct reader {
    struct replay *replay;
    const json_t *array;
    size_t at;
    struct node *node;
    size_t integers, functions;
};

static const json_t *take(struct reader *reader)
{
    return json_array_get(reader->array, reader->at++);
}

static const char *take_word(struct reader *reader)
{
    const char *word = json_string_value(take(reader));
    return word ? word : "";
}

static bool take_integer(struct reader *reader, int64_t *integer)
{
    const json_t *json = take(reader);
    *integer = json_integer_value(json);
    return json_is_integer(json);
}

static bool take_function(struct reader *reader, enum family family)
{
    struct function *function = &reader->node->f[reader->functions++];
    function->which = find_function(family, take_word(reader));
    return function->which >= 0 &&
           (family == REDUCER || family == AGGREGATE || take_integer(reader, &function->k));
}

static bool take_choice(struct reader *reader, const char *const *words, size_t count)
{
    const char *word = take_word(reader);
    for (reader->node->choice = 0; reader->node->choice < (int)count; reader->node->choice++)
        if (strcmp(words[reader->node->choice], word) == 0)
            return true;
    return false;
}

static bool take_kind(struct reader *reader, bool may_complete)
{
    const char *word = take_word(reader);
    reader->node->code = code_of_kind(word);
    return reader->node->code != WEIR_OK || (may_complete && strcmp(word, "complete") == 0);
}

static bool take_values(struct reader *reader, size_t width)
{
    const json_t *list = take(reader);
    struct node *node = reader->node;

    node->value_count = json_array_size(list) * width;
    node->values = weir_scope_alloc(node->scope, node->value_count * sizeof *node->values);
    for (size_t i = 0; i < node->value_count; i++) {
        const json_t *element = json_array_get(list, i / width);
        const json_t *integer = width > 1 ? json_array_get(element, i % width) : element;
        if (!json_is_integer(integer))
            return false;
        node->values[i] = weir_int(json_integer_value(integer));
    }
    return json_is_array(list);
}

static bool take_inputs(struct reader *reader, bool all)
{
    do {
        if (reader->at >= json_array_size(reader->array))
            return false;
        reader->node->in[reader->node->in_count++] = build_node(reader->replay, take(reader));
    } while (all && reader->at < json_array_size(reader->array));
    return true;
}

static bool take_argument(struct reader *reader, char letter)
{
    static const char *const orders[] = {"asc", "desc"};
    static const char *const strategies[] = {
        [WEIR_OVERFLOW_ERROR] = "error",
        [WEIR_OVERFLOW_DROP_OLDEST] = "drop_oldest",
        [WEIR_OVERFLOW_DROP_LATEST] = "drop_latest",
    };
    switch (letter) {
    case 'n':
        return take_integer(reader, &reader->node->n[reader->integers++]);
    case 'e':
    case 'E':
        return take_kind(reader, letter == 'E');
    case 'o':
        return take_choice(reader, orders, WEIR_COUNT(orders));
    case 'h':
        return take_choice(reader, strategies, WEIR_COUNT(strategies));
    case 'L':
    case 'S':
        return take_values(reader, letter == 'S' ? 2 : 1);
    case 'P':
    case '*':
        return take_inputs(reader, letter == '*');
    default:
        return take_function(reader, (enum family)letter);
    }
}

static bool take_arguments(struct reader *reader, const char *shape)
{
    for (; *shape; shape++)
        if (!take_argument(reader, *shape))
            return false;
    return reader->at == json_array_size(reader->array);
}

weir_flux *build_node(struct replay *replay, const json_t *json)
{
    weir_scope *scope = weir_loop_scope(replay->loop);
    struct node *node = weir_scope_alloc(scope, sizeof *node);
    struct reader reader = {.replay = replay, .array = json, .node = node};
    const char *name = take_word(&reader);
    const struct kind *kind = kinds;

    node->scope = scope;
    node->in = weir_scope_alloc(scope, json_array_size(json) * sizeof *node->in);
    while (kind < kinds + WEIR_COUNT(kinds) && strcmp(kind->name, name) != 0)
        kind++;
    if (kind == kinds + WEIR_COUNT(kinds))
        note_fault(replay, "there is no node \"%s\"", name);
    else if (take_arguments(&reader, kind->shape))
        return kind->make(node);
    else
        note_fault(replay, "the arguments of \"%s\" are malformed", name);

    for (size_t i = 0; i < node->in_count; i++)
        weir_flux_unref(node->in[i]);
    return weir_flux_never();
}
