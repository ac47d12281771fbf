/* Long and endless sources through every streaming operator.
 * WEIR_TEST_ITEMS=10000000 makes the long run as long as it is promised to be. */
#include "subjects.h"
#include "support/heap.h"

#include <stdlib.h>

static int64_t item_count;
static size_t early_peak, late_peak;
static uintptr_t deepest;

static void measure(void)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    deepest = here < deepest ? here : deepest;
    if (witness.produced % 509 != 0)
        return;
    size_t *peak = witness.produced <= item_count / 2 ? &early_peak : &late_peak;
    size_t bytes = allocated_bytes();
    *peak = bytes > *peak ? bytes : *peak;
}

static void expect_no_error(void *subject, const weir_error *error)
{
    ck_abort_msg("%s: %s", ((const struct subject *)subject)->name, error->message);
}

static bool is_done(void *unused)
{
    return witness.running == 0;
}

TEST(a_long_stream_takes_constant_memory_and_stack)
{
    const char *knob = getenv("WEIR_TEST_ITEMS");
    item_count = knob ? strtoll(knob, NULL, 10) : 16000;

    for_each_subject (subject) {
        if (subject->traits & (HOARDS | STOPS))
            continue;
        witness = (struct witness){.meddle = measure};
        early_peak = late_peak = 0;
        deepest = UINTPTR_MAX;
        weir_flux_subscribe(subject->apply(parcels(weir_flux_range(0, item_count))),
                            weir_loop_scope(loop),
                            &(weir_subscriber){(void *)subject, .error = expect_no_error});
        while (witness.produced < item_count || !is_done(NULL))
            weir_clock_advance(loop, WEIR_MS(10));

        ck_assert_msg(late_peak <= early_peak + 32 * 1024, "%s grew from %zu to %zu bytes",
                      subject->name, early_peak, late_peak);
        ck_assert_msg((uintptr_t)__builtin_frame_address(0) - deepest < 32 * 1024,
                      "%s used a deep stack", subject->name);
    }
}

static weir_time due;
static int64_t late_callbacks;

static void count_if_late(void)
{
    late_callbacks += weir_now(loop) > due;
}

/* Lateness is counted in callbacks, which a loaded machine does not make more of. */
TEST(an_endless_synchronous_source_lets_a_timer_fire)
{
    use_real_clock();
    for_each_subject (subject) {
        if (subject->traits & STOPS)
            continue;
        witness = (struct witness){.meddle = count_if_late};
        late_callbacks = 0;
        due = WEIR_FOREVER;
        weir_flux_subscribe(weir_flux_take_for(subject->apply(parcels(endless())), WEIR_MS(1)),
                            weir_loop_scope(loop),
                            &(weir_subscriber){(void *)subject, .error = expect_no_error});
        due = weir_now(loop) + WEIR_MS(1);
        weir_loop_run(loop);
        ck_assert_msg(late_callbacks < 40000, "%s made %lld callbacks after the timer was due",
                      subject->name, (long long)late_callbacks);
    }
}

TEST(repeats_and_retries_of_nothing_yield_and_keep_the_stack_flat)
{
    use_real_clock();
    weir_flux *spinners[] = {
        weir_flux_repeat(weir_flux_empty(), WEIR_UNBOUNDED),
        weir_flux_retry(weir_flux_error(WEIR_ABORTED, "again"), WEIR_UNBOUNDED),
    };
    for (size_t i = 0; i < WEIR_COUNT(spinners); i++) {
        weir_flux_subscribe(weir_flux_take_for(witnessed(spinners[i]), WEIR_MS(20)),
                            weir_loop_scope(loop), NULL);
        ck_assert_int_eq(witness.running, 1);
        ck_assert(weir_loop_run_until(loop, is_done, NULL, WEIR_SECONDS(30)));
    }
}
