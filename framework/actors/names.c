/* The names of actors. The table holds no reference: an actor leaves it before it is dead. */
#include "actors/actor.h"

#include <pthread.h>
#include <search.h>

struct weir_name {
    const char *text;
    weir_actor *actor;
};

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before an actor's */
static void *names;

static int compare(const void *left, const void *right)
{
    return strcmp(((const struct weir_name *)left)->text, ((const struct weir_name *)right)->text);
}

static weir_actor *holder_of(const char *text)
{
    struct weir_name **found = tfind(&(struct weir_name){text}, &names, compare);
    return found ? (*found)->actor : NULL;
}

static weir_error *claim(weir_actor *actor, const char *text)
{
    weir_actor *holder = holder_of(text);

    if (actor->closed)
        return weir_actor_refusal(actor, WEIR_UNAVAILABLE);
    if (holder == actor)
        return NULL;
    if (holder)
        return weir_error_new(WEIR_ALREADY_EXISTS, "the name '%s' is taken", text);
    if (actor->name)
        return weir_error_new(WEIR_FAILED_PRECONDITION, "%s is already named '%s'",
                              weir_actor_label(actor), actor->name->text);

    size_t size = strlen(text) + 1;
    struct weir_name *name = weir_alloc(sizeof *name + size);
    *name = (struct weir_name){memcpy(name + 1, text, size), actor};
    actor->name = name;
    tsearch(name, &names, compare);
    return NULL;
}

weir_error *weir_actor_register(weir_actor *actor, const char *name)
{
    if (!actor)
        return weir_actor_refusal(NULL, WEIR_UNAVAILABLE);
    pthread_mutex_lock(&names_lock);
    weir_actor_lock(actor);
    weir_error *error = claim(actor, name);
    weir_actor_unlock(actor);
    pthread_mutex_unlock(&names_lock);
    return error;
}

void weir_actor_unregister(weir_actor *actor)
{
    if (!actor->name)
        return;
    pthread_mutex_lock(&names_lock);
    tdelete(actor->name, &names, compare);
    weir_free(actor->name);
    actor->name = NULL;
    pthread_mutex_unlock(&names_lock);
}

weir_actor *weir_actor_find(const char *name)
{
    pthread_mutex_lock(&names_lock);
    weir_actor *actor = weir_actor_ref(holder_of(name));
    pthread_mutex_unlock(&names_lock);
    return actor;
}
