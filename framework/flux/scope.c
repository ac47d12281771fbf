#include "flux/scope.h"

/* One thing to do on release. The memory from weir_scope_alloc() follows it. */
struct weir_cleanup {
    _Alignas(max_align_t) struct weir_cleanup *earlier;
    size_t block_size;
    void (*function)(void *context);
    void *context;
};

const weir_context weir_empty_context = {.deadline = WEIR_FOREVER};

static const weir_operator plain_scope = {.name = "scope", .size = sizeof(weir_scope)};

/* ---- The tree ---- */

void weir_member_enlist(weir_scope *member)
{
    weir_stage *owner = weir_stage_down(&member->stage);

    owner->holds++;
    member->next_member = owner->members;
    if (owner->members)
        owner->members->link = &member->next_member;
    member->link = &owner->members;
    owner->members = member;
    if (WEIR_UNLIKELY(owner->ended))
        weir_stage_cancel(&member->stage);
}

void *weir_member_new(weir_stage *owner, const weir_operator *kind)
{
    assert(kind->size >= sizeof(weir_scope));
    weir_scope *member = weir_scope_draft(owner, kind);

    weir_member_enlist(member);
    return member;
}

void weir_member_shield(weir_scope *member)
{
    weir_scope_unlink(member);
}

void *weir_stage_open_scope(weir_stage *stage, const weir_operator *kind)
{
    assert(!stage->up && (!kind || kind->size >= sizeof(weir_scope)));
    weir_scope *scope = weir_scope_draft(stage, kind ? kind : &plain_scope);

    stage->holds++;
    if (WEIR_UNLIKELY(stage->ended))
        weir_stage_cancel(&scope->stage);
    else
        stage->up = &scope->stage;
    return scope;
}

weir_scope *weir_scope_new(weir_scope *parent)
{
    assert(weir_loop_is_mine(parent->loop));
    return weir_member_new(&parent->stage, &plain_scope);
}

void weir_scope_end(weir_scope *scope)
{
    weir_loop *loop = scope->loop;
    weir_loop_enter(loop);
    weir_stage_cancel(&scope->stage);
    weir_loop_leave(loop);
}

weir_loop *weir_scope_loop(const weir_scope *scope)
{
    return scope->loop;
}

const weir_context *weir_scope_context(const weir_scope *scope)
{
    return scope->context;
}

/* ---- The root ---- */

static void root_destroy(weir_stage *stage)
{
    weir_stage_loop(stage)->scope = NULL;
}

void weir_loop_open_scope(weir_loop *loop)
{
    static const weir_operator root = {
        .name = "loop",
        .size = sizeof(weir_scope),
        .destroy = root_destroy,
    };
    weir_scope *scope = weir_block_take(sizeof *scope);

    *scope = (weir_scope){
        .stage = {.out.next = weir_stage_ignore, .kind = &root, .scope = scope, .holds = 1},
        .loop = loop,
        .context = &weir_empty_context,
    };
    loop->scope = scope;
}

bool weir_loop_is_empty(const weir_loop *loop)
{
    return !loop->scope || (loop->scope->stage.holds == 1 && !loop->scope->stage.ended);
}

/* ---- Memory ---- */

static struct weir_cleanup *add_cleanup(weir_scope *scope, size_t room)
{
    assert(weir_loop_is_mine(scope->loop));
    struct weir_cleanup *cleanup = weir_block_take(sizeof *cleanup + room);

    *cleanup = (struct weir_cleanup){scope->cleanups, sizeof *cleanup + room, NULL, cleanup + 1};
    scope->cleanups = cleanup;
    return cleanup;
}

void *weir_scope_alloc(weir_scope *scope, size_t size)
{
    return memset(add_cleanup(scope, size)->context, 0, size);
}

char *weir_scope_format(weir_scope *scope, const char *format, ...)
{
    weir_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&text, format, arguments);
    va_end(arguments);

    weir_scope_defer(scope, weir_free, weir_buffer_text(&text));
    return (char *)text.data;
}

static void drop(void *kept)
{
    weir_drop(*(weir_value *)kept);
}

weir_value weir_scope_keep(weir_scope *scope, weir_value value)
{
    if (!(value.tag & WEIR_TAG_BITS))
        return value;
    struct weir_cleanup *cleanup = add_cleanup(scope, sizeof value);
    weir_value *kept = cleanup->context;

    cleanup->function = drop;
    *kept = weir_keep(value);
    return *kept;
}

void weir_scope_defer(weir_scope *scope, void (*function)(void *context), void *context)
{
    struct weir_cleanup *cleanup = add_cleanup(scope, 0);
    cleanup->function = function;
    cleanup->context = context;
}

void weir_scope_clean_up(weir_scope *scope)
{
    for (struct weir_cleanup *cleanup; (cleanup = scope->cleanups);) {
        scope->cleanups = cleanup->earlier;
        if (cleanup->function)
            cleanup->function(cleanup->context);
        weir_block_give(cleanup, cleanup->block_size);
    }
}
