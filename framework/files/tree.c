#include "files/tree.h"
#include "io/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)weir_hash_bytes(key, length))
#include <uthash.h>

enum {
    MOST_ENTRIES = 1 << 20,
    ENTRIES_WHILE_OPENING = 512,
    DIRECTORY_BYTES_WHILE_OPENING = 32 * 1024,
    WATCHED_EVENTS = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF |
                     IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK,
};

typedef struct weir_entry {
    struct weir_entry *parent, *children;
    UT_hash_handle by_name, by_watch;
    int watch; /* or -1 */
    bool is_directory;
    bool is_unread;       /* a directory that was there at the opening, and has not been walked */
    bool is_listed;       /* during a walk of its parent */
    uint64_t reported_in; /* the round */
    struct stamp {
        ino_t inode;
        off_t size;
        struct timespec changed;
    } stamp;
    char name[];
} entry;

/* ---- Paths ---- */

static void append_path(weir_buffer *path, const entry *self)
{
    if (self->parent)
        append_path(path, self->parent);
    weir_buffer_printf(path, self->parent ? "/%s" : "%s", self->name);
}

/* Both last until the next call. `name` may be NULL. */
static const char *full_path(weir_tree *tree, const entry *self, const char *name)
{
    tree->path.size = 0;
    append_path(&tree->path, self);
    if (name)
        weir_buffer_printf(&tree->path, "/%s", name);
    return weir_buffer_text(&tree->path);
}

static const char *relative_path(weir_tree *tree, const entry *parent, const char *name)
{
    return full_path(tree, parent, name) + strlen(tree->directory) + 1;
}

static void report(weir_tree *tree, entry *self, weir_file_change change)
{
    if (tree->round == 0 || (change == WEIR_FILE_CHANGED && self->reported_in == tree->round))
        return;
    weir_file_event event = {change, self->is_directory,
                             self->parent ? relative_path(tree, self->parent, self->name) : "."};
    weir_queue_push(&tree->events, weir_object(&weir_file_event_type, &event));
    self->reported_in = tree->round;
}

static bool is_since_opening(const weir_tree *tree, struct statx_timestamp time)
{
    return time.tv_sec > tree->opened.tv_sec ||
           (time.tv_sec == tree->opened.tv_sec && time.tv_nsec >= tree->opened.tv_nsec);
}

/* For an entry that the opening did not get to. */
static void report_if_recent(weir_tree *tree, entry *self)
{
    struct statx status;

    if (statx(AT_FDCWD, full_path(tree, self, NULL), self->parent ? AT_SYMLINK_NOFOLLOW : 0,
              STATX_CTIME | STATX_BTIME, &status) != 0 ||
        !is_since_opening(tree, status.stx_ctime))
        return;
    bool is_new = status.stx_mask & STATX_BTIME && is_since_opening(tree, status.stx_btime);
    report(tree, self, is_new && self->parent ? WEIR_FILE_CREATED : WEIR_FILE_CHANGED);
}

/* ---- Entries ---- */

static entry *add_entry(weir_tree *tree, entry *parent, const char *name, bool is_directory)
{
    size_t length = strlen(name);
    entry *self = weir_alloc(sizeof *self + length + 1);

    self->parent = parent;
    self->watch = -1;
    self->is_directory = is_directory;
    memcpy(self->name, name, length + 1);
    if (parent)
        HASH_ADD(by_name, parent->children, name, length, self);
    if (++tree->entry_count > MOST_ENTRIES && !tree->error)
        tree->error =
            weir_error_new(WEIR_RESOURCE_EXHAUSTED, "cannot watch %s: it has more than %d entries",
                           tree->directory, MOST_ENTRIES);
    return self;
}

static entry *watcher_of(weir_tree *tree, int watch)
{
    entry *found;
    HASH_FIND(by_watch, tree->watched, &watch, sizeof watch, found);
    return found;
}

static void forget_watch(weir_tree *tree, entry *self)
{
    HASH_DELETE(by_watch, tree->watched, self);
    self->watch = -1;
}

static void unwatch(weir_tree *tree, entry *self)
{
    if (self->watch < 0)
        return;
    inotify_rm_watch(tree->inotify, self->watch);
    forget_watch(tree, self);
}

static void remove_entry(weir_tree *tree, entry *self)
{
    while (self->children)
        remove_entry(tree, self->children);
    unwatch(tree, self);
    if (self->parent) {
        report(tree, self, WEIR_FILE_DELETED);
        HASH_DELETE(by_name, self->parent->children, self);
    }
    tree->entry_count--;
    weir_free(self);
}

/* ---- Comparing with the disk ---- */

static void look_at(weir_tree *tree, entry *parent, const char *name, bool was_written);

static void fail_to_watch(weir_tree *tree, const entry *self)
{
    int number = errno;
    bool may_pass_over = number == ENOENT || number == ENOTDIR || number == EACCES;

    if (tree->error || (self->parent && may_pass_over))
        return;
    tree->error = number == ENOSPC
                      ? weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                       "cannot watch %s: fs.inotify.max_user_watches is too low",
                                       tree->directory)
                      : weir_error_of_errno(number, "cannot watch %s", full_path(tree, self, NULL));
}

static void watch(weir_tree *tree, entry *self)
{
    int watch = inotify_add_watch(tree->inotify, full_path(tree, self, NULL), WATCHED_EVENTS);
    if (watch < 0)
        fail_to_watch(tree, self);
    if (watch < 0 || watch == self->watch)
        return;

    entry *former = watcher_of(tree, watch); /* the same directory, before it was renamed */
    if (former)
        forget_watch(tree, former);
    unwatch(tree, self);
    self->watch = watch;
    HASH_ADD(by_watch, tree->watched, watch, sizeof watch, self);
}

static int is_a_child(const struct dirent *item)
{
    return strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
}

static bool is_too_much_for_opening(weir_tree *tree, const entry *self)
{
    struct stat status;
    return tree->entry_count > ENTRIES_WHILE_OPENING ||
           (stat(full_path(tree, self, NULL), &status) == 0 &&
            status.st_size > DIRECTORY_BYTES_WHILE_OPENING);
}

/* It watches before it lists, so a file is seen one way or the other. */
static void walk(weir_tree *tree, entry *self)
{
    struct dirent **items = NULL;

    if (tree->round == 0 && is_too_much_for_opening(tree, self)) {
        self->is_unread = tree->is_partial = true;
        return;
    }
    watch(tree, self);
    int count = scandir(full_path(tree, self, NULL), &items, is_a_child, alphasort);
    if (count < 0)
        fail_to_watch(tree, self);
    if (self->is_unread)
        report_if_recent(tree, self);
    for (entry *child = self->children; child; child = child->by_name.next)
        child->is_listed = false;
    for (int i = 0; i < count; i++) {
        if (!tree->error)
            look_at(tree, self, items[i]->d_name, false);
        free(items[i]);
    }
    free(items);
    self->is_unread = false;
    if (tree->error && count >= 0)
        return;
    for (entry *child = self->children, *next; child; child = next) {
        next = child->by_name.next;
        if (!child->is_listed)
            remove_entry(tree, child);
    }
}

static void look_at(weir_tree *tree, entry *parent, const char *name, bool was_written)
{
    struct stat status;
    bool exists = lstat(full_path(tree, parent, name), &status) == 0;
    bool is_directory = exists && S_ISDIR(status.st_mode);
    entry *self;

    if (exists && tree->skip)
        exists = !tree->skip(tree->context, relative_path(tree, parent, name), is_directory);
    HASH_FIND(by_name, parent->children, name, strlen(name), self);
    if (self && (!exists || self->is_directory != is_directory)) {
        remove_entry(tree, self);
        self = NULL;
    }
    if (!exists)
        return;

    struct stamp stamp = {status.st_ino, status.st_size, status.st_ctim};
    if (!self) {
        self = add_entry(tree, parent, name, is_directory);
        self->is_unread = parent->is_unread && is_directory;
        if (!parent->is_unread)
            report(tree, self, WEIR_FILE_CREATED);
        else if (!is_directory)
            report_if_recent(tree, self);
    } else if (!is_directory && (was_written || memcmp(&stamp, &self->stamp, sizeof stamp) != 0)) {
        report(tree, self, WEIR_FILE_CHANGED);
    }
    self->stamp = stamp;
    self->is_listed = true;
    if (is_directory)
        walk(tree, self);
}

static void follow(weir_tree *tree, const struct inotify_event *event)
{
    entry *directory = watcher_of(tree, event->wd);
    bool is_about_root = directory == tree->root && event->len == 0;

    if (event->mask & IN_Q_OVERFLOW || (is_about_root && !(event->mask & IN_ATTRIB)))
        walk(tree, tree->root);
    else if (directory && event->len > 0) /* time stamps are too coarse to show every write */
        look_at(tree, directory, event->name, event->mask & IN_MODIFY);
}

void weir_tree_open(weir_tree *tree)
{
    clock_gettime(CLOCK_REALTIME_COARSE, &tree->opened); /* the clock of time stamps */
    tree->root = add_entry(tree, NULL, tree->directory, true);
    walk(tree, tree->root);
}

void weir_tree_update(weir_tree *tree)
{
    _Alignas(struct inotify_event) char buffer[32 * 1024];
    ssize_t size = read(tree->inotify, buffer, sizeof buffer);

    tree->round++;
    if (tree->is_partial)
        walk(tree, tree->root);
    tree->is_partial = false;
    for (ssize_t at = 0; at < size && !tree->error;) {
        const struct inotify_event *event = (const void *)(buffer + at);
        follow(tree, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

void weir_tree_close(weir_tree *tree)
{
    tree->round = 0;
    if (tree->root)
        remove_entry(tree, tree->root);
    weir_queue_clear(&tree->events);
    weir_error_unref(tree->error);
    weir_buffer_free(&tree->path);
    close(tree->inotify);
}
