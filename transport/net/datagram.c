#include <weir/net.h>

#include <string.h>

static const char *peer_of(const weir_datagram *datagram)
{
    return datagram->peer ? datagram->peer : "";
}

static size_t measure(const void *object)
{
    const weir_datagram *datagram = object;
    return sizeof *datagram + datagram->bytes.size + strlen(peer_of(datagram)) + 1;
}

static void copy(void *block, const void *object)
{
    const weir_datagram *from = object;
    weir_datagram *to = block;
    uint8_t *data = (uint8_t *)(to + 1);

    if (from->bytes.size > 0)
        memcpy(data, from->bytes.data, from->bytes.size);
    to->bytes = (weir_bytes){data, from->bytes.size};
    to->peer = memcpy(data + from->bytes.size, peer_of(from), strlen(peer_of(from)) + 1);
}

static int compare(const void *left, const void *right)
{
    const weir_datagram *first = left, *second = right;
    int order = weir_bytes_type.compare(&first->bytes, &second->bytes);
    return order ? order : strcmp(peer_of(first), peer_of(second));
}

static uint64_t hash(const void *object)
{
    return weir_bytes_type.hash(&((const weir_datagram *)object)->bytes);
}

static void format(weir_buffer *out, const void *object)
{
    weir_bytes_type.format(out, &((const weir_datagram *)object)->bytes);
}

const weir_type weir_datagram_type = {
    .name = "datagram",
    .measure = measure,
    .copy = copy,
    .hash = hash,
    .compare = compare,
    .format = format,
};

const weir_datagram *weir_as_datagram(weir_value value)
{
    static const weir_datagram empty = {{(const uint8_t *)"", 0}, ""};
    const weir_datagram *datagram = weir_as_object(value, &weir_datagram_type);
    return datagram ? datagram : &empty;
}
