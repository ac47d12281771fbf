/* A door closes when its loop's scope is released. The loop looks at its inbox once more after
 * that, so a task that was posted through an open door always runs. */
#include "threads/door.h"
#include "core/block.h"

#include <weir/scope.h>

#include <pthread.h>
#include <utlist.h>

struct weir_door {
    weir_references references;
    pthread_mutex_t lock;      /* held to post, and to close */
    _Atomic(weir_loop *) loop; /* NULL once closed */
    weir_door *next;
};

static pthread_mutex_t open_doors_lock = PTHREAD_MUTEX_INITIALIZER;
static weir_door *open_doors;

static void close_door(void *context)
{
    weir_door *door = context;

    pthread_mutex_lock(&open_doors_lock);
    LL_DELETE(open_doors, door);
    pthread_mutex_unlock(&open_doors_lock);

    pthread_mutex_lock(&door->lock);
    door->loop = NULL;
    pthread_mutex_unlock(&door->lock);
    weir_door_unref(door);
}

static void close_with_loop(void *context)
{
    weir_door *door = context;
    weir_loop *loop = door->loop;

    if (loop->scope)
        weir_scope_defer(loop->scope, close_door, door);
    else
        close_door(door);
}

static weir_door *open_door(weir_loop *loop)
{
    weir_door *door = weir_alloc(sizeof *door);

    door->references = 1;
    door->loop = loop;
    pthread_mutex_init(&door->lock, NULL);
    LL_PREPEND(open_doors, door);
    weir_loop_call(loop, close_with_loop, door);
    return door;
}

weir_door *weir_door_of(weir_loop *loop)
{
    pthread_mutex_lock(&open_doors_lock);
    weir_door *door = open_doors;
    while (door && door->loop != loop)
        door = door->next;
    if (!door)
        door = open_door(loop);
    weir_door_ref(door);
    pthread_mutex_unlock(&open_doors_lock);
    return door;
}

weir_door *weir_door_ref(weir_door *door)
{
    weir_references_add(&door->references);
    return door;
}

void weir_door_unref(weir_door *door)
{
    if (!weir_references_remove(&door->references))
        return;
    pthread_mutex_destroy(&door->lock);
    weir_free(door);
}

bool weir_door_post(weir_door *door, weir_task *task)
{
    if (weir_current_loop && weir_door_leads_to(door, weir_current_loop)) {
        weir_loop_schedule(weir_current_loop, task);
        return true;
    }
    weir_door_ref(door); /* the task may drop the caller's */
    pthread_mutex_lock(&door->lock);
    weir_loop *loop = door->loop;
    if (loop)
        weir_loop_post(loop, task);
    pthread_mutex_unlock(&door->lock);
    weir_door_unref(door);
    return loop != NULL;
}

bool weir_door_leads_to(const weir_door *door, const weir_loop *loop)
{
    return door->loop == loop;
}

weir_error *weir_door_closed_error(void)
{
    return weir_error_new(WEIR_UNAVAILABLE, "the loop that the stream ran on has been freed");
}
