/* Borrowed byte ranges, and big-endian integers read from and written to them. */
#pragma once

#include <weir/value.h>

#include <string.h>

/* Adds `size` bytes to a buffer, for the caller to fill. */
static inline uint8_t *weir_buffer_extend(weir_buffer *buffer, size_t size)
{
    uint8_t *room = weir_buffer_reserve(buffer, size);

    buffer->size += size;
    return room;
}

/* The bytes of `text` without its terminator; none for NULL. */
static inline weir_bytes weir_bytes_of(const char *text)
{
    return (weir_bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

static inline bool weir_bytes_equal(weir_bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* Moves the first `size` bytes of `rest` to `taken`. False, with no change, if there are fewer. */
static inline bool weir_bytes_take(weir_bytes *rest, size_t size, weir_bytes *taken)
{
    if (rest->size < size)
        return false;
    *taken = (weir_bytes){rest->data, size};
    *rest = (weir_bytes){rest->data + size, rest->size - size};
    return true;
}

/* Reads an integer of `width` bytes, which is at most 4. */
static inline uint32_t weir_load_number(const uint8_t *from, size_t width)
{
    uint32_t number = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++)
        number = number << 8 | from[i];
    return number;
}

/* Writes an integer of `width` bytes, which is at most 4, and returns the place after it. */
static inline uint8_t *weir_store_number(uint8_t *to, size_t width, uint32_t number)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++)
        to[i] = (uint8_t)(number >> 8 * (width - 1 - i));
    return to + width;
}

static inline uint64_t weir_load_long(const uint8_t *from)
{
    return (uint64_t)weir_load_number(from, 4) << 32 | weir_load_number(from + 4, 4);
}

static inline uint8_t *weir_store_long(uint8_t *to, uint64_t number)
{
    weir_store_number(to, 4, (uint32_t)(number >> 32));
    return weir_store_number(to + 4, 4, (uint32_t)number);
}

static inline uint8_t *weir_store_bytes(uint8_t *to, weir_bytes bytes)
{
    if (bytes.size > 0)
        memcpy(to, bytes.data, bytes.size);
    return to + bytes.size;
}

static inline bool weir_bytes_take_number(weir_bytes *rest, size_t width, uint32_t *number)
{
    weir_bytes taken;
    if (!weir_bytes_take(rest, width, &taken))
        return false;
    *number = weir_load_number(taken.data, width);
    return true;
}

/* Takes a length of `width` bytes, and then that many bytes. */
static inline bool weir_bytes_take_counted(weir_bytes *rest, size_t width, weir_bytes *taken)
{
    uint32_t size = 0;
    return weir_bytes_take_number(rest, width, &size) && weir_bytes_take(rest, size, taken);
}
