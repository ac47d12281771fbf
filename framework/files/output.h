/* A file that is being written. These block, and return false with `errno` set: to EAGAIN if the
 * other end of a pipe is keeping them waiting, and they are to be called again. */
#pragma once

#include <weir/files.h>

typedef struct weir_output_file {
    int fd;
    char *draft;  /* the hidden file that is written in place of `target`, or NULL */
    char *target; /* with links followed */
} weir_output_file;

/* However it goes, weir_output_file_close() follows. */
bool weir_output_file_open(weir_output_file *file, const char *path, bool append);

/* Takes what it has written off `rest`. */
bool weir_output_file_write(weir_output_file *file, weir_bytes *rest);

bool weir_output_file_commit(weir_output_file *file, bool durable);
void weir_output_file_close(weir_output_file *file); /* deletes a draft that was not committed */
