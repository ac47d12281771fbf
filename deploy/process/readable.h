/* Calls back while a descriptor has something to read, or has ended. */
#pragma once

#include <weir/base.h>

typedef struct weir_readable weir_readable;

/* Takes over `descriptor`, and makes it non-blocking. The callback may call anything here. */
weir_readable *weir_readable_open(weir_loop *loop, int descriptor, void (*ready)(void *context),
                                  void *context);
void weir_readable_pause(weir_readable *readable);
void weir_readable_resume(weir_readable *readable);

/* Closes the descriptor at once. NULL is ignored. */
void weir_readable_close(weir_readable *readable);
