/* What every Weir header needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WEIR_BEGIN extern "C" {
#define WEIR_END }
#else
#define WEIR_BEGIN
#define WEIR_END
#endif

#define WEIR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define WEIR_MUST_USE __attribute__((warn_unused_result))
#define WEIR_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define WEIR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WEIR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define WEIR_COUNT(array) (sizeof(array) / sizeof *(array))
#define WEIR_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* A duration, or a reading of a loop's clock, in nanoseconds. */
typedef int64_t weir_time;

#define WEIR_US(n) ((weir_time)((n) * (weir_time)1000))
#define WEIR_MS(n) ((weir_time)((n) * (weir_time)1000000))
#define WEIR_SECONDS(n) ((weir_time)((n) * (weir_time)1000000000))
#define WEIR_FOREVER INT64_MAX

typedef struct weir_loop weir_loop;
typedef struct weir_scope weir_scope;
typedef struct weir_flux weir_flux;
typedef struct weir_mono weir_mono;
