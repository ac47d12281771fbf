#include "codecs/framing.h"
#include "io/bytes.h"

static weir_extent find_line(const weir_length_prefix *prefix, weir_bytes bytes, size_t seen)
{
    const uint8_t *feed = memchr(bytes.data + seen, '\n', bytes.size - seen);
    size_t size = feed ? (size_t)(feed - bytes.data) : bytes.size;
    bool has_return = size > 0 && bytes.data[size - 1] == '\r';

    if (WEIR_UNLIKELY(size >= 2 && (memcmp(bytes.data, "\xFF\xFE", 2) == 0 ||
                                    memcmp(bytes.data, "\xFE\xFF", 2) == 0)))
        weir_fail(WEIR_INVALID_ARGUMENT, "the text is UTF-16: save it as UTF-8");
    return (weir_extent){0, size - has_return, feed ? size + 1 : 0};
}

weir_flux *weir_flux_split_lines(weir_flux *source, size_t limit)
{
    static const weir_framing lines = {"line", find_line, .is_lines = true};
    return weir_flux_split(source, &lines, &(weir_length_prefix){.limit = limit});
}

static void encode_line(const weir_length_prefix *prefix, weir_value item, weir_buffer *out)
{
    weir_bytes line = weir_as_content(item);

    if (line.size > 0 && (memchr(line.data, '\n', line.size) || memchr(line.data, '\r', line.size)))
        weir_fail(WEIR_INVALID_ARGUMENT, "an item to be written as one line holds a line break");
    weir_buffer_append(out, line.data, line.size);
    weir_buffer_append(out, "\n", 1);
}

weir_flux *weir_flux_join_lines(weir_flux *source)
{
    return weir_flux_encode(source, encode_line, NULL, &weir_bytes_type);
}

static void encode_string(const weir_length_prefix *prefix, weir_value item, weir_buffer *out)
{
    weir_bytes text = weir_as_content(item);

    if (text.size > 0 && memchr(text.data, '\0', text.size))
        weir_fail(WEIR_INVALID_ARGUMENT, "an item to be used as a string holds a NUL byte");
    weir_buffer_append(out, text.data, text.size);
}

weir_flux *weir_flux_to_strings(weir_flux *source)
{
    return weir_flux_encode(source, encode_string, NULL, &weir_string_type);
}
