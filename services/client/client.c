/* The handle: connecting, closing, and the threads that may do so. */
#include "client/client.h"
#include "client/balancer.h"

#define DEFAULT_DEADLINE WEIR_SECONDS(30)
#define DEFAULT_CONNECT_WAIT WEIR_SECONDS(30)
enum {
    DEFAULT_MOST_CALLS = 500000
};

static WEIR_THREAD_LOCAL struct {
    weir_substitute_fn function;
    void *context;
} substitution;

static weir_client *create(weir_loop *loop, const char *target, const weir_client_options *options)
{
    size_t target_size = strlen(target) + 1;
    weir_client *client = weir_alloc(sizeof *client + target_size);

    atomic_init(&client->references, 1);
    client->loop = loop;
    memcpy(client->target, target, target_size);
    if (options)
        client->options = *options;
    if (client->options.deadline <= 0)
        client->options.deadline = DEFAULT_DEADLINE;
    if (client->options.connect_wait <= 0)
        client->options.connect_wait = DEFAULT_CONNECT_WAIT;
    if (client->options.most_calls == 0)
        client->options.most_calls = DEFAULT_MOST_CALLS;
    return client;
}

void weir_client_unref(weir_client *client)
{
    if (weir_references_remove(&client->references))
        weir_free(client);
}

static void disconnect(weir_client *client)
{
    client->dispatch = NULL;
    if (client->balancer)
        weir_scope_end(&client->balancer->scope);
}

static void disconnect_and_unref(void *client)
{
    disconnect(client);
    weir_client_unref(client);
}

/* On release, and not at the end, since uncancellable steps in the scope may still make calls. */
static void close_with(weir_client *client, weir_scope *scope)
{
    client->has_scope = true;
    weir_scope_defer(scope, disconnect_and_unref, client);
}

static void open_balancer(void *client)
{
    weir_balancer_open(client);
}

weir_client *weir_client_connect_with(weir_scope *scope, const char *target,
                                      const weir_client_options *options)
{
    target = target ? target : "";
    weir_client *client =
        substitution.function ? substitution.function(substitution.context, scope, target) : NULL;
    if (client) {
        client->options.interceptor = options ? options->interceptor : NULL;
        client->options.context = options ? options->context : NULL;
        return client;
    }

    client = create(scope ? scope->loop : weir_loop_shared(), target, options);
    if (!weir_loop_is_mine(client->loop)) {
        assert(!scope && "a client with a scope is connected on that scope's loop");
        weir_loop_call(client->loop, open_balancer, client);
        return client;
    }
    weir_loop_enter(client->loop);
    weir_balancer_open(client);
    if (scope)
        close_with(client, scope);
    if (scope && scope != client->loop->scope && client->balancer)
        weir_member_shield(&client->balancer->scope);
    weir_loop_leave(client->loop);
    return client;
}

weir_client *weir_client_connect(weir_scope *scope, const char *target)
{
    return weir_client_connect_with(scope, target, NULL);
}

weir_client *weir_client_local(weir_scope *scope, weir_local_fn dispatch, void *context)
{
    weir_client *client = create(scope->loop, "a service in this process", NULL);
    client->is_local = true;
    client->dispatch = dispatch;
    client->dispatch_context = context;
    close_with(client, scope);
    return client;
}

void weir_client_substitute(weir_substitute_fn substitute, void *context)
{
    substitution.function = substitute;
    substitution.context = context;
}

struct closing {
    weir_client *client;
    uv_sem_t done;
};

static void post(void *semaphore)
{
    uv_sem_post(semaphore);
}

static void close_and_tell(void *context)
{
    struct closing *closing = context;
    weir_client *client = closing->client;
    weir_balancer *balancer = client->balancer;

    if (balancer)
        weir_scope_defer(&balancer->scope, post, &closing->done);
    else
        uv_sem_post(&closing->done);
    disconnect_and_unref(client);
}

void weir_client_close(weir_client *client)
{
    if (!client)
        return;
    if (client->has_scope) {
        disconnect(client);
    } else if (weir_loop_current()) { /* which must not block */
        weir_loop_call(client->loop, disconnect_and_unref, client);
    } else {
        struct closing closing = {.client = client};
        uv_sem_init(&closing.done, 0);
        weir_loop_call(client->loop, close_and_tell, &closing);
        uv_sem_wait(&closing.done);
        uv_sem_destroy(&closing.done);
    }
}
