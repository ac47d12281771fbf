/* Listening TCP sockets. */
#pragma once

#include "flux/operator.h"
#include "net/inet.h"

/* Takes over `fd`, which does not block. */
typedef void weir_inet_accepted_fn(weir_stage *owner, int fd, const weir_inet *peer);

/* Binds each of the addresses that this machine has, all on one port, and accepts until `owner`
 * ends. Returns 0, with the first in `bound`; or an errno, and the caller ends `owner`. */
int weir_inet_accept(weir_stage *owner, const weir_addresses *addresses, uint16_t port,
                     weir_inet_accepted_fn *accepted, weir_inet *bound);
