/* size_t allocated_bytes(void): what the process has on its heap now. */
#pragma once

#include <malloc.h>

#ifdef WEIR_SANITIZED
size_t __sanitizer_get_current_allocated_bytes(void);
#define allocated_bytes __sanitizer_get_current_allocated_bytes
#else
static inline size_t allocated_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif
