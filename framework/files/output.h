/* A file that is being written. These block, and return false with `errno` set. */
#pragma once

#include <weir/files.h>

typedef struct weir_output_file {
    int fd;
    char *draft;  /* the hidden file that is written in place of `target`, or NULL */
    char *target; /* with links followed */
} weir_output_file;

/* However it goes, weir_output_file_close() follows. */
bool weir_output_file_open(weir_output_file *file, const char *path, bool append);

/* On a pool. It gives up on a full pipe if the work is cancelled. */
bool weir_output_file_write(weir_output_file *file, weir_bytes bytes);

bool weir_output_file_commit(weir_output_file *file, bool durable);
void weir_output_file_close(weir_output_file *file); /* deletes a draft that was not committed */
