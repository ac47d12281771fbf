/* A link is a poller. Whatever might let it make progress starts the poller; the loop then polls
 * it, at least once, and parks it when it has gone quiet. So the handler is only ever called from
 * poll_link(), and a parked link holds no buffer unless there are bytes in it. */
#include "link/courtesy.h"
#include "link/socket.h"
#include "loop/loop.h"

#include <string.h>

enum {
    SMALLEST_READ = 4 * 1024,
    LARGEST_READ = 256 * 1024,
    PILE = 64 * 1024,

    /* A paused link reads on until it has this much, more than a Unix socket holds. With no
     * receive ever left waiting, an accepted stream spins a core in nng once its peer leaves. */
    READ_AHEAD = 256 * 1024,
};

#define LINGER WEIR_SECONDS(1)

struct weir_link {
    weir_poller poller;
    weir_carrier *carrier;
    weir_loop *loop; /* NULL until started */
    const weir_link_handler *handler;
    void *context;

    weir_buffer input;
    size_t consumed;  /* of `input` */
    size_t read_size; /* grows while reads fill it, and shrinks with each parking */

    weir_buffer sending;
    size_t sent;        /* of `sending` */
    weir_buffer queued; /* follows `sending` */
    weir_timer linger;

    bool paused;
    bool has_news; /* the handler has not seen all of `input` */
    bool owes_drained;
    bool finishing;
    bool lingered;
    bool closed;
    bool asks_courtesy;
    bool polling; /* poll_link() is on the stack, and frees the link if `freed` */
    bool freed;
};

static void wake(void *context)
{
    weir_link *link = context;

    if (!link->closed)
        weir_poller_start(link->loop, &link->poller);
}

static void ask_courtesy(weir_link *link, bool asks)
{
    if (asks != link->asks_courtesy)
        (asks ? weir_courtesy_begin : weir_courtesy_end)();
    link->asks_courtesy = asks;
}

/* ---- Output ---- */

size_t weir_link_unsent(const weir_link *link)
{
    return link->sending.size - link->sent + link->queued.size +
           link->carrier->kind->held(link->carrier);
}

/* Moves the bytes of `from` to the end of `to`, by swapping their storage if it can. */
static void move_bytes(weir_buffer *from, weir_buffer *to)
{
    if (to->size == 0) {
        weir_buffer spare = *to;
        *to = *from;
        *from = spare;
    } else {
        weir_buffer_append(to, from->data, from->size);
        from->size = 0;
    }
}

/* Returns true if anything was written. */
static bool write_unsent(weir_link *link, bool wait)
{
    size_t before = weir_link_unsent(link);
    bool has_more = before > 0;

    while (has_more) {
        size_t left = link->sending.size - link->sent;
        size_t taken = link->carrier->kind->write(
            link->carrier, left ? link->sending.data + link->sent : NULL, left, wait);

        link->sent += taken;
        if (taken < left)
            break;
        link->sending.size = link->sent = 0;
        has_more = link->queued.size > 0;
        if (has_more)
            move_bytes(&link->queued, &link->sending);
    }
    return weir_link_unsent(link) != before;
}

void weir_link_send(weir_link *link, weir_buffer *bytes)
{
    weir_carrier *carrier = link->carrier;

    assert(link->loop && "the link has not started");
    if (link->closed || bytes->size == 0) {
        bytes->size = 0;
        return;
    }
    if (link->sending.size > 0) {
        move_bytes(bytes, &link->queued);
        return;
    }
    size_t taken = carrier->kind->write(carrier, bytes->data, bytes->size, false);
    if (taken < bytes->size) {
        move_bytes(bytes, &link->sending);
        link->sent = taken;
    }
    bytes->size = 0;
    link->owes_drained |= weir_link_unsent(link) > 0;
    if (link->owes_drained || carrier->end)
        wake(link);
}

static void stop_lingering(weir_timer *timer)
{
    weir_link *link = WEIR_CONTAINER(timer, weir_link, linger);

    link->lingered = true;
    wake(link);
}

void weir_link_finish(weir_link *link)
{
    if (link->finishing || link->closed)
        return;
    link->finishing = true;
    link->paused = false;
    weir_timer_start(link->loop, &link->linger, LINGER, stop_lingering);
    wake(link);
}

static bool transmit(weir_link *link)
{
    if (!link->owes_drained)
        return false;
    bool wrote = write_unsent(link, false);
    if (wrote && link->finishing) {
        link->lingered = false;
        weir_timer_start(link->loop, &link->linger, LINGER, stop_lingering);
    }
    if (weir_link_unsent(link) > 0)
        return wrote;
    link->owes_drained = false;
    link->handler->drained(link->context);
    return true;
}

/* ---- Input ---- */

static size_t unconsumed(const weir_link *link)
{
    return link->input.size - link->consumed;
}

static bool wants_input(const weir_link *link)
{
    /* What a pause has built up is offered before anything more is read. */
    bool is_behind = link->paused || link->has_news;

    return !link->carrier->end && !(is_behind && unconsumed(link) >= READ_AHEAD);
}

static bool read_input(weir_link *link)
{
    weir_buffer *input = &link->input;
    size_t left = unconsumed(link);

    if (link->consumed > 0 && link->consumed >= left) { /* so no byte moves twice, on average */
        memmove(input->data, input->data + link->consumed, left);
        input->size = left;
        link->consumed = 0;
    }
    uint8_t *room = weir_buffer_reserve(input, link->read_size);
    size_t count = link->carrier->kind->read(link->carrier, room, link->read_size);

    input->size += count;
    link->has_news |= count > 0;
    if (count == link->read_size)
        link->read_size = weir_least(4 * count, LARGEST_READ);
    return count > 0;
}

static bool receive(weir_link *link)
{
    bool has_read = wants_input(link) && read_input(link);

    if (!link->has_news || link->paused)
        return has_read;
    link->has_news = false;

    size_t size = unconsumed(link);
    link->loop->input_is_piled_up = size >= PILE;
    link->consumed +=
        link->handler->received(link->context, link->input.data + link->consumed, size);
    link->loop->input_is_piled_up = false;
    assert(link->consumed <= link->input.size);
    link->has_news &= unconsumed(link) > 0; /* if it was resumed in there */
    return true;
}

void weir_link_pause(weir_link *link)
{
    link->paused = !link->finishing;
}

void weir_link_resume(weir_link *link)
{
    if (!link->paused)
        return;
    link->paused = false;
    link->has_news = unconsumed(link) > 0;
    wake(link);
}

/* ---- Ending ---- */

static void fall_silent(weir_link *link)
{
    link->closed = true;
    ask_courtesy(link, false);
    if (link->loop) {
        weir_poller_stop(link->loop, &link->poller);
        weir_timer_stop(link->loop, &link->linger);
    }
}

static weir_error *why_it_ended(const weir_link *link)
{
    const weir_carrier *carrier = link->carrier;

    if (link->finishing && weir_link_unsent(link) == 0 && !carrier->socket->dropped_output)
        return NULL;
    return carrier->end ? weir_error_ref(carrier->end)
                        : weir_error_new(WEIR_UNAVAILABLE, "the peer stopped reading");
}

static bool report_end(weir_link *link)
{
    if (!link->lingered && (!link->carrier->end || link->paused || link->has_news))
        return false;
    weir_error *error = why_it_ended(link);
    fall_silent(link);
    link->handler->closed(link->context, error);
    weir_error_unref(error);
    return true;
}

void weir_link_free(weir_link *link)
{
    if (!link)
        return;
    fall_silent(link);
    link->freed = true;
    if (link->polling)
        return;
    link->carrier->kind->free(link->carrier);
    weir_buffer_free(&link->input);
    weir_buffer_free(&link->sending);
    weir_buffer_free(&link->queued);
    weir_free(link);
}

/* ---- The poller ---- */

static bool poll_link(weir_poller *poller)
{
    weir_link *link = WEIR_CONTAINER(poller, weir_link, poller);

    ask_courtesy(link, link->loop->polling.yielding);
    link->polling = true;
    bool worked = transmit(link);
    worked |= !link->closed && receive(link);
    worked |= !link->closed && report_end(link);
    link->polling = false;
    if (link->freed)
        weir_link_free(link);
    return worked;
}

static void release_idle_memory(weir_link *link)
{
    if (unconsumed(link) == 0) {
        weir_buffer_free(&link->input);
        link->consumed = 0;
    }
    if (link->sending.size == 0) {
        weir_buffer_free(&link->sending);
        weir_buffer_free(&link->queued);
    }
    if (link->read_size > SMALLEST_READ)
        link->read_size /= 2;
}

static void park_link(weir_poller *poller)
{
    weir_link *link = WEIR_CONTAINER(poller, weir_link, poller);
    weir_carrier *carrier = link->carrier;

    ask_courtesy(link, false);
    write_unsent(link, true);
    bool has_drained = link->owes_drained && weir_link_unsent(link) == 0;
    if (has_drained || (wants_input(link) && !carrier->kind->await_input(carrier)))
        wake(link);
    else
        release_idle_memory(link);
}

weir_link *weir_link_new(weir_carrier *carrier)
{
    weir_link *link = weir_alloc(sizeof *link);

    link->poller = (weir_poller){.poll = poll_link, .park = park_link};
    link->carrier = carrier;
    link->read_size = SMALLEST_READ;
    return link;
}

void weir_link_start(weir_link *link, weir_loop *loop, const weir_link_handler *handler,
                     void *context)
{
    assert(weir_loop_is_mine(loop) && !link->loop);
    link->loop = loop;
    link->handler = handler;
    link->context = context;
    weir_socket_watch(link->carrier->socket, loop, wake, link);
    wake(link);
}

const weir_link_peer *weir_link_get_peer(const weir_link *link)
{
    return &link->carrier->socket->peer;
}
