/* The end of the chain. It takes one stream at several speeds, kills the service in the middle, and
 * fails unless every count is right. DEMO_PHASE_MS sets how long each phase lasts. */
#include "demo.weir.h"
#include "display.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum {
    BATCH = 4096
};

struct demo {
    weir_scope *scope;
    weir_time phase;
    struct display display;
    demo_sensor *sensor;
    demo_classify *classify;

    weir_subscription *stream;
    uint64_t requested, received;
    bool is_greedy;
    unsigned resumptions;
    uint64_t received_at_kill, resident_bytes[STAGES];
    const Demo__Tally *tally;
    int status;
};

/* ---- The stream ---- */

static void request(struct demo *self, uint32_t count)
{
    self->requested += count;
    weir_request(self->stream, count);
}

static void on_subscribe(void *context, weir_subscription *subscription)
{
    ((struct demo *)context)->stream = subscription;
}

static void on_reading(void *context, weir_value item)
{
    struct demo *self = context;
    uint64_t sequence = demo_as_reading(item)->sequence;

    if (sequence != ++self->received)
        weir_fail(WEIR_DATA_LOSS, "reading %" PRIu64 " came for %" PRIu64, sequence,
                  self->received);
    else if (self->is_greedy && self->requested - self->received <= 3 * BATCH)
        request(self, BATCH);
}

static void on_error(void *context, const weir_error *error)
{
    struct demo *self = context;
    display_say(&self->display, "FAILED: %s", error->message);
    self->status = 1;
    weir_scope_end(self->scope);
}

static weir_flux *watch_after(void *context, weir_value last, weir_scope *scope)
{
    struct demo *self = context;
    self->resumptions++;
    return demo_classify_watch(self->classify,
                               &DEMO_POSITION(.after = demo_as_reading(last)->sequence));
}

static void open_stream(struct demo *self)
{
    weir_flux *readings = demo_classify_watch(self->classify, &DEMO_POSITION());
    weir_flux_subscribe(weir_flux_resume(readings, watch_after, self, NULL), self->scope,
                        &(weir_subscriber){self, on_subscribe, on_reading, .error = on_error});
}

/* ---- Waiting ---- */

static weir_mono *until(weir_predicate_fn holds, struct demo *self)
{
    return weir_flux_next(weir_flux_filter(weir_flux_interval(WEIR_MS(5)), holds, self));
}

static bool has_all_it_asked_for(void *context, weir_value tick)
{
    const struct demo *self = context;
    return self->received == self->requested;
}

static bool flows_again(void *context, weir_value tick)
{
    const struct demo *self = context;
    return self->resumptions > 0 && self->received > self->received_at_kill + 8 * BATCH;
}

static bool is_watched(void *context, weir_value tally)
{
    return demo_as_tally(tally)->watchers > 0;
}

/* ---- The script. Each step's frame is a pointer to the demo. ---- */

static struct demo *demo_of(void *frame)
{
    return *(struct demo **)frame;
}

static void announce(struct demo *self, const char *what)
{
    display_say(&self->display, "\n%s", what);
    if (self->display.is_live)
        display_draw(&self->display);
}

static weir_mono *linger(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    return weir_mono_then_mono(weir_mono_delay(self->phase), display_refresh(&self->display));
}

static weir_mono *show(void *frame, weir_scope *scope)
{
    display_draw(&demo_of(frame)->display);
    return weir_mono_empty();
}

static weir_mono *count(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    weir_mono *tally = demo_sensor_count(self->sensor, &DEMO_COUNT_REQUEST());
    return weir_mono_then_mono(until(has_all_it_asked_for, self), weir_into(tally, &self->tally));
}

static weir_mono *check_count(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    display_say(&self->display,
                "    The consumer has asked for %" PRIu64 "; the sensor produced %" PRIu64 ".",
                self->requested, self->tally->produced);
    if (self->tally->produced != self->requested)
        return weir_mono_error(WEIR_INTERNAL, "those counts should be equal");
    return weir_mono_empty();
}

static weir_mono *ask_for_five(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    display_say(&self->display, "sensor --ipc--> calibrate --tcp--> classify --ipc--> consumer\n\n"
                                "1. Demand crosses three processes, exactly.");
    open_stream(self);
    request(self, 5);
    return weir_mono_delay(self->phase / 4);
}

static weir_mono *run_fast(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    announce(self, "2. The consumer takes all it can.");
    self->is_greedy = true;
    request(self, BATCH);
    return weir_mono_empty();
}

static void request_one(void *context, weir_value tick)
{
    request(context, 1);
}

static weir_mono *run_slowly(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    announce(self, "3. It takes a hundred a second, and so every stage does.");
    self->is_greedy = false;
    for (int i = 0; i < STAGES; i++)
        self->resident_bytes[i] = self->display.stages[i].resident_bytes;

    weir_flux *ticks = weir_flux_take(weir_flux_interval(WEIR_MS(10)), self->phase / WEIR_MS(10));
    return weir_flux_then(weir_flux_do_on_next(ticks, request_one, self));
}

static weir_mono *stall(void *frame, weir_scope *scope)
{
    announce(demo_of(frame), "4. It takes nothing. The source rests, and no queue grows.");
    return weir_mono_empty();
}

static weir_mono *check_memory(void *frame, weir_scope *scope)
{
    const struct demo *self = demo_of(frame);
    for (int i = 0; i < STAGES; i++)
        if (self->display.stages[i].resident_bytes > self->resident_bytes[i] + (8 << 20))
            return weir_mono_error(WEIR_INTERNAL, "%s has grown", self->display.stages[i].name);
    return weir_mono_empty();
}

static weir_mono *speed_up(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    announce(self, "5. At full speed again, calibrate gets SIGKILL.");
    self->is_greedy = true;
    request(self, BATCH);
    return weir_mono_delay(self->phase / 2);
}

static weir_mono *kill_the_middle(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    self->received_at_kill = self->received;
    kill(self->display.stages[CALIBRATE].pid, SIGKILL);
    return until(flows_again, self);
}

static weir_mono *cancel(void *frame, weir_scope *scope)
{
    struct demo *self = demo_of(frame);
    display_say(&self->display,
                "    The supervisor restarted it, and the stream resumed near reading %" PRIu64
                ".\n\n"
                "6. The consumer cancels.",
                self->received_at_kill);
    weir_cancel(self->stream);

    weir_mono *tally = demo_sensor_count(self->sensor, &DEMO_COUNT_REQUEST());
    weir_flux *tallies =
        weir_mono_repeat(weir_mono_delay_element(tally, WEIR_MS(5)), WEIR_UNBOUNDED);
    return weir_flux_then(weir_flux_take_while(tallies, is_watched, NULL));
}

static void on_finished(void *context)
{
    struct demo *self = context;
    display_say(&self->display,
                "    The sensor has stopped.\n\n%" PRIu64
                " readings arrived in order: none lost, none repeated.",
                self->received);
    weir_scope_end(self->scope);
}

int main(void)
{
    const char *phase_ms = getenv("DEMO_PHASE_MS");
    weir_loop *loop = weir_loop_new();
    struct demo demo = {
        .scope = weir_scope_new(weir_loop_scope(loop)),
        .phase = WEIR_MS(phase_ms ? strtol(phase_ms, NULL, 10) : 3000),
    };
    struct demo *frame = &demo;

    demo.sensor = demo_sensor_connect(demo.scope, "sensor");
    demo.classify = demo_classify_connect(demo.scope, "classify");
    display_start(&demo.display, demo.scope);

    /* clang-format off */
    weir_mono *script = WEIR_STEPS(frame,
        ask_for_five, count, check_count,
        run_fast, linger, show,
        run_slowly, show,
        stall, linger, show, check_memory, count, check_count,
        speed_up, kill_the_middle, linger, show,
        cancel);
    /* clang-format on */
    weir_mono_subscribe(weir_mono_timeout(script, 6 * demo.phase + WEIR_SECONDS(30)), demo.scope,
                        &(weir_subscriber){&demo, .complete = on_finished, .error = on_error});
    weir_loop_run(loop);
    weir_loop_free(loop);
    return demo.status;
}
