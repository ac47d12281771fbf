/* Testing services in the test's own process, on its loop, whose clock may be virtual.
 *
 *     weir_test_service *orders = weir_test_fake(loop, "orders", &shop_orders_interface);
 *     weir_test_reply(orders, "Get", weir_flux_just(weir_message(&SHOP_ORDER(.amount = 10))));
 *     weir_test_serve(loop, "billing", &billing_service);
 *
 *     shop_billing *billing = shop_billing_connect(weir_loop_scope(loop), "billing");
 *     weir_probe *probe = weir_probe_subscribe(loop, shop_billing_invoices(billing, &filter));
 *
 * From the first of these until the loop is freed, a client that this thread connects to a service
 * name calls the test service of that name, and fails as unavailable while there is none. A URL is
 * still dialled, unless it is a test service's name. Requests are encoded, and admission,
 * interceptors, deadlines, metadata and demand work as they do on a socket.
 *
 * It works with any test library. A test service lasts until its loop is freed. */
#pragma once

#include <weir/service.h>
#include <weir/test.h>

WEIR_BEGIN

typedef struct weir_test_service weir_test_service;

/* Starts one instance of `service`, which is copied. Calls wait until its `start` has completed.
 * It takes `name` over from any earlier test service, as a restart would. */
weir_test_service *weir_test_serve(weir_loop *loop, const char *name, const weir_service *service);

/* Its state, or NULL once it has stopped. */
void *weir_test_state(const weir_test_service *service);

/* Why it has stopped, borrowed, or NULL unless it failed. */
const weir_error *weir_test_failure(const weir_test_service *service);

/* What SIGTERM does, and the same with no grace period. */
void weir_test_drain(weir_test_service *service);
void weir_test_stop(weir_test_service *service);

/* ---- Fakes ----
 * `method` is a name in the .proto file, such as "Get". One that is not there aborts. For a fake
 * that computes its replies, pass a handler table to weir_test_serve(). */

/* Serves a generated interface, records what it is sent, and replies as it is told. A method that
 * has not been told fails as unimplemented. */
weir_test_service *weir_test_fake(weir_loop *loop, const char *name,
                                  const weir_interface *interface);

/* From now on, each call of `method` subscribes to `replies`, which is consumed, after reading all
 * its requests if it has one reply. A Mono goes through weir_mono_as_flux(). */
void weir_test_reply(weir_test_service *fake, const char *method, weir_flux *replies);

/* The requests that `method` has had, borrowed until the loop next runs. */
weir_list weir_test_requests(const weir_test_service *fake, const char *method);

/* How many calls and streams a test service has in progress. */
size_t weir_test_open_calls(const weir_test_service *service);

WEIR_END
