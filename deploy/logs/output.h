/* Turns what a program writes into lines. A line over 64 KiB comes in pieces. */
#pragma once

#include "logs/console.h"

#include <weir/base.h>

typedef struct weir_output weir_output;

/* The text is borrowed, and has no line ending. The callback must not close the output. */
typedef void weir_line_fn(void *context, const char *text, size_t size);

/* Takes over the reading end of a pipe. It waits whenever `console` is catching up. */
weir_output *weir_output_open(weir_loop *loop, int descriptor, weir_console *console,
                              weir_line_fn *on_line, void *context);

/* Delivers what is left in the pipe, even an unfinished line. NULL is ignored. */
void weir_output_close(weir_output *output);
