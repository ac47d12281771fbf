/* How another thread gets a stage's `pump` called. Rings that come before the loop answers are
 * one ring, so a busy stage is woken once for a whole batch.
 *
 * An open bell holds its stage, and so keeps the loop alive for those that ring. Either side ends
 * that: the stage by closing the bell, or the other thread by its last ring. */
#pragma once

#include "flux/operator.h"

enum {
    WEIR_BELL_RUNG = 1,
    WEIR_BELL_FINAL = 2,
};

/* Starts zeroed. Its memory lasts until the stage is destroyed, and for as long as anyone rings. */
typedef struct weir_bell {
    _Atomic unsigned state;
    weir_task task;
    weir_stage *stage;
    weir_loop *loop;
} weir_bell;

/* On the stage's loop. A closed bell ignores rings. */
void weir_bell_open(weir_bell *bell, weir_stage *stage);
void weir_bell_close(weir_bell *bell);

void weir_bell_raise(weir_bell *bell, unsigned state);

/* Any thread. The pump sees what was written under a lock, or by a sequentially consistent store.
 */
static inline void weir_bell_ring(weir_bell *bell)
{
    if (atomic_load(&bell->state) == 0)
        weir_bell_raise(bell, WEIR_BELL_RUNG);
}

/* Any thread. The stage may be gone by the time that this returns. */
static inline void weir_bell_ring_last(weir_bell *bell)
{
    weir_bell_raise(bell, WEIR_BELL_RUNG | WEIR_BELL_FINAL);
}
