#include "streams.h"

enum {
    BLOCK_BYTES = 64 * 1024
};

weir_probe *probe_all(weir_flux *flux)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, WEIR_UNBOUNDED);
}

char *outcome_of(weir_flux *flux)
{
    weir_probe *probe = probe_all(flux);
    ck_assert(weir_probe_await(probe, SIZE_MAX));

    const weir_error *error = weir_probe_error(probe);
    char *outcome =
        text("%s%s%s", weir_probe_signals(probe), error ? " " : "", error ? error->message : "");
    weir_probe_free(probe);
    return outcome;
}

struct pieces {
    const char *data;
    size_t left, piece;
};

static void next_piece(void *state, weir_sink *out)
{
    struct pieces *self = state;
    size_t size = self->left < self->piece ? self->left : self->piece;
    char *copy = memcpy(weir_alloc(size + 1), self->data, size);

    self->data += size;
    self->left -= size;
    weir_emit(out, WEIR_BYTES(copy, size));
    weir_free(copy);
    if (self->left == 0)
        weir_complete(out);
}

weir_flux *in_pieces(const char *data, size_t size, size_t piece)
{
    struct pieces pieces = {data, size, piece};
    return WEIR_GENERATE(pieces, next_piece);
}

static void fill_block(void *made, weir_value number, weir_sink *out)
{
    static uint8_t block[BLOCK_BYTES];

    ++*(int64_t *)made;
    memset(block, (uint8_t)weir_as_int(number), sizeof block);
    weir_emit(out, WEIR_BYTES(block, sizeof block));
}

weir_flux *blocks(int64_t count, int64_t *made)
{
    return weir_flux_map(weir_flux_range(0, count), fill_block, made);
}

static void check_bytes(void *context, weir_value total, weir_value item, weir_sink *out)
{
    size_t before = (size_t)weir_as_int(total);
    weir_bytes bytes = weir_as_bytes(item);

    for (size_t i = 0; i < bytes.size; i += 509)
        if (bytes.data[i] != (uint8_t)((before + i) / BLOCK_BYTES))
            weir_fail(WEIR_DATA_LOSS, "byte %zu is wrong", before + i);
    weir_emit(out, weir_int((int64_t)(before + bytes.size)));
}

weir_flux *check_blocks(weir_flux *bytes)
{
    return weir_mono_as_flux(weir_flux_reduce(bytes, weir_int(0), check_bytes, NULL));
}
