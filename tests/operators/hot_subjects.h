/* The subjects that are hot, a user's own, or codecs. Each consumes its source. */
#pragma once

#include <weir/flux.h>

weir_flux *shared(weir_flux *source);
weir_flux *cached(weir_flux *source);
weir_flux *created(weir_flux *source);
weir_flux *processed(weir_flux *source);
weir_flux *as_publisher(weir_flux *source);
weir_flux *as_json_lines(weir_flux *parcels);
weir_flux *as_delimited(weir_flux *parcels);

#define HOT_SUBJECTS(X)                   \
    X(share, 0, shared(S))                \
    X(cache, 0, cached(S))                \
    X(create, 0, created(S))              \
    X(through, 0, processed(S))           \
    X(from_publisher, 0, as_publisher(S)) \
    X(json_lines, 0, as_json_lines(S))    \
    X(delimited, 0, as_delimited(S))
