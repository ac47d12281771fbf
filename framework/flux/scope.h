/* Between stages and scopes. */
#pragma once

#include "flux/operator.h"

typedef void (*weir_next_hook)(weir_stage *stage, weir_value item);

/* Where the items of a stage go once it has ended, or if nothing is downstream. */
void weir_stage_ignore(weir_stage *stage, weir_value item);

static inline size_t weir_stage_size(const weir_operator *kind)
{
    return kind->size ? kind->size : sizeof(weir_stage);
}

static inline weir_next_hook weir_stage_next_hook(const weir_stage *stage)
{
    return stage->kind->next ? stage->kind->next : weir_stage_emit;
}

/* A stage that points at `down`, but does not hold it yet. It has at least `least` bytes. */
static inline weir_stage *weir_stage_draft(weir_stage *down, const weir_operator *kind,
                                           size_t least)
{
    weir_stage *stage = weir_block_take_zeroed(weir_stage_size(kind), least);

    stage->out.next = weir_stage_next_hook(down);
    stage->out.target = down;
    stage->kind = kind;
    stage->scope = down->scope;
    stage->holds = 1;
    stage->depth = (uint16_t)(down->depth + (down->depth < UINT16_MAX));
    return stage;
}

/* A stage that holds `down`, and is not yet connected to it. */
static inline weir_stage *weir_stage_new(weir_stage *down, const weir_operator *kind)
{
    down->holds++;
    return weir_stage_draft(down, kind, sizeof(weir_stage));
}

/* A scope that its owner knows nothing of yet. Before the current hook returns, it must join with
 * weir_member_enlist() or, if nothing was put in it, be given back. */
static inline weir_scope *weir_scope_draft(weir_stage *owner, const weir_operator *kind)
{
    weir_scope *scope = (weir_scope *)weir_stage_draft(
        owner, kind, __builtin_constant_p(kind->size) ? kind->size : sizeof *scope);

    scope->loop = owner->scope->loop;
    scope->context = owner->scope->context;
    scope->stage.scope = scope;
    return scope;
}

void weir_member_enlist(weir_scope *member);

static inline bool weir_scope_is_unused(const weir_scope *draft)
{
    return !draft->cleanups && draft->stage.holds == 1;
}

/* Takes a member off its owner's list. */
static inline void weir_scope_unlink(weir_scope *member)
{
    if (!member->link)
        return;
    *member->link = member->next_member;
    if (member->next_member)
        member->next_member->link = member->link;
    member->link = NULL;
}

/* Runs what the scope deferred, and frees its memory. */
void weir_scope_clean_up(weir_scope *scope);
