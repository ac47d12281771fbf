/* The plumbing that every source and operator stands on.
 *
 * A *recipe* (struct weir_flux) holds an operator's arguments. Subscribing makes a *stage* for it,
 * which holds the state of one subscription. Both are extended by embedding them first in a larger
 * struct. The operator's table has a hook for each signal, and a missing hook passes it through.
 *
 *       up  <-- request, cancel --  stage  <-- request, cancel --  down
 *           -- next, terminal -->          -- next, terminal -->
 *
 * The plumbing promises:
 * - Once a stage has ended, only its `stop` and `destroy` hooks run, its input and members are
 *   cancelled, and whatever it emits, requests or signals is ignored.
 * - A stage's memory outlives the current task. So it is safe to go on using a stage after a call
 *   out that may have ended it; look at `ended` only to avoid work, or a user's callback.
 * - A stage is destroyed after everything upstream of it, and after its last hold. That is what
 *   keeps items, frames, recipes and scopes alive for those that point at them.
 *
 * An operator promises to emit no more than was requested, and never from inside its own emit:
 * one that emits when it is asked, not when its input does, goes through weir_stage_drain(). */
#pragma once

#include "core/block.h"
#include "loop/loop.h"

#include <weir/flux.h>

#include <string.h>

/* Marks the rare half of a hook, so that the common half need save no registers. */
#define WEIR_OUT_OF_LINE __attribute__((noinline))

typedef struct weir_stage weir_stage;

typedef struct weir_operator {
    const char *name;
    size_t size; /* of the stage, which starts zeroed; 0 for a bare weir_stage */

    /* Begins, with the first request already in `demand`. The default subscribes to the recipe's
     * source with that demand or, if there is no source, calls `pump`. */
    void (*start)(weir_stage *stage);

    /* From upstream. Both arguments are borrowed. By a terminal signal, `up` is already NULL. */
    void (*next)(weir_stage *stage, weir_value item);
    void (*complete)(weir_stage *stage);
    void (*error)(weir_stage *stage, const weir_error *error);

    /* From downstream, with `count` already added to `demand`. The default calls `pump` or, if
     * there is none, passes the request upstream. */
    void (*request)(weir_stage *stage, int64_t count);

    /* Does whatever can be done now. It also follows weir_stage_schedule(). */
    void (*pump)(weir_stage *stage);

    /* The stage has just ended, however that came about: stop timers, leave lists. */
    void (*stop)(weir_stage *stage);

    /* Nothing can reach the stage any more: drop what it kept. Its recipe is still there. */
    void (*destroy)(weir_stage *stage);

    /* The recipe is being freed, on any thread: release what it holds, other than `source`. */
    void (*release)(weir_flux *recipe);
} weir_operator;

/* ---- Recipes ---- */

struct weir_flux {
    weir_references references;
    uint32_t size;
    const weir_operator *kind;
    weir_flux *source; /* owned; may be NULL */
};

/* A zeroed recipe of `size` bytes, under 4 GiB, which consumes `source`. */
static inline void *weir_recipe_new(const weir_operator *kind, size_t size, weir_flux *source)
{
    weir_flux *recipe = weir_block_take(size);
    memset(recipe + 1, 0, size - sizeof *recipe);
    atomic_init(&recipe->references, 1);
    recipe->size = (uint32_t)size;
    recipe->kind = kind;
    recipe->source = source;
    return recipe;
}

/* The recipe of an operator that has no arguments. */
static inline weir_flux *weir_flux_lift(weir_flux *source, const weir_operator *kind)
{
    return weir_recipe_new(kind, sizeof(weir_flux), source);
}

/* ---- Stages ---- */

typedef enum __attribute__((packed)) weir_ending {
    WEIR_STAGE_RUNNING,
    WEIR_STAGE_COMPLETED,
    WEIR_STAGE_FAILED,
    WEIR_STAGE_CANCELLED,
} weir_ending;

struct weir_stage {
    weir_sink out;  /* its target is the stage downstream, or a member's owner */
    weir_stage *up; /* the current input, or NULL */
    const weir_operator *kind;
    const void *recipe; /* NULL in a member */
    weir_scope *scope;  /* the nearest: itself, if it is one */
    weir_scope *members;
    int64_t demand; /* all that was requested, less what weir_stage_deliver() has sent */
    weir_task task; /* in the loop's ready queue, or its list of ended stages */
    uint32_t holds;
    uint16_t depth;
    weir_ending ended;
    bool owns_recipe : 1;
    bool scheduled : 1;
    bool draining : 1;
};

/* A scope is a stage with memory and a context. It is also how a stage has more than one input:
 * each *member* of a stage is a scope with an input of its own, and is cancelled with its owner. */
struct weir_scope {
    weir_stage stage;
    weir_scope *next_member, **link;
    weir_loop *loop;
    const weir_context *context; /* its parent's, unless its operator points this elsewhere */
    struct weir_cleanup *cleanups;
};

static inline weir_loop *weir_stage_loop(const weir_stage *stage)
{
    return stage->scope->loop;
}

static inline weir_stage *weir_stage_down(const weir_stage *stage)
{
    return stage->out.target;
}

static inline int64_t weir_demand_add(int64_t demand, int64_t count)
{
    return count > WEIR_UNBOUNDED - demand ? WEIR_UNBOUNDED : demand + count;
}

/* ---- Upstream ---- */

/* Makes `source` the input of a stage that has none, and requests `demand`, which may be 0.
 * Signals may arrive before this returns. `source` is borrowed, from the stage's recipe, say. */
void weir_stage_subscribe(weir_stage *stage, const weir_flux *source, int64_t demand);

/* The same, but it consumes `source`, which a user's callback may just have returned: if that
 * called weir_fail() or returned NULL, the input fails instead. */
void weir_stage_adopt(weir_stage *stage, weir_flux *source, int64_t demand);
weir_error *weir_error_of_null_stream(void);

/* Asks the input, if there is one, for `count` more, which is above 0. */
void weir_stage_request(weir_stage *stage, int64_t count);

/* Asks for an item in place of one that was dropped. */
static inline void weir_stage_replenish(weir_stage *stage)
{
    if (stage->demand != WEIR_UNBOUNDED)
        weir_stage_request(stage, 1);
}

/* Cancels the input, if there is one. The stage goes on, and may take another. */
void weir_stage_unsubscribe(weir_stage *stage);

/* ---- Downstream ---- */

/* Sends an item, for an operator that passes demand through and does not count it. */
static inline void weir_stage_emit(weir_stage *stage, weir_value item)
{
    stage->out.next(stage->out.target, item);
}

/* Sends an item, and takes it off `demand`, which is above 0. It can be a `next` hook. */
static inline void weir_stage_deliver(weir_stage *stage, weir_value item)
{
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand--;
    weir_stage_emit(stage, item);
}

/* These end the stage, and then tell downstream. weir_stage_fail() consumes its error. */
void weir_stage_complete(weir_stage *stage);
void weir_stage_fail(weir_stage *stage, weir_error *error);

/* Ends a stage as something else ended: with `error`, which is borrowed, or if NULL by completing.
 */
static inline void weir_stage_end_with(weir_stage *stage, const weir_error *error)
{
    if (error)
        weir_stage_fail(stage, weir_error_ref(error));
    else
        weir_stage_complete(stage);
}

/* Ends the stage with one last item, which waits for demand if there is none. */
void weir_stage_resolve(weir_stage *stage, weir_value item);

/* Ends the stage and tells nobody. This is how a member is dismissed. */
void weir_stage_cancel(weir_stage *stage);

/* ---- Users' callbacks ---- */

/* Follows each one. If it called weir_fail(), this fails the stage and returns true. */
static inline bool weir_stage_raised(weir_stage *stage)
{
    if (WEIR_LIKELY(!weir_raised))
        return false;
    weir_stage_fail(stage, weir_take_raised());
    return true;
}

/* The stage as a sink, for a callback to emit at most one item into. It does not count demand. */
static inline weir_sink *weir_stage_open_sink(weir_stage *stage)
{
    stage->out.state = WEIR_SINK_OPEN;
    return &stage->out;
}

/* Follows that callback: ends the stage if it said to. Returns true if it did nothing at all. */
static inline bool weir_stage_close_sink(weir_stage *stage)
{
    if (weir_stage_raised(stage) || WEIR_LIKELY(stage->out.state == WEIR_SINK_USED))
        return false;
    if (stage->out.state == WEIR_SINK_OPEN)
        return true;
    weir_stage_complete(stage);
    return false;
}

/* ---- Members ---- */

/* A new member of `owner`, zeroed, of `kind->size`; its `start` is not called. Give it an input
 * with weir_stage_subscribe(&member->stage, ...). Its terminal signals do not reach the owner:
 * its hooks find that with weir_stage_down(). If the owner has ended, so has the member. */
void *weir_member_new(weir_stage *owner, const weir_operator *kind);

/* From now on the member goes on though its owner ends, and keeps it from being destroyed. */
void weir_member_shield(weir_scope *member);

/* A new scope as the input of a stage that has none, for an attempt whose memory should go when
 * it ends, or that needs another context. Signals and requests pass through it, unless `kind`,
 * which may be NULL, says otherwise. Give it an input of its own next. */
void *weir_stage_open_scope(weir_stage *stage, const weir_operator *kind);

/* The context of a loop's scope, and of a hot stream. */
extern const weir_context weir_empty_context;

/* ---- Time and other threads ---- */

/* Calls `pump` from a later task, unless the stage ends first. Harmless when repeated. */
void weir_stage_schedule(weir_stage *stage);

/* While another thread or a library's callback may reach a stage or its users' contexts, a hold
 * delays its destruction, and so the release of every scope around it. Both are for the loop's
 * thread. Releasing the last hold on an ended stage destroys it, after the current task. */
static inline void weir_stage_hold(weir_stage *stage)
{
    stage->holds++;
}

void weir_stage_release(weir_stage *stage);

/* An inner source may run this far past the budget, so that a short one is never interleaved. */
enum {
    WEIR_INNER_OVERDRAFT = 4096
};

/* Calls `step` until it returns false, which it does only if it called nobody. A call from inside
 * a step returns at once, so the stack does not grow. When the task's budget is spent, it yields
 * to the loop, and `pump` carries on later. */
static inline __attribute__((always_inline)) void weir_stage_drain(weir_stage *stage,
                                                                   bool (*step)(weir_stage *stage))
{
    if (stage->draining || stage->scheduled)
        return;
    weir_loop *loop = weir_stage_loop(stage);
    int32_t floor = loop->drains++ ? -WEIR_INNER_OVERDRAFT : 0;

    stage->draining = true;
    while (!stage->ended && step(stage)) {
        if (WEIR_UNLIKELY(--loop->budget <= floor)) {
            weir_stage_schedule(stage);
            break;
        }
    }
    stage->draining = false;
    loop->drains--;
}
