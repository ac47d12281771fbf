/* A directory tree as it was last seen, with an inotify watch on each directory. These block.
 *
 * inotify only says where to look. What is reported is always the difference between the disk and
 * this picture, so a new directory, a rename and a lost event need no cases of their own.
 *
 * Opening looks at only so much. In the rest of a large tree, which the first update walks, time
 * stamps tell what has happened since. */
#pragma once

#include "core/queue.h"

#include <weir/files.h>

#include <time.h>

/* Its owner sets the first four fields, and zeroes the rest. Closing closes `inotify`. */
typedef struct weir_tree {
    const char *directory;
    weir_skip_fn skip;
    void *context;
    int inotify;

    weir_queue events; /* for the owner to take */
    weir_error *error; /* follows them, and is the end */

    struct weir_entry *root;
    struct weir_entry *watched; /* the directories, by watch descriptor */
    size_t entry_count;
    struct timespec opened;
    bool is_partial;  /* an update is due, with or without news */
    uint64_t round;   /* 0 during the first walk, which reports nothing */
    weir_buffer path; /* of the entry in hand */
} weir_tree;

void weir_tree_open(weir_tree *tree); /* brief */

/* Reads what inotify has, and adds to `events`. */
void weir_tree_update(weir_tree *tree);

void weir_tree_close(weir_tree *tree);
