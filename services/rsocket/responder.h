/* The serving end of one RSocket connection. */
#pragma once

#include "endpoint/endpoint.h"
#include "link/link.h"

/* Takes a link that has not started, and serves the server's endpoints on it until either end
 * closes it. Call it on the server's loop. The responder is one of the server's connections, which
 * is how a drain reaches it, and frees itself. */
void weir_responder_start(weir_server *server, weir_link *link);
