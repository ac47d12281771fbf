#include "core/spare.h"

#include <weir/memory.h>

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#ifdef WEIR_SANITIZED
#define MOST_BYTES 0 /* a sanitizer must see every free */
#else
#define MOST_BYTES ((size_t)128 << 20)
#endif

#define PATIENCE WEIR_SECONDS(1)

/* Written over the start of the block. */
struct spare {
    struct spare *older;
    size_t size;
    bool is_stale; /* it was here at the last sweep */
};

static struct {
    pthread_mutex_t lock;
    struct spare *newest;
    size_t bytes;
    _Atomic weir_time sweep_at; /* WEIR_FOREVER while there is nothing to sweep */
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER, .sweep_at = WEIR_FOREVER};

static struct spare *unlink_spare(struct spare **link)
{
    struct spare *spare = *link;

    *link = spare->older;
    spares.bytes -= spare->size;
    return spare;
}

void *weir_spare_find(size_t size)
{
    enum {
        MOST_LOOKS = 64
    };
    void *found = NULL;

    if (size < WEIR_SPARE_SMALLEST)
        return NULL;
    pthread_mutex_lock(&spares.lock);
    struct spare **link = &spares.newest;
    for (int looks = 0; *link && !found && looks < MOST_LOOKS; looks++) {
        if ((*link)->size >= size && (*link)->size / 2 < size)
            found = unlink_spare(link);
        else
            link = &(*link)->older;
    }
    pthread_mutex_unlock(&spares.lock);
    return found;
}

void *weir_spare_take(size_t size)
{
    void *block = weir_spare_find(size);
    return block ? block : weir_realloc(NULL, size);
}

static bool hold(struct spare *block, size_t size)
{
    pthread_mutex_lock(&spares.lock);
    bool fits = spares.bytes + size <= MOST_BYTES;
    if (fits) {
        *block = (struct spare){spares.newest, size};
        spares.newest = block;
        spares.bytes += size;
        if (spares.sweep_at == WEIR_FOREVER)
            spares.sweep_at = 1; /* at the first chance */
    }
    pthread_mutex_unlock(&spares.lock);
    return fits;
}

void weir_spare_give(void *block, size_t size)
{
    if (size < WEIR_SPARE_SMALLEST || !hold(block, malloc_usable_size(block)))
        weir_free(block);
}

static void sweep(void)
{
    for (struct spare **link = &spares.newest; *link;) {
        if ((*link)->is_stale) {
            weir_free(unlink_spare(link));
        } else {
            (*link)->is_stale = true;
            link = &(*link)->older;
        }
    }
}

weir_time weir_spare_expire(weir_time now)
{
    if (now >= spares.sweep_at) {
        pthread_mutex_lock(&spares.lock);
        if (now >= spares.sweep_at) {
            sweep();
            spares.sweep_at = spares.newest ? now + PATIENCE / 2 : WEIR_FOREVER;
        }
        pthread_mutex_unlock(&spares.lock);
    }
    return spares.sweep_at;
}
