/* Files that are about to be written. They are gathered first, so that a mistake or a clash with
 * one of the user's files leaves the project as it was. */
#pragma once

#include <weir/error.h>
#include <weir/memory.h>

typedef struct weir_planned_file {
    struct weir_planned_file *next;
    char *path; /* within the project */
    weir_buffer contents;
    bool replaces; /* it is an edit of the user's file */
} weir_planned_file;

/* Starts with `folder` set and the rest zeroed. */
typedef struct weir_plan {
    const char *folder;
    weir_planned_file *files;
} weir_plan;

/* The contents that `path` is to have, which start empty. */
weir_buffer *weir_plan_file(weir_plan *plan, const char *path);

/* The same, starting with what the project has there already. NULL if that cannot be read. */
weir_buffer *weir_plan_edit(weir_plan *plan, const char *path);

/* Writes nothing, and fails with ALREADY_EXISTS, if a new file is there with other contents. */
weir_error *weir_plan_write(const weir_plan *plan);
void weir_plan_free(weir_plan *plan);

/* Appends a whole file to `contents`. */
weir_error *weir_read_whole(const char *path, weir_buffer *contents);
