/* A question stays open across rounds, so a process that is slow to answer is never asked twice,
 * and holds up only the round in which it fell silent. */
#include "top/watcher.h"

#include "link/url.h"
#include "process/home.h"

#include <weir/loop.h>
#include <weir/operators.h>

#include <string.h>
#include <utlist.h>

/* Under the patience, so that what refuses connections is told from what is silent; and over half
 * of it, so that what was hung from the start is known for that by the second round. */
#define CONNECT_WAIT WEIR_SECONDS(1)

static weir_time now(const weir_scope *scope)
{
    return weir_now(weir_scope_loop(scope));
}

/* ---- Subjects ---- */

static void free_subject(void *context)
{
    weir_top_subject *self = context;
    weir_error_unref(self->error);
    weir_drop(self->earlier);
    weir_drop(self->later);
}

static weir_top_subject *add_subject(weir_top_watcher *watcher, int pid)
{
    weir_scope *scope = weir_scope_new(watcher->scope);
    weir_top_subject *self = weir_scope_alloc(scope, sizeof *self);

    *self = (weir_top_subject){.scope = scope, .pid = pid};
    weir_scope_defer(scope, free_subject, self);
    LL_APPEND(watcher->subjects, self);
    return self;
}

static void connect_subject(weir_top_subject *self, const char *url)
{
    self->url = weir_scope_format(self->scope, "%s", url);
    self->client = weir_client_connect_with(self->scope, url,
                                            &(weir_client_options){.connect_wait = CONNECT_WAIT});
}

weir_top_subject *weir_top_find_subject(const weir_top_watcher *watcher, int pid)
{
    weir_top_subject *subject;
    LL_SEARCH_SCALAR(watcher->subjects, subject, pid, pid);
    return subject;
}

weir_time weir_top_silence(const weir_top_subject *subject)
{
    weir_time silence = now(subject->scope) - subject->unanswered_since;
    return subject->unanswered_since && silence >= WEIR_TOP_PATIENCE ? silence : 0;
}

/* ---- Asking one ---- */

static void on_report(void *context, weir_value report)
{
    weir_top_subject *self = context;

    weir_drop(self->earlier);
    self->earlier = self->later;
    self->later = weir_keep(report);
    weir_error_unref(self->error);
    self->error = NULL;
    self->unanswered_since = 0;
    self->is_asked = false;
}

static void on_no_report(void *context, const weir_error *error)
{
    weir_top_subject *self = context;

    weir_error_unref(self->error);
    self->error = weir_error_ref(error);
    self->is_asked = false;
}

static void ask(weir_top_subject *self, const char *token)
{
    weir_flux *call = weir_mono_as_flux(
        weir_metrics_get(weir_metrics_from_client(self->client), &WEIR_METRICS_QUERY()));

    self->is_asked = true;
    if (!self->unanswered_since)
        self->unanswered_since = now(self->scope);
    weir_flux_subscribe(token ? weir_flux_with_bearer(call, token) : call, self->scope,
                        &(weir_subscriber){self, .next = on_report, .error = on_no_report});
}

/* ---- Following the supervisor ---- */

static void list_process(weir_top_watcher *self, const Weir__Deploy__Process *process)
{
    weir_top_subject *subject = weir_top_find_subject(self, process->pid);
    if (!subject)
        subject = add_subject(self, process->pid);
    subject->is_listed = true;
    subject->earlier_usage = subject->later_usage;
    subject->later_usage = weir_top_read_usage(process->pid);
    if (!subject->url && *process->private_address && strcmp(process->state, "ready") == 0)
        connect_subject(subject, process->private_address);
}

static void forget_the_unlisted(weir_top_watcher *self)
{
    for (weir_top_subject **link = &self->subjects; *link;) {
        weir_top_subject *subject = *link;
        if (subject->is_listed) {
            subject->is_listed = false;
            link = &subject->next;
        } else {
            *link = subject->next;
            weir_scope_end(subject->scope);
        }
    }
}

static void follow(void *context, weir_value status)
{
    weir_top_watcher *self = context;
    const Weir__Deploy__Deployment *deployment = weir_deploy_as_deployment(status);

    weir_drop(self->deployment);
    self->deployment = weir_keep(status);
    for (size_t i = 0; i < deployment->n_services; i++) {
        for (size_t j = 0; j < deployment->services[i]->n_processes; j++) {
            if (deployment->services[i]->processes[j]->pid)
                list_process(self, deployment->services[i]->processes[j]);
        }
    }
    forget_the_unlisted(self);
}

static weir_mono *ask_supervisor(weir_top_watcher *self);

/* A supervisor does not answer until its build is done. */
static weir_mono *ask_again_if_running(void *context, const weir_error *cause, weir_scope *scope)
{
    weir_top_watcher *self = context;
    weir_error *error = weir_home_find_supervisor(self->manifest, NULL);
    return error ? weir_mono_error_with(error) : ask_supervisor(self);
}

static weir_mono *ask_supervisor(weir_top_watcher *self)
{
    weir_mono *status = weir_deploy_supervisor_status(
        weir_deploy_supervisor_from_client(self->supervisor), &WEIR_DEPLOY_STATUS_REQUEST());
    return weir_mono_on_error_resume(status, WEIR_CODE(WEIR_UNAVAILABLE), ask_again_if_running,
                                     self);
}

/* ---- Rounds ---- */

static void ask_all(void *context)
{
    weir_top_watcher *self = context;
    for (weir_top_subject *subject = self->subjects; subject; subject = subject->next) {
        if (subject->client && !subject->is_asked)
            ask(subject, self->token);
    }
}

static bool is_settled(void *context, weir_value tick)
{
    const weir_top_watcher *self = context;
    for (const weir_top_subject *subject = self->subjects; subject; subject = subject->next) {
        if (subject->is_asked && !weir_top_silence(subject))
            return false;
    }
    return true;
}

static weir_mono *one_round(weir_top_watcher *self)
{
    weir_mono *round = weir_mono_then_mono(
        self->supervisor ? weir_mono_do_on_next(ask_supervisor(self), follow, self)
                         : weir_mono_empty(),
        weir_mono_from_runnable(ask_all, self));
    weir_flux *looks = weir_flux_interval(WEIR_MS(20));
    round = weir_mono_then_mono(round, weir_flux_next(weir_flux_filter(looks, is_settled, self)));
    return weir_mono_then_return(round, weir_pointer(self));
}

weir_flux *weir_top_rounds(weir_top_watcher *watcher, weir_time interval)
{
    weir_mono *later = weir_mono_delay_subscription(one_round(watcher), interval);
    return weir_mono_then_many(one_round(watcher), weir_mono_repeat(later, WEIR_UNBOUNDED));
}

/* ---- Making one ---- */

static void free_watcher(void *context)
{
    weir_drop(((weir_top_watcher *)context)->deployment);
}

static weir_top_watcher *new_watcher(weir_scope *scope, const char *token)
{
    weir_top_watcher *self = weir_scope_alloc(scope, sizeof *self);
    *self = (weir_top_watcher){.scope = scope, .token = token};
    weir_scope_defer(scope, free_watcher, self);
    return self;
}

weir_error *weir_top_watch_deployment(weir_scope *scope, const char *manifest, const char *token,
                                      weir_top_watcher **watcher)
{
    char *url = NULL;
    weir_error *error = weir_home_find_supervisor(manifest, &url);
    if (error)
        return error;

    *watcher = new_watcher(scope, token);
    (*watcher)->manifest = manifest;
    (*watcher)->supervisor =
        weir_client_connect_with(scope, url, &(weir_client_options){.connect_wait = CONNECT_WAIT});
    weir_free(url);
    return NULL;
}

weir_error *weir_top_watch_urls(weir_scope *scope, const weir_words *urls, const char *token,
                                weir_top_watcher **watcher)
{
    *watcher = new_watcher(scope, token);
    for (size_t i = 0; i < urls->count; i++) {
        weir_url *url;
        weir_error *error = weir_url_parse(urls->items[i], &url);
        if (error)
            return error;
        weir_url_free(url);
        connect_subject(add_subject(*watcher, 0), urls->items[i]);
    }
    return NULL;
}
