#include "witness.h"

#include <unistd.h>

static char events[256];

static void note(void *event)
{
    size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%s%s", used ? " " : "", (const char *)event);
}

TEST(an_array_is_copied_when_the_recipe_is_built)
{
    char word[] = "first";
    weir_flux *flux = weir_flux_of(weir_string(word), weir_int(2));
    word[0] = '?';
    assert_gives(flux, "\"first\" 2 complete");
    assert_gives(weir_flux_from_array(NULL, 0), "complete");
}

TEST(a_range_may_end_at_the_greatest_integer_but_not_past_it)
{
    assert_gives(weir_flux_range(INT64_MAX - 1, 2),
                 "9223372036854775806 9223372036854775807 complete");
    assert_gives(weir_flux_range(INT64_MAX, 2), "error(invalid_argument)");
}

static void count_to_three(void *state, weir_sink *out)
{
    int *count = state;
    weir_emit(out, weir_int(++*count));
    if (*count >= 3)
        weir_complete(out);
}

TEST(generate_gives_each_subscription_its_own_state_unless_it_has_no_size)
{
    int count = 0;
    assert_gives(weir_flux_repeat(WEIR_GENERATE(count, count_to_three), 1), "1 2 3 1 2 3 complete");
    ck_assert_int_eq(count, 0);

    weir_probe *probe = probe_with(weir_flux_generate(&count, 0, count_to_three), 2);
    ck_assert_int_eq(count, 2);
    weir_probe_free(probe);
}

static void do_nothing(void *state, weir_sink *out)
{
}

static void emit_twice(void *state, weir_sink *out)
{
    weir_emit(out, weir_int(1));
    weir_emit(out, weir_int(2));
}

TEST(a_generator_that_emits_nothing_or_twice_is_an_error)
{
    assert_gives(weir_flux_generate(NULL, 0, do_nothing), "error(internal)");
    assert_gives(weir_flux_generate(NULL, 0, emit_twice), "1 error(internal)");
}

static void *open_letters(void *text)
{
    const char **cursor = weir_alloc(sizeof *cursor);
    *cursor = text;
    note("open");
    return (void *)cursor;
}

static bool next_tail(void *cursor, weir_value *item)
{
    const char **at = cursor;
    bool has_more = *(*at)++;
    *item = weir_string(*at - 1);
    return has_more;
}

static void close_letters(void *cursor)
{
    note("close");
    weir_free(cursor);
}

TEST(an_iterable_is_opened_and_closed_for_each_subscription)
{
    weir_flux *tails =
        weir_flux_from_iterable(&(weir_iterable){"ab", open_letters, next_tail, close_letters});
    assert_gives(weir_flux_take(weir_flux_repeat(tails, 5), 3), "\"ab\" \"b\" \"ab\" complete");
    ck_assert_str_eq(events, "open close open close");
}

static void *acquire(void *fails)
{
    note("acquire");
    if (fails)
        weir_fail(WEIR_UNAVAILABLE, "none is free");
    return "release";
}

static weir_flux *use_and_fail(void *resource, weir_scope *scope)
{
    return failing(weir_flux_range(0, 1), WEIR_ABORTED);
}

TEST(a_resource_is_released_before_the_next_attempt_acquires_it)
{
    assert_gives(weir_flux_retry(weir_flux_using(acquire, use_and_fail, note, NULL), 1),
                 "0 0 error(aborted)");
    ck_assert_str_eq(events, "acquire release acquire release");
}

TEST(a_resource_that_was_not_acquired_is_not_released)
{
    assert_gives(weir_flux_using(acquire, use_and_fail, note, "fails"), "error(unavailable)");
    ck_assert_str_eq(events, "acquire");
}

static weir_flux *nothing_at_all(void *context, weir_scope *scope)
{
    return NULL;
}

TEST(a_callback_that_returns_null_is_an_error)
{
    assert_gives(weir_flux_defer(nothing_at_all, NULL), "error(internal)");
}

static weir_value supply(void *text)
{
    note("supplied");
    return text ? weir_string(text) : weir_none();
}

TEST(a_mono_calls_its_supplier_only_when_asked)
{
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_mono_as_flux(weir_mono_from_supplier(supply, "x")));
    ck_assert_str_eq(events, "");
    weir_probe_request(probe, 5);
    assert_signals(probe, "\"x\" complete");
    ck_assert_str_eq(events, "supplied");
    weir_probe_free(probe);

    assert_mono_gives(weir_mono_from_supplier(supply, NULL), "complete");
    assert_mono_gives(weir_mono_from_callable(do_nothing, NULL), "complete");
    assert_mono_gives(weir_mono_from_callable(count_to_three, &(int){0}), "1 complete");
    assert_mono_gives(weir_mono_from_runnable(note, "ran"), "complete");
    assert_contains(events, "ran");
}

TEST(a_bad_argument_is_an_error_that_names_its_operator)
{
    const struct {
        const char *name;
        weir_flux *flux;
    } cases[] = {
        {"range", weir_flux_range(0, -1)},
        {"interval", weir_flux_interval(0)},
        {"take", weir_flux_take(endless(), -1)},
        {"skip", weir_flux_skip(endless(), -1)},
        {"skip_last", weir_flux_skip_last(endless(), -1)},
        {"take_last", weir_flux_take_last(endless(), -1)},
        {"element_at", weir_mono_as_flux(weir_flux_element_at(endless(), -1))},
        {"repeat", weir_flux_repeat(endless(), -1)},
        {"retry", weir_flux_retry(endless(), -1)},
        {"jitter", weir_flux_retry_when(endless(), &(weir_retry){.jitter = 2})},
        {"flat_map", weir_flux_flat_map_limited(endless(), NULL, NULL, 0)},
        {"buffer", weir_flux_buffer(endless(), 0)},
        {"buffer_time", weir_flux_buffer_time(endless(), 0)},
        {"window", weir_flux_window_skip(endless(), 1, 0)},
        {"overlap", weir_flux_window_skip(endless(), 1000000, 1)},
        {"window_time", weir_flux_window_time(endless(), -1)},
        {"sample", weir_flux_sample(endless(), 0)},
        {"limit_rate", weir_flux_limit_rate(endless(), 0)},
    };
    for (size_t i = 0; i < WEIR_COUNT(cases); i++) {
        weir_probe *probe = probe_with(cases[i].flux, 1);
        assert_signals(probe, "error(invalid_argument)");
        assert_contains(weir_probe_error(probe)->message, cases[i].name);
        weir_probe_free(probe);
    }
}

/* ---- Watching ---- */

static void note_request(void *context, int64_t count)
{
    note("request");
}

static void note_item(void *context, weir_value item)
{
    note("next");
}

static void note_error(void *context, const weir_error *error)
{
    note("error");
}

static void note_ending(void *context, weir_signal ending)
{
    note(ending == WEIR_ON_COMPLETE ? "completed"
         : ending == WEIR_ON_ERROR  ? "failed"
                                    : "cancelled");
}

static const char *watch(weir_flux *flux)
{
    flux = weir_flux_do_on_subscribe(flux, note, "subscribe");
    flux = weir_flux_do_on_request(flux, note_request, NULL);
    flux = weir_flux_do_on_next(flux, note_item, NULL);
    flux = weir_flux_do_on_complete(flux, note, "complete");
    flux = weir_flux_do_on_error(flux, note_error, NULL);
    flux = weir_flux_do_on_cancel(flux, note, "cancel");
    weir_probe *probe = weir_probe_subscribe(loop, weir_flux_do_finally(flux, note_ending, NULL));

    weir_probe_request(probe, 1);
    weir_probe_free(probe);
    return events;
}

TEST_EACH(each_signal_can_be_watched, 3)
{
    static const char *const expected[] = {
        "subscribe request next complete completed",
        "subscribe request next error failed",
        "subscribe request next cancel cancelled",
    };
    weir_flux *one = weir_flux_range(0, 1);
    if (round > 0)
        one = round == 1 ? failing(one, WEIR_ABORTED) : weir_flux_concat(one, weir_flux_never());
    ck_assert_str_eq(watch(one), expected[round]);
}

TEST(log_writes_a_line_for_each_signal)
{
    FILE *capture = tmpfile();
    int original = dup(STDERR_FILENO);
    char text[1024] = "";

    dup2(fileno(capture), STDERR_FILENO);
    assert_gives(weir_flux_log(failing(weir_flux_range(7, 1), WEIR_ABORTED), "100%s"),
                 "7 error(aborted)");
    dup2(original, STDERR_FILENO);
    ck_assert_int_gt(pread(fileno(capture), text, sizeof text - 1, 0), 0);
    assert_contains(text, "100%s: subscribe()");
    assert_contains(text, "100%s: request(unbounded)");
    assert_contains(text, "100%s: next(7)");
    assert_contains(text, "100%s: error(aborted: it broke)");
    fclose(capture);
}
