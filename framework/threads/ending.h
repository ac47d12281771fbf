#pragma once

#include "flux/operator.h"

/* Ends a stage as something else ended: with `error`, which is borrowed, or if NULL by completing.
 */
static inline void weir_stage_end_with(weir_stage *stage, const weir_error *error)
{
    if (error)
        weir_stage_fail(stage, weir_error_ref(error));
    else
        weir_stage_complete(stage);
}
