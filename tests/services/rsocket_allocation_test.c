/* Counts every allocation in the process, its libraries' included, while items flow through it. */
#include "trial.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_size_t allocations;

#ifdef WEIR_SANITIZED
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);

void __sanitizer_malloc_hook(const volatile void *memory, size_t size)
{
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
}
#else
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocations++;
    return __libc_realloc(ptr, size);
}
#endif

enum {
    ITEMS = 30000,
    SPARE = 100 /* for buffers that grow to fit a larger batch, and for waiting */
};

static struct trial trial;
static size_t received;
static size_t at_start;
static size_t at_end;

/* The first ITEMS let the windows open. */
static void count_item(void *context, weir_value item)
{
    if (++received == ITEMS)
        at_start = allocations;
    else if (received == 2 * ITEMS)
        at_end = allocations;
}

static bool is_measured(void *context)
{
    return at_end > 0;
}

static void expect_no_allocation(weir_flux *flux)
{
    weir_flux_subscribe(flux, trial.scope, &(weir_subscriber){.next = count_item});
    ck_assert(weir_loop_run_until(loop, is_measured, NULL, WEIR_SECONDS(100)));
    ck_assert_uint_le(at_end - at_start, SPARE);
    trial_stop(&trial);
}

/* Not over TLS, where OpenSSL allocates for each record. */
TEST_EACH(an_item_that_is_made_relayed_and_received_allocates_nothing, TRIAL_TLS)
{
    use_real_clock();
    trial_start(&trial, round, (weir_limits){0});
    trial.upstream = trial.client;
    expect_no_allocation(
        trial_trial_relay(trial.client, &TRIAL_COUNT(.n = INT64_MAX, .payload_bytes = 32)));
}

TEST(nor_does_one_that_is_sent_up_and_echoed)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){0});
    expect_no_allocation(trial_trial_chat(trial.client, trial_items(INT64_MAX, NULL)));
}
