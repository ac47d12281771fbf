/* The named functions and error kinds. */
#include "replay.h"

#include <string.h>

#define FUNCTION_FAILED WEIR_UNKNOWN

static const char *const kinds[] = {
    [WEIR_ABORTED] = "boom",
    [WEIR_DATA_LOSS] = "bang",
    [FUNCTION_FAILED] = "fn",
    [WEIR_DEADLINE_EXCEEDED] = "timeout",
    [WEIR_RESOURCE_EXHAUSTED] = "overflow",
    [WEIR_NOT_FOUND] = "no_such_element",
    [WEIR_OUT_OF_RANGE] = "index_out_of_bounds",
};

weir_code code_of_kind(const char *kind)
{
    for (size_t code = 0; code < WEIR_COUNT(kinds); code++)
        if (kinds[code] && strcmp(kinds[code], kind) == 0)
            return (weir_code)code;
    return WEIR_OK;
}

const char *kind_of_code(weir_code code)
{
    return code < WEIR_COUNT(kinds) && kinds[code] ? kinds[code] : weir_code_name(code);
}

/* clang-format off */
enum which {
    ADD, MUL, MOD, DIV, FAIL_AT, SIZE, SUM, EVEN, LESS_THAN, GREATER_THAN, MAX, MIX, SUM_TO_20,
    COLLECT_LIST, COUNT, FIRST, LAST, JUST, RANGE, UPTO, NEVER_AT, DELAYED, TICKS, LATE_FAIL,
};

static const struct { const char *name, *families; } functions[] = {
    [ADD] = {"add", "F"}, [MUL] = {"mul", "F"}, [MOD] = {"mod", "F"}, [DIV] = {"div", "F"},
    [FAIL_AT] = {"fail_at", "FTI"}, [SIZE] = {"size", "F"}, [SUM] = {"sum", "FRA"},
    [EVEN] = {"even", "T"}, [LESS_THAN] = {"less_than", "T"},
    [GREATER_THAN] = {"greater_than", "T"},
    [MAX] = {"max", "R"}, [MIX] = {"mix", "R"}, [SUM_TO_20] = {"sum_to_20", "R"},
    [COLLECT_LIST] = {"collect_list", "A"}, [COUNT] = {"count", "A"}, [FIRST] = {"first", "A"},
    [LAST] = {"last", "A"},
    [JUST] = {"just", "I"}, [RANGE] = {"range", "I"}, [UPTO] = {"upto", "I"},
    [NEVER_AT] = {"never_at", "I"}, [DELAYED] = {"delayed", "I"}, [TICKS] = {"ticks", "I"},
    [LATE_FAIL] = {"late_fail", "I"},
};
/* clang-format on */

int find_function(enum family family, const char *name)
{
    for (size_t i = 0; i < WEIR_COUNT(functions); i++)
        if (strcmp(functions[i].name, name) == 0 && strchr(functions[i].families, (int)family))
            return (int)i;
    return -1;
}

static int64_t failing_if(bool fails, int64_t result)
{
    if (fails)
        weir_fail(FUNCTION_FAILED, "a function failed");
    return result;
}

/* a·b + c, wrapping as Java's long does. */
static int64_t multiply_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}

static int64_t modulo(int64_t x, int64_t k)
{
    return failing_if(k <= 0, k > 0 ? x % k : 0);
}

static int64_t sum_of(weir_value item)
{
    if (weir_type_of(item) == &weir_bool_type)
        return weir_as_bool(item);
    if (weir_type_of(item) != &weir_list_type)
        return weir_as_int(item);

    int64_t sum = 0;
    weir_list list = weir_as_list(item);
    for (size_t i = 0; i < list.count; i++)
        sum = multiply_add(1, sum, sum_of(list.items[i]));
    return sum;
}

static int64_t mapping(const struct function *function, weir_value item)
{
    int64_t k = function->k;
    switch (function->which) {
    case ADD:
        return multiply_add(1, weir_as_int(item), k);
    case MUL:
        return multiply_add(k, weir_as_int(item), 0);
    case MOD:
        return modulo(weir_as_int(item), k);
    case DIV:
        return failing_if(k <= 0, k > 0 ? weir_as_int(item) / k : 0);
    case FAIL_AT:
        return failing_if(weir_as_int(item) == k, weir_as_int(item));
    case SIZE:
        return (int64_t)weir_as_list(item).count;
    default:
        return sum_of(item);
    }
}

void apply_mapping(void *function, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(mapping(function, item)));
}

bool apply_predicate(void *function, weir_value item)
{
    const struct function *self = function;
    int64_t x = weir_as_int(item);

    switch (self->which) {
    case EVEN:
        return x % 2 == 0;
    case LESS_THAN:
        return x < self->k;
    case GREATER_THAN:
        return x > self->k;
    default:
        return failing_if(x == self->k, true);
    }
}

static int64_t reduction(const struct function *function, int64_t a, int64_t x)
{
    int64_t sum = multiply_add(1, a, x);
    switch (function->which) {
    case MAX:
        return a > x ? a : x;
    case MIX:
        return multiply_add(31, a, x) % 1009;
    default:
        return failing_if(function->which == SUM_TO_20 && sum > 20, sum);
    }
}

void apply_reducer(void *function, weir_value total, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(reduction(function, weir_as_int(total), sum_of(item))));
}

static weir_flux *bang(void)
{
    return weir_flux_error(code_of_kind("bang"), "bang");
}

weir_flux *apply_inner(void *function, weir_value item, weir_scope *scope)
{
    const struct function *self = function;
    int64_t x = weir_as_int(item), k = self->k;

    switch (self->which) {
    case JUST:
        return weir_flux_just(weir_int(multiply_add(1, x, k)));
    case RANGE:
        return weir_flux_range(multiply_add(10, x, 0), k);
    case UPTO:
        return weir_flux_range(x, modulo(x, k));
    case FAIL_AT:
        return x == k ? bang() : weir_flux_range(x, 2);
    case NEVER_AT:
        return x == k ? weir_flux_never() : weir_flux_just(item);
    case DELAYED:
        return weir_flux_delay_subscription(weir_flux_just(item),
                                            WEIR_MS(k * (1 + 7 * (x % 11) % 11)));
    case TICKS:
        return weir_flux_delay_elements(weir_flux_range(multiply_add(10, x, 0), 3),
                                        WEIR_MS(k + 3 * (x % 7)));
    default:
        return weir_flux_delay_subscription(x == k ? bang() : weir_flux_just(item),
                                            WEIR_MS(10 + 13 * (x % 5)));
    }
}

weir_flux *apply_aggregate(void *function, weir_value window, weir_scope *scope)
{
    weir_flux *items = weir_as_flux(window);

    switch (((const struct function *)function)->which) {
    case COLLECT_LIST:
        return weir_mono_as_flux(weir_flux_collect_list(items));
    case COUNT:
        return weir_mono_as_flux(weir_flux_count(items));
    case FIRST:
        return weir_mono_as_flux(weir_flux_next(items));
    case LAST:
        return weir_flux_take_last(items, 1);
    default:
        return weir_mono_as_flux(weir_flux_reduce(items, weir_int(0), apply_reducer, function));
    }
}
