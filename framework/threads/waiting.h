/* For threads that are not running a loop, and so may wait. */
#pragma once

#include <weir/error.h>

#include <semaphore.h>

/* NULL, or if a loop's callback is running, an error that says why `function` cannot wait. */
weir_error *weir_refuse_to_block(const char *function);

/* Waits for something for at most `limit`, which may be 0 or WEIR_FOREVER. True if it came. */
typedef bool (*weir_wait_fn)(void *context, weir_time limit);

/* Waits as `wait` does, but runs this thread's own loops meanwhile, as what it waits for may depend
 * on an actor, a server or a shared source there. With such loops, `wait` gets only a limit of 0.
 */
bool weir_wait(weir_wait_fn wait, void *context, weir_time limit);

/* sem_wait() in that way, after polling for as long as a loop would. */
void weir_await(sem_t *semaphore);
