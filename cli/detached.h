#pragma once

#include <weir/blocking.h>

/* Starts `wait`, which settles the future, on a thread that nobody joins, and gives its outcome.
 * It is for a wait on a standard stream, which may last for ever and cannot be cancelled. */
weir_flux *weir_cli_detach(void (*wait)(weir_future *outcome));
