/* Plays one case's script, and compares what was seen with what is expected. */
#include "replay.h"

#include <stdlib.h>
#include <string.h>

struct observer {
    struct replay replay;
    weir_subscription *subscription; /* NULL once released */
    int64_t demand;
    bool silenced; /* by the terminal signal, or a cancellation */
    size_t step;
    json_t *items;    /* ["next", item, time] for each, in a list for each step */
    json_t *terminal; /* with its time */
    size_t terminal_step;
};

void note_fault(struct replay *replay, const char *format, ...)
{
    if (replay->fault)
        return;
    weir_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    replay->fault = weir_buffer_text(&text);
}

static bool is_named(const json_t *array, const char *name)
{
    const char *first = json_string_value(json_array_get(array, 0));
    return first && strcmp(first, name) == 0;
}

/* ---- Observing ---- */

static json_t *to_json(weir_value item)
{
    if (weir_type_of(item) == &weir_bool_type)
        return json_boolean(weir_as_bool(item));
    if (weir_type_of(item) != &weir_list_type)
        return json_integer(weir_as_int(item));

    json_t *array = json_array();
    for (size_t i = 0; i < weir_as_list(item).count; i++)
        json_array_append_new(array, to_json(weir_list_at(item, i)));
    return array;
}

static json_int_t time_of_signal(struct observer *self)
{
    if (self->silenced)
        note_fault(&self->replay, "a signal followed the end");
    return weir_now(self->replay.loop) / WEIR_MS(1);
}

static void on_next(void *context, weir_value item)
{
    struct observer *self = context;

    if (self->demand != WEIR_UNBOUNDED && self->demand-- <= 0)
        note_fault(&self->replay, "an item exceeded the demand");
    json_array_append_new(json_array_get(self->items, self->step),
                          json_pack("[soI]", "next", to_json(item), time_of_signal(self)));
}

static void end_with(struct observer *self, json_t *terminal)
{
    json_decref(self->terminal);
    self->terminal = terminal;
    self->terminal_step = self->step;
    self->silenced = true;
}

static void on_complete(void *context)
{
    end_with(context, json_pack("[sI]", "complete", time_of_signal(context)));
}

static void on_error(void *context, const weir_error *error)
{
    end_with(context,
             json_pack("[ssI]", "error", kind_of_code(error->code), time_of_signal(context)));
}

static void on_subscribe(void *context, weir_subscription *subscription)
{
    struct observer *self = context;
    self->subscription = subscription;
    if (self->demand > 0)
        weir_request(subscription, self->demand);
}

static void on_release(void *context)
{
    ((struct observer *)context)->subscription = NULL;
}

/* ---- Playing ---- */

/* 0 if the step is no request. */
static int64_t request_of(const json_t *step)
{
    if (is_named(step, "request_all"))
        return WEIR_UNBOUNDED;
    return is_named(step, "request") ? json_integer_value(json_array_get(step, 1)) : 0;
}

static void play_step(struct observer *self, const json_t *step)
{
    int64_t count = request_of(step);

    if (count > 0) {
        if (__builtin_add_overflow(self->demand, count, &self->demand))
            self->demand = WEIR_UNBOUNDED;
        if (self->subscription)
            weir_request(self->subscription, count);
    } else if (is_named(step, "cancel")) {
        self->silenced = true;
        if (self->subscription)
            weir_cancel(self->subscription);
    } else if (is_named(step, "advance")) {
        weir_clock_advance(self->replay.loop, WEIR_MS(json_integer_value(json_array_get(step, 1))));
    } else {
        note_fault(&self->replay, "step %zu is malformed", self->step + 1);
    }
    weir_clock_advance(self->replay.loop, 0);
}

static void play(struct observer *self, weir_flux *flux, const json_t *script)
{
    weir_subscriber subscriber = {self, on_subscribe, on_next, on_complete, on_error, on_release};
    int64_t first_request = request_of(json_array_get(script, 0));

    for (size_t i = 0; i < json_array_size(script); i++)
        json_array_append_new(self->items, json_array());
    self->demand = first_request > 0 ? first_request : 0;
    weir_flux_subscribe(flux, weir_loop_scope(self->replay.loop), &subscriber);
    weir_clock_advance(self->replay.loop, 0);
    for (self->step = first_request > 0; self->step < json_array_size(script); self->step++)
        play_step(self, json_array_get(script, self->step));
    self->silenced = true;
}

/* ---- Judging ---- */

static void compare(struct observer *self, size_t step, const json_t *expected, const json_t *seen)
{
    if (expected == seen || json_equal(expected, seen))
        return;
    char *wanted = json_dumps(expected, JSON_COMPACT), *got = json_dumps(seen, JSON_COMPACT);
    note_fault(&self->replay, "step %zu: expected %s, but got %s", step + 1,
               wanted ? wanted : "no end", got ? got : "no end");
    free(wanted);
    free(got);
}

static void judge_terminal(struct observer *self, const json_t *expected, size_t step)
{
    bool is_pinned = json_is_integer(json_array_get(expected, json_array_size(expected) - 1));

    if (expected && !is_pinned)
        json_array_remove(self->terminal, json_array_size(self->terminal) - 1);
    compare(self, expected ? step : self->terminal_step, expected, self->terminal);
    if (is_pinned && step != self->terminal_step)
        note_fault(&self->replay, "the end came in step %zu, not step %zu", self->terminal_step + 1,
                   step + 1);
}

static void judge(struct observer *self, const json_t *expect)
{
    const json_t *terminal = NULL;
    size_t terminal_step = 0;

    for (size_t step = 0; step < json_array_size(expect); step++) {
        json_t *signals = json_array_get(expect, step), *items = json_array();
        for (size_t i = 0; i < json_array_size(signals); i++) {
            if (is_named(json_array_get(signals, i), "next")) {
                json_array_append(items, json_array_get(signals, i));
            } else {
                terminal = json_array_get(signals, i);
                terminal_step = step;
            }
        }
        compare(self, step, items, json_array_get(self->items, step));
        json_decref(items);
    }
    judge_terminal(self, terminal, terminal_step);
}

char *run_case(const json_t *spec)
{
    const json_t *script = json_object_get(spec, "script");
    const json_t *expect = json_object_get(spec, "expect");
    if (json_array_size(script) == 0 || json_array_size(script) != json_array_size(expect))
        return weir_strdup("it needs a \"script\", and in \"expect\" a list for each step");

    struct observer self = {.replay.loop = weir_loop_new_virtual(), .items = json_array()};
    play(&self, build_node(&self.replay, json_object_get(spec, "pipeline")), script);
    judge(&self, expect);
    weir_loop_free(self.replay.loop);
    json_decref(self.items);
    json_decref(self.terminal);
    return self.replay.fault;
}
