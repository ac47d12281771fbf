#pragma once

#include <weir/recover.h>

/* A number that is no code counts as WEIR_UNKNOWN. */
static inline bool weir_codes_match(weir_codes codes, const weir_error *error)
{
    bool is_code = (unsigned)error->code <= WEIR_UNAUTHENTICATED;
    return codes & WEIR_CODE(is_code ? error->code : WEIR_UNKNOWN);
}
