/* Gets from memcached, over one shared connection or a pool of blocking ones.
 *
 *     bench-cache PORT shared|pool|async CALLERS SECONDS
 *
 * A caller is a thread that waits for each reply or, with async, a request in flight. The pool has
 * a connection for each thread, so nobody waits for one. */
#include "memcached.h"
#include "peers/workload.h"
#include "protocol.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY "key"

static const uint8_t value[SMALL_PAYLOAD] = "thirty-two bytes to fetch often";
static struct memcached *cache;
static uint16_t port;

static void count_reply(int64_t began, weir_bytes reply)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int64_t now = meter_now();

    require(reply.size == sizeof value && memcmp(reply.data, value, sizeof value) == 0,
            "a wrong reply");
    pthread_mutex_lock(&lock);
    meter_latency(now - began);
    meter_count(1, now);
    pthread_mutex_unlock(&lock);
}

static void *get_through_shared_connection(void *context)
{
    for (;;) {
        int64_t began = meter_now();
        weir_value reply;
        require(!weir_mono_block(memcached_get(cache, KEY), WEIR_FOREVER, &reply), "a get failed");
        count_reply(began, weir_as_bytes(reply));
        weir_drop(reply);
    }
    return NULL;
}

static void *get_through_own_connection(void *context)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct {
        struct memcached_header header;
        char key[sizeof KEY];
    } request = {
        {MEMCACHED_REQUEST, MEMCACHED_GET, htons(strlen(KEY)), .body_size = htonl(strlen(KEY))},
        KEY};
    uint8_t reply[sizeof request.header + sizeof(uint32_t) + sizeof value];

    require(connect(fd, (struct sockaddr *)&address, sizeof address) == 0, "cannot connect");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (;;) {
        int64_t began = meter_now();
        require(send(fd, &request, sizeof request.header + strlen(KEY), 0) > 0 &&
                    recv(fd, reply, sizeof reply, MSG_WAITALL) == sizeof reply,
                "a get failed");
        count_reply(began, (weir_bytes){reply + sizeof reply - sizeof value, sizeof value});
    }
    return NULL;
}

static void on_reply(void *began, weir_value reply)
{
    count_reply(*(int64_t *)began, weir_as_bytes(reply));
}

static weir_flux *get_soon(void *context, weir_value item, weir_scope *scope)
{
    int64_t *began = weir_scope_alloc(scope, sizeof *began);
    *began = meter_now();
    return weir_flux_do_on_next(weir_mono_as_flux(memcached_get(cache, KEY)), on_reply, began);
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: bench-cache PORT shared|pool|async CALLERS SECONDS");
    long callers = strtol(argv[3], NULL, 10);
    char *url = weir_format("tcp://127.0.0.1:%s", argv[1]);

    port = (uint16_t)strtol(argv[1], NULL, 10);
    cache = memcached_open(url, WEIR_SECONDS(5));
    weir_free(url);
    require(!weir_mono_block(memcached_set(cache, KEY, value, sizeof value), WEIR_FOREVER, NULL),
            "cannot store the value");

    meter_start(&(struct workload){.seconds = strtod(argv[4], NULL)}); /* it exits in the end */
    if (strcmp(argv[2], "async") == 0) {
        weir_flux *gets =
            weir_flux_flat_map_limited(weir_flux_range(0, INT64_MAX), get_soon, NULL, callers);
        require(!weir_mono_block(weir_flux_then(gets), WEIR_FOREVER, NULL), "a get failed");
    }
    void *(*get)(void *) =
        strcmp(argv[2], "pool") == 0 ? get_through_own_connection : get_through_shared_connection;
    for (pthread_t thread; callers > 0; callers--)
        require(pthread_create(&thread, NULL, get, NULL) == 0, "cannot start a thread");
    pause();
}
