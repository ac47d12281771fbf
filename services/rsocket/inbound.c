/* Turns a consumer's demand into credit. What is outstanding never exceeds the demand, so an item
 * goes straight to the consumer, and nothing is buffered here. */
#include "rsocket/session.h"

static uint64_t allowance(const weir_exchange *exchange, const weir_stage *consumer)
{
    uint32_t cap = consumer->scope->context->window;
    uint64_t window = cap > 0 && cap < exchange->window.size ? cap : exchange->window.size;

    return (uint64_t)consumer->demand < window ? (uint64_t)consumer->demand : window;
}

uint32_t weir_inbound_open(weir_exchange *exchange, const weir_stage *consumer)
{
    exchange->window = weir_window_start(weir_now(weir_stage_loop(consumer)));
    return (uint32_t)allowance(exchange, consumer);
}

/* Grants once a quarter of the allowance is free, and returns how much. */
static inline uint32_t top_up(weir_exchange *exchange, const weir_stage *consumer)
{
    uint64_t allowed = allowance(exchange, consumer);
    uint64_t outstanding = exchange->stream.receive_credit;

    if (!exchange->stream.receiving || outstanding >= allowed || 4 * outstanding > 3 * allowed)
        return 0;

    uint32_t credit = (uint32_t)(allowed - outstanding);
    weir_rsocket_grant(&exchange->session->connection, &exchange->stream, credit);
    return credit;
}

void weir_inbound_top_up(weir_exchange *exchange, const weir_stage *consumer)
{
    if (top_up(exchange, consumer))
        weir_session_wrote(exchange->session, WEIR_WEIGHT_ITEM);
}

void weir_inbound_deliver(weir_exchange *exchange, weir_stage *consumer, weir_value item,
                          size_t size)
{
    const weir_rsocket *connection = &exchange->session->connection;

    weir_window_count(&exchange->window, size, connection->now, connection->round_trip);
    weir_stage_deliver(consumer, item);
    if (consumer->ended)
        return;

    /* The sender may be waiting for this, while much of its last batch is still to be handled. */
    uint32_t credit = top_up(exchange, consumer);
    if (credit > 0)
        weir_session_wrote(exchange->session,
                           credit >= WEIR_WINDOW_MIN ? WEIR_WEIGHT_FLUSH : WEIR_WEIGHT_ITEM);
}

void weir_inbound_cancel(weir_exchange *exchange)
{
    if (!weir_rsocket_is_open(&exchange->stream))
        return;
    weir_rsocket_cancel(&exchange->session->connection, &exchange->stream);
    if (!exchange->stream.sending)
        weir_outbound_leave(exchange);
    weir_session_wrote(exchange->session, WEIR_WEIGHT_ITEM);
}
