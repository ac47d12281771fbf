#include "support/process.h"

#include <weir/pool.h>
#include <weir/scope.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

/* Work that goes on until the test lets it through. */
static struct {
    sem_t turnstile;
    atomic_int begun, inside, most_inside;
} gate;

static void pass_gate(void *context, weir_value item, weir_sink *out)
{
    int inside = ++gate.inside;
    for (int most = gate.most_inside; inside > most;)
        atomic_compare_exchange_weak(&gate.most_inside, &most, inside);
    gate.begun++;
    sem_wait(&gate.turnstile);
    gate.inside--;
    weir_emit(out, item);
}

static void let_through(int count)
{
    while (count-- > 0)
        sem_post(&gate.turnstile);
}

static weir_pool *pool;

static void unref_pool(void *context)
{
    weir_pool_unref(context);
}

static void open_pool(uint32_t threads, uint32_t queue)
{
    sem_init(&gate.turnstile, 0, 0);
    pool = weir_pool_new("database", threads, queue);
    weir_scope_defer(weir_loop_scope(loop), unref_pool, pool);
}

static weir_probe *probe_all(weir_flux *flux)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, WEIR_UNBOUNDED);
}

static weir_probe *call(weir_map_fn work, int64_t argument)
{
    return probe_all(weir_mono_as_flux(weir_pool_call(pool, work, NULL, weir_int(argument))));
}

static void expect_in_the_end(weir_probe *probe, const char *signals)
{
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_signals(probe, signals);
    weir_probe_free(probe);
}

static void name_thread(void *context, weir_value item, weir_sink *out)
{
    char name[16];
    pthread_getname_np(pthread_self(), name, sizeof name);
    weir_emit(out, weir_string(name));
}

TEST(a_call_runs_on_a_named_thread_and_its_result_comes_back)
{
    open_pool(1, 0);
    expect_in_the_end(call(name_thread, 0), "\"database\" complete");
}

TEST(a_full_pool_refuses_a_call_and_never_runs_more_than_its_threads)
{
    weir_probe *calls[25];
    open_pool(20, 5);
    for (int i = 0; i < 25; i++)
        calls[i] = call(pass_gate, i);
    wait_until(gate.begun == 20);

    weir_probe *refused = call(pass_gate, 25);
    assert_contains(weir_probe_error(refused)->message, "the pool 'database' is full");
    expect_in_the_end(refused, "error(resource_exhausted)");
    weir_pool_load load = weir_pool_measure(pool);
    ck_assert(load.running == 20 && load.waiting == 5 && load.refused == 1);

    let_through(25);
    for (int i = 0; i < 25; i++)
        expect_in_the_end(calls[i], text("%d complete", i));
    ck_assert_int_eq(gate.most_inside, 20);
}

static void count(void *counter, weir_value item, weir_sink *out)
{
    ++*(int *)counter;
    weir_emit(out, item);
}

TEST(a_full_pool_slows_a_stream_without_failing_it)
{
    int made = 0;
    open_pool(1, 1);
    weir_flux *source = weir_flux_map(weir_flux_range(0, 6), count, &made);
    weir_probe *probe = probe_all(weir_flux_parallel_map(source, pool, pass_gate, NULL,
                                                         &(weir_parallelism){.concurrency = 4}));

    ck_assert_int_eq(made, 4);
    ck_assert_int_eq(weir_pool_measure(pool).waiting, 1);
    let_through(6);
    expect_in_the_end(probe, "0 1 2 3 4 5 complete");
}

static void hold_up_the_first(void *context, weir_value item, weir_sink *out)
{
    if (weir_as_int(item) == 0)
        sem_wait(&gate.turnstile);
    gate.begun++;
    weir_emit(out, item);
}

TEST_EACH(results_overtake_a_slow_item_only_if_unordered, 2)
{
    open_pool(2, 0);
    weir_parallelism options = {.concurrency = 3, .unordered = round};
    weir_probe *probe = probe_all(
        weir_flux_parallel_map(weir_flux_range(0, 3), pool, hold_up_the_first, NULL, &options));

    wait_until(gate.begun == 2);
    ck_assert(weir_probe_await(probe, round ? 2 : 0));
    let_through(1);
    expect_in_the_end(probe, round ? "1 2 0 complete" : "0 1 2 complete");
}

static void spell_evens_until_4000(void *context, weir_value item, weir_sink *out)
{
    char *number = weir_format("%d", (int)weir_as_int(item));
    if (weir_as_int(item) == 4000)
        weir_fail(WEIR_OUT_OF_RANGE, "too far");
    if (weir_as_int(item) % 2 == 0)
        weir_emit(out, weir_string(number));
    weir_free(number);
}

TEST(many_items_keep_their_order_and_a_failure_its_place)
{
    open_pool(4, 0);
    weir_probe *probe = probe_all(
        weir_flux_parallel_map(weir_flux_range(0, 9999), pool, spell_evens_until_4000, NULL, NULL));

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    weir_list items = weir_probe_items(probe);
    ck_assert_uint_eq(items.count, 2000);
    for (size_t i = 0; i < items.count; i++)
        ck_assert_str_eq(weir_as_string(items.items[i]), text("%zu", 2 * i));
    ck_assert_int_eq(weir_probe_error(probe)->code, WEIR_OUT_OF_RANGE);
    weir_probe_free(probe);
}

static void work_until_cancelled(void *context, weir_value item, weir_sink *out)
{
    gate.begun++;
    while (!weir_work_is_cancelled())
        usleep(100);
    sem_wait(&gate.turnstile);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

TEST(ending_a_scope_withdraws_waiting_work_and_waits_for_running_work)
{
    bool released = false;
    open_pool(1, 0);
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    weir_scope_defer(scope, set_flag, &released);
    for (int i = 0; i < 3; i++)
        weir_mono_subscribe(weir_pool_call(pool, work_until_cancelled, NULL, weir_none()), scope,
                            NULL);
    wait_until(gate.begun == 1);

    weir_scope_end(scope);
    weir_clock_advance(loop, 0);
    ck_assert(!released);
    ck_assert_int_eq(weir_pool_measure(pool).waiting, 0);
    let_through(1);
    wait_until(released);
    ck_assert_int_eq(gate.begun, 1);
}

/* ---- Cursors ---- */

static atomic_int rows_read, cursors_open;

struct rows {
    int64_t next, end;
};

static void open_rows(void *state, void *context, weir_value argument)
{
    cursors_open++;
    ((struct rows *)state)->end = weir_as_int(argument);
}

static void read_row(void *state, weir_sink *out)
{
    struct rows *rows = state;
    rows_read++;
    weir_emit(out, weir_int(rows->next));
    if (++rows->next == rows->end)
        weir_complete(out);
}

static void close_rows(void *state)
{
    cursors_open--;
}

static weir_flux *rows(weir_value argument)
{
    const weir_cursor cursor = {sizeof(struct rows), open_rows, read_row, close_rows};
    return weir_pool_generate(pool, &cursor, NULL, argument);
}

TEST(a_stalled_cursor_reads_nothing_more_holds_no_thread_and_closes_when_cancelled)
{
    open_pool(1, 0);
    weir_probe *stalled = weir_probe_subscribe_in(weir_loop_scope(loop), rows(weir_int(99)), 3);
    ck_assert(weir_probe_await(stalled, 3));
    expect_in_the_end(call(name_thread, 0), "\"database\" complete");
    ck_assert_int_eq(rows_read, 3);
    ck_assert_int_eq(cursors_open, 1);

    weir_probe_free(stalled);
    wait_until(cursors_open == 0);
}

TEST(a_cursor_is_closed_before_its_stream_ends_well_or_badly)
{
    open_pool(3, 0);
    weir_probe *probe = probe_all(rows(weir_int(20000)));
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    weir_list items = weir_probe_items(probe);
    ck_assert_uint_eq(items.count, 20000);
    ck_assert_int_eq(weir_as_int(items.items[19999]), 19999);
    weir_probe_free(probe);

    expect_in_the_end(probe_all(rows(weir_string("not a number"))), "error(internal)");
    ck_assert_int_eq(cursors_open, 0);
}

TEST_EACH(a_cursor_closes_once_whenever_it_is_cancelled, 10)
{
    open_pool(2, 0);
    for (size_t i = 0; i < 20; i++) {
        weir_probe *probe = probe_all(rows(weir_int(300)));
        ck_assert(weir_probe_await(probe, i * (size_t)round));
        weir_probe_free(probe);
    }
    use_real_clock();
    ck_assert_int_eq(cursors_open, 0);
}
