/* A backtrace on standard error when the process dies of a fault or an abort. */
#pragma once

#include <pthread.h>

/* Handles each fatal signal that has no handler yet. The process still dies of it. */
void weir_crash_reports_enable(void);

/* Lets the calling thread report an overflow of its own stack. The thread passes the result to
 * weir_crash_stack_free before it ends. */
void *weir_crash_stack_new(void);
void weir_crash_stack_free(void *stack);

/* A supervisor aborts a hung process to learn where it hangs. This names the thread whose
 * backtrace it should get, and must be withdrawn with NULL before that thread ends. */
void weir_crash_suspect(const pthread_t *thread);
