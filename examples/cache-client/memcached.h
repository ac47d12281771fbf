/* A memcached client whose one connection any number of threads share. Any thread.
 *
 * It connects on the first request, and again on the first after a loss. A request that has no
 * reply in time fails with WEIR_DEADLINE_EXCEEDED, and leaves the others alone. */
#pragma once

#include <weir/weir.h>

struct memcached;

struct memcached *memcached_open(const char *url, weir_time timeout);

/* Call it once every request has ended, and not on a loop. */
void memcached_close(struct memcached *client);

/* The value, as bytes; empty if there is none. */
weir_mono *memcached_get(struct memcached *client, const char *key);

weir_mono *memcached_set(struct memcached *client, const char *key, const void *value, size_t size);
