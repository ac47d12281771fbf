/* Between the files of the UDP socket. */
#pragma once

#include "core/queue.h"
#include "io/descriptor.h"
#include "net/inet.h"

#include <weir/net.h>

/* Its recipes count references to it, so that they fail cleanly once it has closed. */
struct weir_udp {
    weir_references references;
    weir_loop *loop;
    weir_descriptor *socket; /* NULL once closed */
    bool is_connected;
    weir_udp_policy policy;
    weir_udp_counts counts;
    weir_queue queue;
    weir_stage *reader;
    char *url;
};

typedef struct weir_udp_recipe {
    weir_flux flux;
    weir_udp *udp;
} weir_udp_recipe;

weir_flux *weir_udp_recipe_new(const weir_operator *kind, weir_udp *udp, weir_flux *source);
void weir_udp_recipe_release(weir_flux *recipe);

/* The stage's socket; or NULL, having failed the stage, if that is closed or on another loop. */
weir_udp *weir_udp_of(weir_stage *stage);
