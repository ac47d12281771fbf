/* Memory and growable bytes. Any thread.
 *
 * A failed allocation aborts, and the supervisor restarts the process, so nothing here returns
 * NULL. Check a size that a peer chooses against a limit first. */
#pragma once

#include <weir/base.h>

#include <stdarg.h>

WEIR_BEGIN

/* The caller owns what these return, and gives it to weir_free(). weir_alloc() zeroes. */
void *weir_alloc(size_t size) __attribute__((returns_nonnull, malloc));
void *weir_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *weir_strdup(const char *text) __attribute__((returns_nonnull));
char *weir_format(const char *format, ...) WEIR_PRINTF(1, 2) __attribute__((returns_nonnull));
void weir_free(void *memory);

/* Bytes that grow. Starts zeroed; its owner ends it with weir_buffer_free(). */
typedef struct weir_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
} weir_buffer;

void weir_buffer_grow(weir_buffer *buffer, size_t room);

/* Makes room for `room` more bytes, and returns where they go. The caller adds to `size`. */
static inline uint8_t *weir_buffer_reserve(weir_buffer *buffer, size_t room)
{
    if (WEIR_UNLIKELY(buffer->capacity - buffer->size < room || !buffer->data))
        weir_buffer_grow(buffer, room);
    return buffer->data + buffer->size;
}

void weir_buffer_append(weir_buffer *buffer, const void *data, size_t size);
void weir_buffer_printf(weir_buffer *buffer, const char *format, ...) WEIR_PRINTF(2, 3);
void weir_buffer_vprintf(weir_buffer *buffer, const char *format, va_list arguments)
    WEIR_PRINTF(2, 0);

/* The contents as a C string, valid until the buffer next changes. */
char *weir_buffer_text(weir_buffer *buffer);

/* Frees the bytes and leaves the buffer empty, ready to be used again. */
void weir_buffer_free(weir_buffer *buffer);

WEIR_END
