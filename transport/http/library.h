/* libmicrohttpd, loaded when the first HTTP listener opens. Linking it would bring in GnuTLS, which
 * costs every service 3 MiB and 2 ms of its start, whether or not it speaks HTTP. */
#pragma once

#include <weir/error.h>

#include <microhttpd.h>

#define WEIR_MHD_FUNCTIONS(X)        \
    X(get_version)                   \
    X(start_daemon)                  \
    X(stop_daemon)                   \
    X(get_daemon_info)               \
    X(run)                           \
    X(get_timeout)                   \
    X(add_connection)                \
    X(get_connection_info)           \
    X(get_connection_values_n)       \
    X(suspend_connection)            \
    X(resume_connection)             \
    X(create_response_from_buffer)   \
    X(create_response_from_callback) \
    X(add_response_header)           \
    X(add_response_footer)           \
    X(get_reason_phrase_for)         \
    X(queue_response)                \
    X(destroy_response)

#define WEIR_MHD_POINTER(name) __typeof__(MHD_##name) *(name);

/* weir_mhd.run is MHD_run, and so on, once weir_mhd_load() has succeeded. */
extern struct weir_mhd {
    WEIR_MHD_FUNCTIONS(WEIR_MHD_POINTER)
} weir_mhd;

weir_error *weir_mhd_load(void); /* any thread */
