/* The socket is always read, so that it is the policy that drops, and not the kernel. */
#include "net/udp.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <unistd.h>

enum {
    DEFAULT_CAPACITY = 1024,
    LARGEST_DATAGRAM = 65535,
    DATAGRAMS_PER_TASK = 64,
    KERNEL_BUFFER_BYTES = 4 * 1024 * 1024, /* or as much of it as the system allows */
};

struct port {
    weir_scope scope;
    weir_descriptor socket;
    weir_udp *udp;
};

static void unref(weir_udp *udp)
{
    if (!weir_references_remove(&udp->references))
        return;
    weir_free(udp->url);
    weir_free(udp);
}

weir_flux *weir_udp_recipe_new(const weir_operator *kind, weir_udp *udp, weir_flux *source)
{
    weir_udp_recipe *recipe = weir_recipe_new(kind, sizeof *recipe, source);

    weir_references_add(&udp->references);
    recipe->udp = udp;
    return &recipe->flux;
}

void weir_udp_recipe_release(weir_flux *recipe)
{
    unref(((weir_udp_recipe *)recipe)->udp);
}

weir_udp *weir_udp_of(weir_stage *stage)
{
    weir_udp *udp = ((const weir_udp_recipe *)stage->recipe)->udp;

    if (udp->loop == weir_stage_loop(stage) && udp->socket)
        return udp;
    weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                          "%s is closed, or belongs to another loop", udp->url));
    return NULL;
}

/* ---- The subscriber ---- */

static bool reader_step(weir_stage *stage)
{
    weir_queue *queue = &((const weir_udp_recipe *)stage->recipe)->udp->queue;

    if (queue->count == 0 || stage->demand == 0)
        return false;
    weir_value datagram = weir_queue_pop(queue);
    weir_stage_deliver(stage, datagram);
    weir_drop(datagram);
    return true;
}

static void reader_pump(weir_stage *stage)
{
    weir_stage_drain(stage, reader_step);
}

static void reader_start(weir_stage *stage)
{
    weir_udp *udp = weir_udp_of(stage);

    if (udp && udp->reader) {
        weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                              "%s has a subscriber already", udp->url));
    } else if (udp) {
        udp->reader = stage;
        reader_pump(stage);
    }
}

static void reader_stop(weir_stage *stage)
{
    weir_udp *udp = ((const weir_udp_recipe *)stage->recipe)->udp;
    if (udp->loop == weir_stage_loop(stage) && udp->reader == stage)
        udp->reader = NULL;
}

weir_flux *weir_udp_receive(weir_udp *udp)
{
    static const weir_operator reader_operator = {
        .name = "udp_receive",
        .start = reader_start,
        .pump = reader_pump,
        .stop = reader_stop,
        .release = weir_udp_recipe_release,
    };
    return weir_udp_recipe_new(&reader_operator, udp, NULL);
}

/* ---- The socket ---- */

static void admit(weir_udp *udp, weir_value datagram)
{
    udp->counts.received++;
    if (udp->queue.count == udp->policy.capacity) {
        udp->counts.dropped_by_policy++;
        if (udp->policy.drop == WEIR_UDP_DROP_NEWEST)
            return;
        weir_drop(weir_queue_pop(&udp->queue));
    }
    weir_queue_push(&udp->queue, datagram);
    if (udp->reader)
        reader_pump(udp->reader);
}

static void port_pump(weir_stage *stage)
{
    struct port *self = (struct port *)stage;
    uint8_t data[LARGEST_DATAGRAM];

    for (int i = 0; i < DATAGRAMS_PER_TASK && !stage->ended; i++) {
        weir_inet peer = {.size = sizeof peer.v6};
        ssize_t size = recvfrom(self->socket.fd, data, sizeof data, 0, &peer.any, &peer.size);

        if (size >= 0) {
            weir_inet_text name = weir_inet_format(&peer);
            admit(self->udp,
                  weir_datagram_value(&(weir_datagram){{data, (size_t)size}, name.text}));
        } else if (errno == EAGAIN) {
            break;
        } else {
            self->udp->counts.undelivered++; /* the network's answer to an earlier send */
        }
    }
    weir_descriptor_want(&self->socket, UV_READABLE);
}

static void port_stop(weir_stage *stage)
{
    struct port *self = (struct port *)stage;
    weir_udp *udp = self->udp;

    udp->counts = weir_udp_measure(udp);
    udp->socket = NULL;
    weir_descriptor_close(&self->socket);
    weir_queue_clear(&udp->queue);
    if (udp->reader)
        weir_stage_complete(udp->reader);
}

static void port_destroy(weir_stage *stage)
{
    unref(((struct port *)stage)->udp);
}

static weir_udp *open_port(weir_scope *scope, int fd, weir_udp_policy policy)
{
    static const weir_operator port_operator = {
        .name = "udp",
        .size = sizeof(struct port),
        .pump = port_pump,
        .stop = port_stop,
        .destroy = port_destroy,
    };
    struct port *self = weir_member_new(&scope->stage, &port_operator);
    weir_inet own = weir_inet_of_socket(fd);

    if (policy.capacity == 0)
        policy.capacity = DEFAULT_CAPACITY;
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){KERNEL_BUFFER_BYTES}, sizeof(int));
    self->udp = weir_alloc(sizeof *self->udp);
    *self->udp = (weir_udp){.references = 1,
                            .loop = scope->loop,
                            .socket = &self->socket,
                            .policy = policy,
                            .url = weir_format("udp://%s", weir_inet_format(&own).text)};
    weir_descriptor_open(&self->socket, &self->scope.stage, fd);
    weir_descriptor_want(&self->socket, UV_READABLE);
    return self->udp;
}

/* Nothing tells a sender that it has chosen the wrong family, so both ends prefer the same. */
static weir_error *find_address(const char *text, bool is_local, weir_inet *address)
{
    weir_url *url = NULL;
    weir_addresses found = {0};
    weir_error *error = weir_inet_parse_url(text, "udp://", &url);

    if (!error)
        error =
            is_local ? weir_addresses_to_bind(url, &found) : weir_addresses_find(url->host, &found);
    for (size_t i = 0; i < found.count && address->any.sa_family != AF_INET; i++)
        weir_inet_from_host(found.each[i].host, url->port, address);
    weir_free(found.each);
    weir_url_free(url);
    return error;
}

static weir_error *open_udp(weir_scope *scope, const char *url, bool is_local,
                            weir_udp_policy policy, weir_udp **udp)
{
    weir_inet address = {0};
    weir_error *error =
        scope->stage.ended
            ? weir_error_new(WEIR_CANCELLED, "cannot open %s in a scope that has ended", url)
            : find_address(url, is_local, &address);
    if (error)
        return error;

    int fd = weir_inet_socket(&address, SOCK_DGRAM);
    if (fd < 0 || (is_local ? bind(fd, &address.any, address.size)
                            : connect(fd, &address.any, address.size)) != 0) {
        error = weir_error_of_errno(errno, "cannot open %s", url);
        if (fd >= 0)
            close(fd);
        return error;
    }
    weir_loop_enter(scope->loop);
    *udp = open_port(scope, fd, policy);
    (*udp)->is_connected = !is_local;
    weir_loop_leave(scope->loop);
    return NULL;
}

weir_error *weir_udp_bind(weir_scope *scope, const char *url, weir_udp_policy policy,
                          weir_udp **udp)
{
    return open_udp(scope, url, true, policy, udp);
}

weir_error *weir_udp_connect(weir_scope *scope, const char *url, weir_udp_policy policy,
                             weir_udp **udp)
{
    return open_udp(scope, url, false, policy, udp);
}

const char *weir_udp_url(const weir_udp *udp)
{
    return udp->url;
}

weir_udp_counts weir_udp_measure(const weir_udp *udp)
{
    weir_udp_counts counts = udp->counts;
    uint32_t memory[SK_MEMINFO_VARS];

    if (udp->socket && getsockopt(udp->socket->fd, SOL_SOCKET, SO_MEMINFO, memory,
                                  &(socklen_t){sizeof memory}) == 0)
        counts.dropped_by_kernel = memory[SK_MEMINFO_DROPS];
    return counts;
}
