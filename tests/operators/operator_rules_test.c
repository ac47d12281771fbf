/* The Reactive Streams rules, for every operator, with protobuf messages on the stack as items.
 * Under ASan, a value that is kept and never dropped fails its case as a leak. */
#include "subjects.h"

#include <stdlib.h>

/* A subscriber that checks each signal against the rules. */
static struct trial {
    const struct subject *subject;
    const char *setting;
    unsigned seed;
    weir_subscription *subscription;
    int64_t demand;
    int64_t on_each; /* what it requests inside each `next` */
    int64_t items, checksum, callbacks;
    bool in_next, terminated, cancelled, released;
    weir_code code;
    uintptr_t highest, lowest; /* addresses on the stack */
} trial;

#define require(condition, rule)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s (%s, %u): %s", trial.subject->name, trial.setting, trial.seed, rule); \
    } while (0)

static void request(int64_t count)
{
    if (count > 0 && __builtin_add_overflow(trial.demand, count, &trial.demand))
        trial.demand = WEIR_UNBOUNDED;
    if (trial.subscription)
        weir_request(trial.subscription, count);
}

static void cancel(void)
{
    trial.cancelled = true;
    if (trial.subscription)
        weir_cancel(trial.subscription);
}

static void on_subscribe(void *context, weir_subscription *subscription)
{
    trial.subscription = subscription;
    if (trial.demand > 0)
        weir_request(subscription, trial.demand);
    meddle();
}

static void check_signal(void)
{
    require(!trial.terminated, "a signal followed the terminal one");
    require(!trial.cancelled, "a signal followed the cancellation");
}

static void on_next(void *context, weir_value item)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);

    check_signal();
    require(!trial.in_next, "an item came inside another's callback");
    require(trial.demand == WEIR_UNBOUNDED || trial.demand-- > 0, "an item exceeded the demand");
    trial.highest = here > trial.highest ? here : trial.highest;
    trial.lowest = here < trial.lowest ? here : trial.lowest;
    trial.items++;
    trial.in_next = true;
    if (trial.on_each)
        request(trial.on_each);
    meddle();
    trial.in_next = false;
    trial.checksum += inspect(item); /* it is still there, whatever was done meanwhile */
}

static void on_end(weir_code code)
{
    check_signal();
    trial.terminated = true;
    trial.code = code;
    request(1); /* neither does anything by now */
    cancel();
}

static void on_complete(void *context)
{
    on_end(WEIR_OK);
}

static void on_error(void *context, const weir_error *error)
{
    on_end(error->code);
}

static void on_release(void *context)
{
    require(!trial.released, "it was released twice");
    trial.released = true;
    trial.subscription = NULL;
}

/* ---- Sources ---- */

static const char *const settings[] = {"empty", "one",   "few",     "many",
                                       "slow",  "stuck", "failing", "failing later"};

static weir_flux *source_for(size_t setting)
{
    static const int64_t counts[] = {0, 1, 5, 300, 6, 4, 3, 5};
    weir_flux *ids = weir_flux_range(0, counts[setting]);

    if (strcmp(settings[setting], "stuck") == 0)
        ids = weir_flux_concat(ids, weir_flux_never());
    if (strstr(settings[setting], "failing"))
        ids = failing(ids, WEIR_UNAVAILABLE);
    if (strcmp(settings[setting], "slow") == 0 || strstr(settings[setting], "later"))
        ids = weir_flux_delay_elements(ids, WEIR_MS(1));
    return parcels(ids);
}

enum {
    FEW = 2,
    MANY,
    STUCK = 5,
    FAILING,
};

static void prepare(const struct subject *subject, size_t setting, int64_t demand)
{
    trial = (struct trial){subject, settings[setting], .demand = demand, .lowest = UINTPTR_MAX};
    witness = (struct witness){0};
}

static void subscribe(weir_flux *source)
{
    weir_subscriber subscriber = {NULL, on_subscribe, on_next, on_complete, on_error, on_release};
    weir_flux_subscribe(trial.subject->apply(source), weir_loop_scope(loop), &subscriber);
    weir_clock_advance(loop, 0);
}

static void let_it_run(void)
{
    weir_clock_advance(loop, 0); /* a hot source starts, and sets its timers, in a later task */
    for (int i = 0; i < 20000 && !trial.released && weir_clock_pending_timers(loop); i++)
        weir_clock_advance(loop, WEIR_MS(1));
    weir_clock_advance(loop, 0);
}

/* However a subscription ends, nothing of it is left. */
static void check_ended(void)
{
    weir_clock_advance(loop, 0);
    require(trial.released, "it was not released");
    require(witness.running == 0, "a source was not cancelled");
    require(weir_clock_pending_timers(loop) == 0, "a timer was left running");
}

static struct trial run_to_end(const struct subject *subject, size_t setting, int64_t first,
                               int64_t on_each)
{
    prepare(subject, setting, first);
    trial.on_each = on_each;
    subscribe(source_for(setting));
    let_it_run();
    require(trial.terminated, "it stalled, though it had demand");
    check_ended();
    return trial;
}

/* ---- The rules ---- */

TEST(nothing_is_sent_without_demand_and_a_cancel_reaches_every_source)
{
    for_each_subject (subject) {
        for (size_t setting = 0; setting < WEIR_COUNT(settings); setting++) {
            prepare(subject, setting, 0);
            subscribe(source_for(setting));
            weir_clock_advance(loop, WEIR_MS(20));
            cancel();
            check_ended();
        }
    }
}

TEST(one_request_at_a_time_gives_what_one_for_everything_does)
{
    for_each_subject (subject) {
        for (size_t setting = 0; setting < STUCK; setting++) {
            struct trial all = run_to_end(subject, setting, WEIR_UNBOUNDED, 0);
            struct trial paced = run_to_end(subject, setting, 1, 1);
            require(subject->traits & PACED ||
                        (all.items == paced.items && all.code == paced.code &&
                         all.checksum == paced.checksum),
                    "the pace of requests changed the result");
        }
    }
}

TEST(demand_saturates)
{
    for_each_subject (subject) {
        struct trial all = run_to_end(subject, MANY, WEIR_UNBOUNDED, 0);
        struct trial past = run_to_end(subject, MANY, WEIR_UNBOUNDED - 1, WEIR_UNBOUNDED - 1);
        require(all.items == past.items && all.code == past.code, "demand overflowed");
    }
}

TEST(an_error_of_the_source_is_passed_on)
{
    for_each_subject (subject) {
        weir_code code = run_to_end(subject, FAILING, WEIR_UNBOUNDED, 0).code;
        require(subject->traits & MASKS || code == WEIR_UNAVAILABLE, "the error was lost");
    }
}

TEST_EACH(a_request_below_one_is_an_error, 2)
{
    for_each_subject (subject) {
        prepare(subject, STUCK, 0);
        subscribe(parcels(weir_flux_never()));
        request(-round);
        require(trial.terminated && trial.code == WEIR_INVALID_ARGUMENT, "it was let pass");
        check_ended();
    }
}

TEST(requests_from_inside_next_do_not_deepen_the_stack)
{
    for_each_subject (subject) {
        prepare(subject, MANY, 1);
        trial.on_each = 1;
        subscribe(parcels(weir_flux_range(0, 1500)));
        let_it_run();
        require(trial.items == 0 || trial.highest - trial.lowest < 16 * 1024, "the stack grew");
        check_ended();
    }
}

/* ---- Meddling from inside callbacks ---- */

static int64_t chosen_callback;

static void cancel_in_chosen_callback(void)
{
    if (trial.callbacks++ == chosen_callback)
        cancel();
}

static void fail_in_chosen_callback(void)
{
    if (trial.callbacks++ == chosen_callback)
        weir_fail(WEIR_DATA_LOSS, "a callback failed");
}

static void request_in_every_callback(void)
{
    request(1);
}

TEST_EACH(any_callback_may_cancel_or_fail, 4)
{
    size_t setting = round / 2 ? FAILING + 1 : FEW;
    for_each_subject (subject) {
        chosen_callback = 0;
        do {
            prepare(subject, setting, WEIR_UNBOUNDED);
            trial.seed = (unsigned)chosen_callback;
            witness.meddle = round % 2 ? fail_in_chosen_callback : cancel_in_chosen_callback;
            subscribe(source_for(setting));
            let_it_run();
            check_ended();
        } while (++chosen_callback < trial.callbacks);
    }
}

TEST(any_callback_may_request)
{
    for_each_subject (subject) {
        for (size_t setting = FEW; setting < STUCK; setting++) {
            prepare(subject, setting, 0);
            witness.meddle = request_in_every_callback;
            subscribe(source_for(setting));
            let_it_run();
            require(trial.terminated, "it stalled, though it had demand");
            check_ended();
        }
    }
}

/* ---- Random scripts, over random pairs of operators too ---- */

static unsigned dice;

static int roll(int sides)
{
    return rand_r(&dice) % sides;
}

static void meddle_at_random(void)
{
    int luck = roll(200);
    if (luck == 0)
        cancel();
    else if (luck < 20)
        request(1);
}

static void play_at_random(const struct subject *subject, const struct subject *earlier,
                           unsigned seed)
{
    dice = seed;
    size_t setting = (size_t)roll(WEIR_COUNT(settings));
    prepare(subject, setting, roll(3));
    trial.seed = seed;
    witness.meddle = meddle_at_random;
    subscribe(earlier ? earlier->apply(source_for(setting)) : source_for(setting));

    for (int step = roll(10); step > 0; step--) {
        if (roll(2))
            request(roll(8) ? 1 + roll(4) : WEIR_UNBOUNDED);
        weir_clock_advance(loop, WEIR_MS(roll(4)));
    }
    if (setting == STUCK || roll(2))
        cancel();
    trial.on_each = 1;
    request(1);
    let_it_run();
    require(trial.terminated || trial.cancelled, "it stalled, though it had demand");
    check_ended();
}

TEST(the_rules_hold_under_random_scripts)
{
    const char *knob = getenv("WEIR_TEST_SCRIPTS");
    unsigned long scripts = knob ? strtoul(knob, NULL, 10) : 40;
    unsigned seed = 0;

    for_each_subject (subject) {
        for (unsigned long i = 0; i < scripts; i++, seed++) {
            play_at_random(subject, NULL, seed);
            play_at_random(subject, &subjects[(size_t)roll((int)subject_count)], seed);
        }
    }
}
