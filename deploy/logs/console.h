/* The supervisor's output. A thread does the writing, so a blocked terminal never
 * blocks the loop. Up to 2 MiB waits for it; further lines are dropped, and counted
 * in a line of their own once there is room. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct weir_console weir_console;

weir_console *weir_console_open(int descriptor);

/* Writes what waits, unless the terminal takes nothing for a second. */
void weir_console_close(weir_console *console);

/* Queues `prefix`, the text and a newline. An urgent line has room that others cannot take. */
void weir_console_write(weir_console *console, const char *prefix, const char *text, size_t size,
                        bool is_urgent);

/* True while the terminal is behind, but for no more than a quarter of a second at a time. A
 * writer that then waits loses nothing in a burst, and a slow terminal never stalls a service. */
bool weir_console_is_catching_up(weir_console *console);
