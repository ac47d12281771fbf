#include "core/spare.h"

#include <weir/memory.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory, size_t size)
{
    if (memory)
        return memory;
    fprintf(stderr, "weir: out of memory, asking for %zu bytes\n", size);
    abort();
}

void *weir_alloc(size_t size)
{
    return or_abort(calloc(1, size ? size : 1), size);
}

void *weir_realloc(void *memory, size_t size)
{
    return or_abort(realloc(memory, size ? size : 1), size);
}

char *weir_strdup(const char *text)
{
    return or_abort(strdup(text), strlen(text));
}

char *weir_format(const char *format, ...)
{
    weir_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return weir_buffer_text(&text);
}

void weir_free(void *memory)
{
    free(memory);
}

void weir_buffer_grow(weir_buffer *buffer, size_t room)
{
    const size_t slack = 120; /* what follows a large piece is often small */
    size_t needed = room > SIZE_MAX - slack - buffer->size ? SIZE_MAX : buffer->size + room + slack;
    size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
    uint8_t *spare = weir_spare_find(capacity);

    if (spare && buffer->data) {
        memcpy(spare, buffer->data, buffer->size);
        weir_spare_give(buffer->data, buffer->capacity);
    }
    buffer->data = spare ? spare : weir_realloc(buffer->data, capacity);
    buffer->capacity = capacity;
}

void weir_buffer_append(weir_buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(weir_buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

void weir_buffer_printf(weir_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void weir_buffer_vprintf(weir_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = (char *)weir_buffer_reserve(buffer, 1);
    size_t room = buffer->capacity - buffer->size;
    int printed = vsnprintf(end, room, format, arguments);
    size_t size = printed > 0 ? (size_t)printed : 0;

    if (size >= room)
        vsnprintf((char *)weir_buffer_reserve(buffer, size + 1), size + 1, format, again);
    buffer->size += size;
    va_end(again);
}

char *weir_buffer_text(weir_buffer *buffer)
{
    *weir_buffer_reserve(buffer, 1) = '\0';
    return (char *)buffer->data;
}

void weir_buffer_free(weir_buffer *buffer)
{
    weir_spare_give(buffer->data, buffer->capacity);
    *buffer = (weir_buffer){0};
}
