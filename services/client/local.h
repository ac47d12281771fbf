/* Clients that call a function instead of a socket, for the test kit. */
#pragma once

#include <weir/client.h>

/* Gives the replies to one subscription, on the client's loop. It borrows `request`, which is none
 * if the method takes a stream, and consumes `requests`, which is NULL otherwise. */
typedef weir_flux *(*weir_local_fn)(void *context, const weir_method *method, weir_value request,
                                    weir_flux *requests);

/* Lives on the loop of `scope`, and is closed when that is released. */
weir_client *weir_client_local(weir_scope *scope, weir_local_fn dispatch, void *context);

/* Gives a client from weir_client_local(), or NULL to connect after all. */
typedef weir_client *(*weir_substitute_fn)(void *context, weir_scope *scope, const char *target);

/* From now on, this thread's weir_client_connect() asks `substitute` first. NULL ends that. */
void weir_client_substitute(weir_substitute_fn substitute, void *context);
