/* The tree goes to the pool when inotify has news and the last events have been delivered. Until
 * then the news waits in the kernel. */
#include "files/tree.h"
#include "io/descriptor.h"
#include "threads/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

/* ---- Events ---- */

static size_t measure_event(const void *object)
{
    return sizeof(weir_file_event) + strlen(((const weir_file_event *)object)->path) + 1;
}

static void copy_event(void *block, const void *object)
{
    weir_file_event *copy = block;

    *copy = *(const weir_file_event *)object;
    copy->path = memcpy(copy + 1, copy->path, strlen(copy->path) + 1);
}

static int compare_events(const void *left, const void *right)
{
    const weir_file_event *first = left, *second = right;
    int order = strcmp(first->path, second->path);
    return order ? order : (int)first->change - (int)second->change;
}

static uint64_t hash_event(const void *object)
{
    return weir_value_hash(weir_string(((const weir_file_event *)object)->path));
}

static void format_event(weir_buffer *out, const void *object)
{
    static const char *const changes[] = {"created", "changed", "deleted"};
    const weir_file_event *event = object;
    weir_buffer_printf(out, "%s(%s%s)", changes[event->change], event->path,
                       event->is_directory ? "/" : "");
}

const weir_type weir_file_event_type = {
    .name = "file event",
    .measure = measure_event,
    .copy = copy_event,
    .hash = hash_event,
    .compare = compare_events,
    .format = format_event,
};

const weir_file_event *weir_as_file_event(weir_value value)
{
    static const weir_file_event empty = {.path = ""};
    const weir_file_event *event = weir_as_object(value, &weir_file_event_type);
    return event ? event : &empty;
}

/* ---- The source ---- */

struct watch_recipe {
    weir_flux flux;
    weir_skip_fn skip;
    void *context;
    char directory[];
};

struct watcher {
    weir_stage stage;
    weir_descriptor news; /* a duplicate, which can be closed while the pool reads the tree's */
    weir_job job;
    bool in_pool;
    weir_tree tree; /* open if it has a root */
};

static bool watcher_step(weir_stage *stage)
{
    struct watcher *self = (struct watcher *)stage;
    weir_tree *tree = &self->tree;

    if (tree->events.count == 0 && tree->error) {
        weir_stage_fail(stage, weir_error_ref(tree->error));
        return true;
    }
    if (tree->events.count == 0 || stage->demand == 0)
        return false;
    weir_value event = weir_queue_pop(&tree->events);
    weir_stage_deliver(stage, event);
    weir_drop(event);
    return true;
}

static void submit(struct watcher *self)
{
    self->in_pool = true;
    weir_pool_submit(weir_pool_system(), &self->job);
}

static void watcher_pump(weir_stage *stage)
{
    struct watcher *self = (struct watcher *)stage;

    if (self->in_pool || stage->draining)
        return;
    weir_stage_drain(stage, watcher_step);
    bool wants_more =
        !stage->ended && !self->tree.error && self->tree.events.count == 0 && stage->demand > 0;
    if (!stage->ended && (self->tree.is_partial || (wants_more && self->news.ready))) {
        self->news.ready = 0;
        submit(self);
    }
    weir_descriptor_want(&self->news, wants_more && !self->in_pool ? UV_READABLE : 0);
}

static void update(weir_job *job)
{
    weir_tree_update(&((struct watcher *)job->stage)->tree);
}

/* The kernel takes many milliseconds over this, however small the tree. */
static void close_tree(weir_job *job)
{
    weir_tree_close(&((struct watcher *)job->stage)->tree);
}

static void job_done(weir_job *job)
{
    struct watcher *self = (struct watcher *)job->stage;

    self->in_pool = false;
    if (!self->stage.ended) {
        watcher_pump(&self->stage);
    } else if (job->run == update) {
        job->run = close_tree;
        submit(self);
    }
}

static void watcher_start(weir_stage *stage)
{
    struct watcher *self = (struct watcher *)stage;
    const struct watch_recipe *recipe = stage->recipe;
    int inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int duplicate = inotify < 0 ? -1 : fcntl(inotify, F_DUPFD_CLOEXEC, 0);

    if (duplicate < 0) {
        weir_stage_fail(stage, weir_error_of_errno(errno, "cannot watch %s", recipe->directory));
        if (inotify >= 0)
            close(inotify);
        return;
    }
    self->tree = (weir_tree){recipe->directory, recipe->skip, recipe->context, inotify};
    self->job = (weir_job){stage, update, job_done};
    weir_descriptor_open(&self->news, stage, duplicate);
    weir_tree_open(&self->tree);
    watcher_pump(stage);
}

static void watcher_stop(weir_stage *stage)
{
    struct watcher *self = (struct watcher *)stage;

    weir_descriptor_close(&self->news);
    if (self->tree.root && !self->in_pool)
        job_done(&self->job);
}

static const weir_operator watch_operator = {
    .name = "file_watch",
    .size = sizeof(struct watcher),
    .start = watcher_start,
    .pump = watcher_pump,
    .stop = watcher_stop,
};

weir_flux *weir_file_watch(const char *directory, weir_skip_fn skip, void *context)
{
    size_t size = strlen(directory) + 1;
    struct watch_recipe *recipe = weir_recipe_new(&watch_operator, sizeof *recipe + size, NULL);

    recipe->skip = skip;
    recipe->context = context;
    memcpy(recipe->directory, directory, size);
    return &recipe->flux;
}
