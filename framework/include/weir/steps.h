/* Steps over a frame: a call of several asynchronous steps, each using earlier results.
 *
 *     struct order order = {.self = state, .in = request};
 *     return WEIR_STEPS(order, get_cart, price, weir_commit, charge, ship, reply);
 *
 * The frame is a struct of yours, copied for each subscription and freed with it. Each step
 * starts when the Mono of the one before completes. The first error ends them all. The result is
 * the item of the last step. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* `scope` is the frame's: what it allocates or keeps lasts through all the steps. */
typedef weir_mono *(*weir_step)(void *frame, weir_scope *scope);

/* Copies `frame` and `steps`. */
weir_mono *weir_steps(const void *frame, size_t frame_size, const weir_step *steps, size_t count);

#define WEIR_STEPS(frame, ...)                                            \
    weir_steps(&(frame), sizeof(frame), (const weir_step[]){__VA_ARGS__}, \
               WEIR_COUNT(((const weir_step[]){__VA_ARGS__})))

/* A step that makes the rest uncancellable. They run to their end though the caller leaves or its
 * deadline passes, and every scope around them, and so a drain, waits. They have 30 s of their
 * own; past that they are cancelled with WEIR_DEADLINE_EXCEEDED. An error that no caller is left
 * to hear is logged. */
weir_mono *weir_commit(void *frame, weir_scope *scope);

/* The same with another limit, for a step to return. `scope` is the one that it was given. */
weir_mono *weir_commit_within(weir_scope *scope, weir_time limit);

/* Stores the item of `mono` in `*target`, keeps it until the frame ends, and passes it on.
 *
 * `target` points at a weir_value, int64_t, double, bool or const char *, or at a pointer to the
 * item's message or object type. An item that does not fit is an error, and so is an empty Mono
 * (WEIR_NOT_FOUND), so the next step can rely on the field. Which message or object type a
 * pointer has is not checked. */
#define weir_into(mono, target) weir_store((mono), (target), WEIR_SLOT_OF(target))

/* clang-format off */
#define WEIR_SLOT_OF(target) _Generic((target), \
    weir_value *: WEIR_SLOT_VALUE,              \
    int64_t *: WEIR_SLOT_INT,                   \
    double *: WEIR_SLOT_DOUBLE,                 \
    bool *: WEIR_SLOT_BOOL,                     \
    const char **: WEIR_SLOT_STRING,            \
    default: (weir_slot)(WEIR_SLOT_OBJECT + 0 * sizeof **WEIR_MUST_BE_A_POINTER(target)))
#define WEIR_MUST_BE_A_POINTER(target) _Generic((target),            \
    weir_value *: (char **)0, int64_t *: (char **)0,                 \
    double *: (char **)0, bool *: (char **)0, default: (target))
/* clang-format on */

typedef enum weir_slot {
    WEIR_SLOT_VALUE,
    WEIR_SLOT_INT,
    WEIR_SLOT_DOUBLE,
    WEIR_SLOT_BOOL,
    WEIR_SLOT_STRING,
    WEIR_SLOT_OBJECT,
} weir_slot;

/* What weir_into() calls, for C++. */
weir_mono *weir_store(weir_mono *mono, void *target, weir_slot slot);

WEIR_END
