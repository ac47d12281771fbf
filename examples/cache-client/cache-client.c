/* Threads that store and fetch values, all over one connection.
 *
 *     memcached --listen 127.0.0.1 &
 *     cache-client tcp://127.0.0.1:11211 64 */
#include "memcached.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 1024,
    VALUES_EACH = 100,
};

static struct memcached *cache;

static weir_error *store_and_fetch(const char *key, const char *value)
{
    weir_mono *store = memcached_set(cache, key, value, strlen(value));
    weir_value found;
    weir_error *error = weir_mono_block(weir_mono_then_mono(store, memcached_get(cache, key)),
                                        WEIR_FOREVER, &found);

    if (!error && !weir_value_equal(found, WEIR_BYTES(value, strlen(value))))
        error = weir_error_new(WEIR_DATA_LOSS, "%s did not come back as it was stored", key);
    weir_drop(found);
    return error;
}

static void *work(void *number)
{
    weir_error *error = NULL;

    for (int i = 0; i < VALUES_EACH && !error; i++) {
        char key[48], value[64];
        snprintf(key, sizeof key, "weir-example:%d:%d", (int)(intptr_t)number, i);
        snprintf(value, sizeof value, "the value of %s", key);
        error = store_and_fetch(key, value);
    }
    return error;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fprintf(stderr, "usage: cache-client tcp://HOST:PORT THREADS (1 to %d)\n", MOST_THREADS);
        return 2;
    }
    pthread_t threads[MOST_THREADS];
    bool has_failed = false;

    cache = memcached_open(argv[1], WEIR_SECONDS(5));
    for (intptr_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
            abort();
    for (long i = 0; i < count; i++) {
        void *error;
        pthread_join(threads[i], &error);
        if (error && !has_failed)
            fprintf(stderr, "cache-client: %s\n", ((weir_error *)error)->message);
        has_failed |= error != NULL;
        weir_error_unref(error);
    }
    memcached_close(cache);
    if (!has_failed)
        printf("%ld threads stored and fetched %ld values\n", count, count * VALUES_EACH);
    return has_failed;
}
