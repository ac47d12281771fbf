#include "core/block.h"

#include <pthread.h>

#ifdef WEIR_SANITIZED
enum {
    SHELF_BYTES = 0
}; /* a sanitizer must see every free */
#else
enum {
    SHELF_BYTES = 128 * 1024
};
#endif

WEIR_THREAD_LOCAL struct weir_block_shelf weir_block_shelves[WEIR_BLOCK_SHELVES];

static WEIR_THREAD_LOCAL bool shelves_opened;
static pthread_key_t thread_exit;

static void close_shelves(void *unused)
{
    for (size_t grains = 1; grains < WEIR_BLOCK_SHELVES; grains++) {
        while (weir_block_shelves[grains].first)
            weir_free(weir_block_take(grains * WEIR_BLOCK_GRAIN));
        weir_block_shelves[grains].room = 0;
    }
}

static void watch_thread_exits(void)
{
    pthread_key_create(&thread_exit, close_shelves);
}

static void open_shelves(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_thread_exits);
    pthread_setspecific(thread_exit, weir_block_shelves);

    shelves_opened = true;
    for (size_t grains = 1; grains < WEIR_BLOCK_SHELVES; grains++)
        weir_block_shelves[grains].room = (uint32_t)(SHELF_BYTES / (grains * WEIR_BLOCK_GRAIN));
}

void weir_block_give_slowly(void *block, size_t size)
{
    weir_spare_give(block, size);
    if (!shelves_opened)
        open_shelves();
}
