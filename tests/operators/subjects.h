/* Every operator, each applied to a source of parcels, for the suites that hold for them all. */
#pragma once

#include "witness.h"

enum traits {
    PACED = 1,  /* what it gives depends on when it is asked */
    HOARDS = 2, /* by its nature, it holds more as more items come at one moment */
    MASKS = 4,  /* it may hide an error of its source */
    STOPS = 8,  /* it may end before a long source does */
};

struct subject {
    const char *name;
    unsigned traits;
    weir_flux *(*apply)(weir_flux *source);
};

extern const struct subject subjects[];
extern const size_t subject_count;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define for_each_subject(name) \
    for (const struct subject *name = subjects; name < subjects + subject_count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */
