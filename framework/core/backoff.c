#include "core/backoff.h"

weir_time weir_backoff_delay(const weir_backoff *backoff, uint64_t earlier, double luck)
{
    double grown = (double)backoff->first;
    for (double factor = backoff->factor; earlier; earlier /= 2, factor *= factor)
        if (earlier % 2)
            grown *= factor;

    weir_time full = grown >= (double)backoff->most ? backoff->most
                     : backoff->first > 0           ? (weir_time)grown
                                                    : 0;
    double off = (double)full * backoff->jitter * luck;
    return off < (double)full ? full - (weir_time)off : 0;
}
