/* No wake-up is lost, because each side publishes before it looks, with sequential consistency: a
 * sleeper sets its flag and then reads the position, and its peer does the reverse. */
#include "link/ring.h"

#include "link/carrier.h"

#include <string.h>

enum {
    CACHE_LINE = 64
};

static void set_waiting(weir_ring_end *end, _Atomic uint32_t *flag, bool waits)
{
    if (waits || end->waits)
        atomic_store(flag, waits);
    end->waits = waits;
}

static void publish(weir_ring_end *end, _Atomic uint64_t *position, _Atomic uint32_t *peer_waits)
{
    atomic_store(position, end->position);
    if (atomic_load(peer_waits) && atomic_exchange(peer_waits, 0))
        end->must_wake_peer = true;
}

static size_t room_for(weir_ring_end *writer, size_t size)
{
    /* The reader's cache line is fetched only when what we last saw there is not enough. */
    if (WEIR_RING_BYTES - (writer->position - writer->known_read) < size)
        writer->known_read = atomic_load(&writer->ring->read);

    uint64_t used = writer->position - writer->known_read;
    writer->corrupt |= used > WEIR_RING_BYTES;
    return writer->corrupt ? 0 : weir_least(size, WEIR_RING_BYTES - used);
}

size_t weir_ring_write(weir_ring_end *writer, const uint8_t *bytes, size_t size, bool wait)
{
    weir_ring *ring = writer->ring;

    set_waiting(writer, &ring->writer_waits, wait);
    size_t count = room_for(writer, size);
    if (count == 0)
        return 0;

    size_t at = writer->position % WEIR_RING_BYTES;
    size_t before_wrap = weir_least(count, WEIR_RING_BYTES - at);
    memcpy(ring->bytes + at, bytes, before_wrap);
    memcpy(ring->bytes, bytes + before_wrap, count - before_wrap);
    writer->position += count;
    publish(writer, &ring->written, &ring->reader_waits);
    return count;
}

size_t weir_ring_read(weir_ring_end *reader, uint8_t *bytes, size_t room)
{
    weir_ring *ring = reader->ring;
    size_t at = reader->position % WEIR_RING_BYTES;

    set_waiting(reader, &ring->reader_waits, false);
    __builtin_prefetch(ring->bytes + at); /* so that these cross between cores with the position */
    __builtin_prefetch(ring->bytes + (at + CACHE_LINE) % WEIR_RING_BYTES);
    uint64_t available = atomic_load(&ring->written) - reader->position;
    reader->corrupt |= available > WEIR_RING_BYTES;
    if (available == 0 || reader->corrupt)
        return 0;

    size_t count = weir_least(available, room);
    size_t before_wrap = weir_least(count, WEIR_RING_BYTES - at);
    memcpy(bytes, ring->bytes + at, before_wrap);
    memcpy(bytes + before_wrap, ring->bytes, count - before_wrap);
    reader->position += count;
    publish(reader, &ring->read, &ring->writer_waits);
    return count;
}

bool weir_ring_await(weir_ring_end *reader)
{
    set_waiting(reader, &reader->ring->reader_waits, true);
    return atomic_load(&reader->ring->written) == reader->position;
}
