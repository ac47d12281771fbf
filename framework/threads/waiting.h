/* For threads that are not running a loop, and so may wait. */
#pragma once

#include <weir/error.h>

#include <semaphore.h>

/* NULL, or if a loop's callback is running, an error that says why `function` cannot wait. */
weir_error *weir_refuse_to_block(const char *function);

/* sem_wait(), after polling for as long as a loop would. */
void weir_await(sem_t *semaphore);
