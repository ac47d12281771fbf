#include "codecs/framing.h"
#include "io/bytes.h"

#include <weir/operators.h>

/* Where the length's byte of weight 256^`power` is. */
static size_t place_of(const weir_length_prefix *prefix, size_t power)
{
    return prefix->length_offset +
           (prefix->little_endian ? power : prefix->length_size - 1 - power);
}

static weir_extent find_frame(const weir_length_prefix *prefix, weir_bytes bytes, size_t seen)
{
    size_t header = prefix->header_size;
    uint64_t length = 0;

    if (bytes.size < header)
        return (weir_extent){0};
    for (size_t power = 0; power < prefix->length_size; power++)
        length |= (uint64_t)bytes.data[place_of(prefix, power)] << 8 * power;
    if (prefix->keeps_header && length <= prefix->limit)
        return (weir_extent){0, header + length, header + length};
    return (weir_extent){header, length, header + length};
}

static void encode_frame(const weir_length_prefix *prefix, weir_value item, weir_buffer *out)
{
    weir_bytes frame = weir_as_content(item);

    if (!prefix->keeps_header) {
        memset(weir_buffer_reserve(out, prefix->header_size), 0, prefix->header_size);
        out->size = prefix->header_size;
    }
    weir_buffer_append(out, frame.data, frame.size);
    if (out->size < prefix->header_size) {
        weir_fail(WEIR_INVALID_ARGUMENT, "a frame of %zu bytes is shorter than its header",
                  out->size);
        return;
    }
    uint64_t length = out->size - prefix->header_size;
    for (size_t power = 0; power < prefix->length_size; power++, length >>= 8)
        out->data[place_of(prefix, power)] = (uint8_t)length;
    if (length > 0 || (prefix->limit && frame.size > prefix->limit))
        weir_fail(WEIR_RESOURCE_EXHAUSTED, "a frame of %zu bytes is too long for its prefix",
                  frame.size);
}

/* Fills in the defaults. Returns false if the length does not lie within the header. */
static bool complete(const weir_length_prefix *given, weir_length_prefix *prefix)
{
    *prefix = given ? *given : (weir_length_prefix){0};
    if (prefix->length_size == 0)
        prefix->length_size = 4;
    if (prefix->header_size == 0)
        prefix->header_size = (uint8_t)(prefix->length_offset + prefix->length_size);
    return prefix->length_size <= 8 &&
           prefix->length_offset + prefix->length_size <= prefix->header_size;
}

static weir_flux *refuse(weir_flux *source)
{
    weir_flux_unref(source);
    return weir_flux_error(WEIR_INVALID_ARGUMENT,
                           "a length prefix must be 1 to 8 bytes, and lie within its header");
}

weir_flux *weir_flux_split_length_prefixed(weir_flux *source, const weir_length_prefix *prefix)
{
    static const weir_framing frames = {"frame", find_frame};
    weir_length_prefix full;
    return complete(prefix, &full) ? weir_flux_split(source, &frames, &full) : refuse(source);
}

weir_flux *weir_flux_join_length_prefixed(weir_flux *source, const weir_length_prefix *prefix)
{
    weir_length_prefix full;
    return complete(prefix, &full) ? weir_flux_encode(source, encode_frame, &full, &weir_bytes_type)
                                   : refuse(source);
}
