/* Which .proto files the user means, and the folders where their imports start. */
#pragma once

#include "manifest/words.h"

#include <weir/error.h>

/* Starts as zeroes. Every path is absolute, and each file is under one of the roots. */
typedef struct weir_proto_set {
    weir_words roots, files;
} weir_proto_set;

/* Each of `names` is a file, a folder of them, or a file as it would be imported. With no
 * `import_folders`, the roots are worked out from what the files import. */
weir_error *weir_proto_set_gather(weir_proto_set *set, const weir_words *names,
                                  const weir_words *import_folders);
void weir_proto_set_clear(weir_proto_set *set);

/* The file that an import of `name` means, for the caller to free, or NULL. */
char *weir_proto_set_locate(const weir_proto_set *set, const char *name);
