/* getaddrinfo cannot be cancelled, and takes half a minute when a name server is down. On libuv's
 * pool that would hold up files, and the end of the loop. So each look-up has a short-lived thread,
 * which a cancel simply abandons. */
#include "link/address.h"
#include "link/link.h"
#include "loop/loop.h"

#include <pthread.h>
#include <string.h>

struct weir_resolver {
    weir_task task;
    weir_loop *loop;
    weir_resolved_fn *resolved; /* NULL once cancelled; written under the lock */
    void *context;
    weir_url *url;
    weir_addresses addresses;
    weir_error *error;
};

/* Keeps a thread from posting to a loop that has gone since the cancel. */
static pthread_mutex_t cancel_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy(weir_resolver *self)
{
    weir_url_free(self->url);
    weir_free(self->addresses.each);
    weir_error_unref(self->error);
    weir_free(self);
}

static char *url_at(const weir_resolver *self, size_t index)
{
    weir_url url = *self->url;

    if (self->addresses.count > 0) {
        if ((weir_url_is_secure(&url) || url.scheme == WEIR_SCHEME_WS) && !url.name)
            url.name = url.host;
        url.host = self->addresses.each[index].host;
    }
    return weir_url_format(&url);
}

static void give_urls(weir_resolver *self)
{
    size_t count = self->addresses.count ? self->addresses.count : 1;
    char **urls = weir_alloc(count * sizeof *urls);

    for (size_t i = 0; i < count; i++)
        urls[i] = url_at(self, i);
    self->resolved(self->context, (const char *const *)urls, count, NULL);
    for (size_t i = 0; i < count; i++)
        weir_free(urls[i]);
    weir_free(urls);
}

static void answer(weir_task *task)
{
    weir_resolver *self = WEIR_CONTAINER(task, weir_resolver, task);

    if (self->resolved && self->error)
        self->resolved(self->context, NULL, 0, weir_error_ref(self->error));
    else if (self->resolved)
        give_urls(self);
    destroy(self);
}

static void *look_up(void *context)
{
    weir_resolver *self = context;

    pthread_detach(pthread_self());
    self->error = weir_addresses_find(self->url->host, &self->addresses);
    pthread_mutex_lock(&cancel_lock);
    if (self->resolved)
        weir_loop_post(self->loop, &self->task);
    else
        destroy(self);
    pthread_mutex_unlock(&cancel_lock);
    return NULL;
}

weir_resolver *weir_resolve(weir_loop *loop, const char *url, weir_resolved_fn *resolved,
                            void *context)
{
    weir_resolver *self = weir_alloc(sizeof *self);

    *self =
        (weir_resolver){.task.run = answer, .loop = loop, .resolved = resolved, .context = context};
    self->error = weir_url_parse(url, &self->url);
    if (!self->error && self->url->host && !weir_host_is_numeric(self->url->host)) {
        pthread_t thread;
        int status = pthread_create(&thread, NULL, look_up, self);
        if (status == 0)
            return self;
        self->error = weir_error_new(WEIR_UNAVAILABLE, "cannot resolve %s: %s", self->url->host,
                                     strerror(status));
    }
    weir_loop_schedule(loop, &self->task);
    return self;
}

void weir_resolver_cancel(weir_resolver *resolver)
{
    pthread_mutex_lock(&cancel_lock);
    resolver->resolved = NULL;
    pthread_mutex_unlock(&cancel_lock);
}
