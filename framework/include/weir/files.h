/* Files as streams. Any thread may build these; each copies its path.
 *
 * The system calls run on a pool of their own. An error names the path and the cause, with a code
 * such as WEIR_NOT_FOUND or WEIR_PERMISSION_DENIED. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* The file's contents, as weir_bytes of up to 256 KiB, read as they are requested and at most 2 MiB
 * ahead. A pipe works too. */
weir_flux *weir_file_read(const char *path);

/* At most `size` bytes, from `offset`. */
weir_flux *weir_file_read_part(const char *path, uint64_t offset, uint64_t size);

typedef struct weir_write_options {
    bool append;
    bool durable; /* it succeeds only once the bytes are on the disk */
} weir_write_options;

/* Writes the bytes or strings of `source`, at the disk's pace, and gives the number of bytes.
 * Unless it appends, or `path` is a device or a pipe, it writes a hidden file beside `path` and
 * renames that at the end, so a failure or a cancellation leaves what was there. `options` may be
 * NULL. */
weir_mono *weir_file_write(weir_flux *source, const char *path, const weir_write_options *options);

/* ---- Watching ---- */

typedef enum weir_file_change {
    WEIR_FILE_CREATED,
    WEIR_FILE_CHANGED,
    WEIR_FILE_DELETED,
} weir_file_change;

typedef struct weir_file_event {
    weir_file_change change;
    bool is_directory;
    const char *path; /* from the watched directory: "src/main.c" */
} weir_file_event;

extern const weir_type weir_file_event_type;
const weir_file_event *weir_as_file_event(weir_value value); /* checked, and never NULL */

/* Whether to ignore a file, or a directory and all below it. It runs on any thread. */
typedef bool (*weir_skip_fn)(void *context, const char *path, bool is_directory);

/* A weir_file_event for each change below `directory`, from the moment of subscription. A rename is
 * a deletion and a creation; links are not followed. `skip` may be NULL.
 *
 * A large tree is walked on the pool. What is deleted from a directory before that walk gets there
 * was never seen, so it is reported as a change to the directory, which for the top one is ".".
 *
 * Changes wait for demand, and those to one file may be merged. If the kernel drops some, the tree
 * is compared with what was last seen, so none is lost. The stream fails if `directory` goes, or
 * holds more than 1,048,576 entries. */
weir_flux *weir_file_watch(const char *directory, weir_skip_fn skip, void *context);

WEIR_END
