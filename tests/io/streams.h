/* What the tests of files, sockets and codecs share. */
#pragma once

#include "support/process.h"

#include <weir/operators.h>

weir_probe *probe_all(weir_flux *flux); /* with unbounded demand */

/* Runs `flux` to its end. Gives its signals, and after a failure " MESSAGE", for the whole case. */
char *outcome_of(weir_flux *flux);

/* `size` bytes of `data`, in pieces of `piece` that last only while they are being emitted. */
weir_flux *in_pieces(const char *data, size_t size, size_t piece);

/* `count` items of 64 KiB, each filled with its number. `made` counts them. */
weir_flux *blocks(int64_t count, int64_t *made);

/* Fails at a byte that blocks() would not have there. Gives the number of bytes. */
weir_flux *check_blocks(weir_flux *bytes);
