/* The watchdog, whose warnings are read back from standard error. */
#include "support/process.h"

#include <weir/actor.h>
#include <weir/watchdog.h>

#include <fcntl.h>
#include <unistd.h>

static const char *log_path;

static void start_watching(void)
{
    use_real_clock();
    log_path = scratch("log");
    dup2(open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
    weir_watchdog_start(weir_loop_scope(loop), WEIR_MS(10));
}

static bool was_logged(const char *words)
{
    return strstr(read_file(log_path), words);
}

static void block_until_logged(void *words)
{
    while (!was_logged(words))
        usleep(1000);
}

static void block(void *state, weir_actor *self, weir_value message)
{
    block_until_logged("sluggard has blocked its loop");
}

TEST(an_actor_that_blocks_its_loop_is_named_and_so_is_its_recovery)
{
    static const weir_actor_type sluggard = {.name = "sluggard", .receive = block};
    start_watching();
    weir_actor *actor = weir_actor_spawn(weir_loop_scope(loop), &sluggard, NULL);

    weir_actor_tell(actor, weir_none());
    wait_until(was_logged("sluggard") && was_logged("the loop is moving again"));
    weir_actor_unref(actor);
}

TEST(a_callback_with_no_name_is_noticed_too)
{
    start_watching();
    weir_loop_call(loop, block_until_logged, "a callback has blocked its loop");
    wait_until(was_logged("the loop is moving again"));
}

TEST(a_loop_that_is_between_turns_is_not_blamed)
{
    start_watching();
    usleep(50000);
    ck_assert_str_eq(read_file(log_path), "");
}
