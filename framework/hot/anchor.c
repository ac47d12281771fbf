/* A member of the scope notices its end. A loop's own scope needs none, since the door closes with
 * it; and there a member would keep weir_loop_run() from returning. */
#include "hot/anchor.h"

struct lookout {
    weir_scope scope;
    weir_anchor *anchor;
};

struct weir_anchor {
    weir_references references;
    weir_door *door;
    bool is_in_root;
    struct lookout *lookout;
    weir_task task;
};

static void lookout_stop(weir_stage *stage)
{
    ((struct lookout *)stage)->anchor->lookout = NULL;
}

weir_anchor *weir_anchor_new(weir_scope *scope)
{
    static const weir_operator lookout_operator = {
        .name = "anchor",
        .size = sizeof(struct lookout),
        .stop = lookout_stop,
    };
    weir_anchor *anchor = weir_alloc(sizeof *anchor);

    assert(weir_loop_is_mine(scope->loop) && "this call belongs on the owner's thread");
    anchor->references = 1;
    anchor->door = weir_door_of(scope->loop);
    anchor->is_in_root = scope == scope->loop->scope;
    if (!anchor->is_in_root && !scope->stage.ended) {
        anchor->lookout = weir_member_new(&scope->stage, &lookout_operator);
        anchor->lookout->anchor = anchor;
    }
    return anchor;
}

weir_scope *weir_anchor_scope(const weir_anchor *anchor)
{
    if (anchor->is_in_root)
        return weir_current_loop->scope;
    return anchor->lookout ? &anchor->lookout->scope : NULL;
}

weir_door *weir_anchor_door(const weir_anchor *anchor)
{
    return anchor->door;
}

weir_anchor *weir_anchor_ref(weir_anchor *anchor)
{
    weir_references_add(&anchor->references);
    return anchor;
}

static void weigh(weir_task *task)
{
    weir_anchor *anchor = WEIR_CONTAINER(task, weir_anchor, task);

    if (anchor->lookout)
        weir_stage_cancel(&anchor->lookout->scope.stage);
    weir_door_unref(anchor->door);
    weir_free(anchor);
}

void weir_anchor_unref(weir_anchor *anchor)
{
    if (!weir_references_remove(&anchor->references))
        return;
    anchor->task.run = weigh;
    if (anchor->is_in_root || !weir_door_post(anchor->door, &anchor->task))
        weigh(&anchor->task);
}
