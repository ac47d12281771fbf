#include "codec/codec.h"
#include "codec/wire.h"
#include "codecs/framing.h"

#include <weir/message_codecs.h>

#include <ctype.h>

enum {
    MOST_SIZE_BYTES = 9, /* of a varint below 2^63 */
};

/* ---- Decoding ---- */

struct decode_recipe {
    weir_flux flux;
    weir_encoding encoding;
    const ProtobufCMessageDescriptor *type;
};

struct decoder {
    weir_stage stage;
    weir_arena arena;
    unsigned long long count;
};

static bool is_blank(weir_bytes line)
{
    while (line.size > 0 && isspace(line.data[line.size - 1]))
        line.size--;
    return line.size == 0;
}

static void decoder_next(weir_stage *stage, weir_value item)
{
    const struct decode_recipe *recipe = stage->recipe;
    struct decoder *self = (struct decoder *)stage;
    bool is_json = recipe->encoding == WEIR_JSON;
    weir_bytes frame = weir_as_bytes(item);
    weir_value message;

    self->count++;
    if (is_json && is_blank(frame)) {
        weir_stage_replenish(stage);
        return;
    }
    weir_error *error = weir_arena_decode(&self->arena, recipe->encoding, recipe->type, frame.data,
                                          frame.size, &message);
    if (error)
        weir_stage_fail(
            stage, weir_error_wrap(error, "%s %llu", is_json ? "line" : "message", self->count));
    else
        weir_stage_emit(stage, message);
}

static void decoder_destroy(weir_stage *stage)
{
    weir_arena_free(&((struct decoder *)stage)->arena);
}

static weir_flux *decode(weir_flux *frames, weir_encoding encoding,
                         const ProtobufCMessageDescriptor *type)
{
    static const weir_operator decode_operator = {
        .name = "decode",
        .size = sizeof(struct decoder),
        .next = decoder_next,
        .destroy = decoder_destroy,
    };
    struct decode_recipe *recipe = weir_recipe_new(&decode_operator, sizeof *recipe, frames);

    recipe->encoding = encoding;
    recipe->type = type;
    return &recipe->flux;
}

static weir_extent find_message(const weir_length_prefix *prefix, weir_bytes bytes, size_t seen)
{
    uint64_t size = 0;

    for (size_t i = 0; i < bytes.size; i++) {
        if (i == MOST_SIZE_BYTES) {
            weir_fail(WEIR_INVALID_ARGUMENT, "a message does not start with its size as a varint");
            break;
        }
        size |= (uint64_t)(bytes.data[i] & 0x7f) << 7 * i;
        if (bytes.data[i] < 0x80)
            return (weir_extent){i + 1, size, i + 1 + size};
    }
    return (weir_extent){0};
}

weir_flux *weir_flux_decode_delimited(weir_flux *source, const ProtobufCMessageDescriptor *type,
                                      size_t limit)
{
    static const weir_framing messages = {"message", find_message};
    return decode(weir_flux_split(source, &messages, &(weir_length_prefix){.limit = limit}),
                  WEIR_PROTOBUF, type);
}

weir_flux *weir_flux_decode_json_lines(weir_flux *source, const ProtobufCMessageDescriptor *type,
                                       size_t limit)
{
    return decode(weir_flux_split_lines(source, limit), WEIR_JSON, type);
}

/* ---- Encoding ---- */

static void encode_delimited(const weir_length_prefix *prefix, weir_value item, weir_buffer *out)
{
    if (!weir_expect(item, &weir_message_type))
        return;
    size_t before = out->size;
    weir_error *error = weir_wire_append(weir_message_of(item), out);
    if (error) {
        weir_fail_with(error);
        return;
    }
    size_t size = out->size - before, header = weir_varint_size(size);
    uint8_t *start = weir_buffer_reserve(out, header) - size;
    memmove(start + header, start, size);
    out->size += weir_varint_write(start, size);
}

static void encode_json_line(const weir_length_prefix *prefix, weir_value item, weir_buffer *out)
{
    if (!weir_expect(item, &weir_message_type))
        return;
    weir_error *error = weir_message_encode(WEIR_JSON, weir_message_of(item), out);
    if (error)
        weir_fail_with(error);
    weir_buffer_append(out, "\n", 1);
}

weir_flux *weir_flux_encode_delimited(weir_flux *source)
{
    return weir_flux_encode(source, encode_delimited, NULL, &weir_bytes_type);
}

weir_flux *weir_flux_encode_json_lines(weir_flux *source)
{
    return weir_flux_encode(source, encode_json_line, NULL, &weir_bytes_type);
}
