/* Sends each datagram as it comes. One that finds the kernel's buffer full waits, and so does the
 * source. */
#include "io/bytes.h"
#include "net/udp.h"

#include <errno.h>

#define PAUSE_WHEN_FULL WEIR_MS(1)

struct sender {
    weir_stage stage;
    weir_value waiting; /* kept */
    weir_timer pause;
    bool source_ended;
    int64_t count;
};

/* Returns the errno of sending, or 0. It may call weir_fail() instead. */
static int transmit(weir_udp *udp, weir_value item)
{
    bool is_bare = udp->is_connected && weir_type_of(item) != &weir_datagram_type;
    weir_datagram datagram =
        is_bare ? (weir_datagram){weir_as_content(item)} : *weir_as_datagram(item);
    const char *peer = datagram.peer ? datagram.peer : "";
    weir_inet address = {0};

    if (!udp->is_connected && !weir_inet_from_text(peer, &address))
        weir_fail(WEIR_INVALID_ARGUMENT, "a datagram's peer must be like 127.0.0.1:53, not \"%s\"",
                  peer);
    if (weir_raised)
        return 0;
    while (sendto(udp->socket->fd, datagram.bytes.data, datagram.bytes.size, 0,
                  udp->is_connected ? NULL : &address.any, address.size) < 0) {
        if (errno != ECONNREFUSED)
            return errno;
        udp->counts.undelivered++; /* that was about an earlier one */
    }
    udp->counts.sent++;
    return 0;
}

static void sender_next(weir_stage *stage, weir_value item);

static void try_again(weir_timer *timer)
{
    struct sender *self = WEIR_CONTAINER(timer, struct sender, pause);
    weir_value item = self->waiting;

    self->waiting = weir_none();
    sender_next(&self->stage, item);
    weir_drop(item);
}

static void sender_next(weir_stage *stage, weir_value item)
{
    struct sender *self = (struct sender *)stage;
    weir_udp *udp = weir_udp_of(stage);
    int failure = udp ? transmit(udp, item) : 0;

    if (!udp || weir_stage_raised(stage))
        return;
    if (failure == EAGAIN || failure == ENOBUFS) {
        self->waiting = weir_keep(item);
        weir_timer_start(udp->loop, &self->pause, PAUSE_WHEN_FULL, try_again);
        return;
    }
    if (failure && failure != ENETUNREACH && failure != EHOSTUNREACH) {
        weir_stage_fail(stage, weir_error_of_errno(failure, "cannot send a datagram"));
        return;
    }
    udp->counts.undelivered += failure != 0;
    self->count++;
    if (self->source_ended)
        weir_stage_resolve(stage, weir_int(self->count));
    else
        weir_stage_request(stage, 1);
}

static void sender_complete(weir_stage *stage)
{
    struct sender *self = (struct sender *)stage;

    self->source_ended = true;
    if (!weir_timer_running(&self->pause))
        weir_stage_resolve(stage, weir_int(self->count));
}

static void sender_start(weir_stage *stage)
{
    if (weir_udp_of(stage))
        weir_stage_subscribe(stage, ((const weir_flux *)stage->recipe)->source, 1);
}

static void sender_request(weir_stage *stage, int64_t count)
{
    /* The demand is for the count, not for datagrams. */
}

static void sender_stop(weir_stage *stage)
{
    struct sender *self = (struct sender *)stage;
    weir_timer_stop(weir_stage_loop(stage), &self->pause);
    weir_drop(self->waiting);
}

static const weir_operator sender_operator = {
    .name = "udp_send",
    .size = sizeof(struct sender),
    .start = sender_start,
    .next = sender_next,
    .complete = sender_complete,
    .request = sender_request,
    .stop = sender_stop,
    .release = weir_udp_recipe_release,
};

weir_mono *weir_udp_send(weir_udp *udp, weir_flux *source)
{
    return weir_flux_as_mono(weir_udp_recipe_new(&sender_operator, udp, source));
}
