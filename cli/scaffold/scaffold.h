/* What `weir new` and `weir add` write.
 *
 * A template is a folder of working code for a service called my-app, which is renamed as it is
 * copied. Its README.md and weir.yaml are additions to the project's. */
#pragma once

#include "command.h"
#include "scaffold/plan.h"

/* clang-format off */
#define WEIR_SCAFFOLD_OPTIONS                                                                     \
    {"template", 't', "NAME", "one of those above [service]"},                                    \
    {"proto", 'p', "FILE", "instead, serve the methods of this file, or folder of them; repeatable"}, \
    {"proto_path", 'I', "DIR", "a folder where the imports of those files start; repeatable"}

#define WEIR_SCAFFOLD_TEMPLATES                                                                   \
    "Templates:\n"                                                                                \
    "  service      answers a request with a reply\n"                                             \
    "  source       produces a stream\n"                                                          \
    "  processor    turns one stream into another\n"                                              \
    "  actor        holds state, and tells subscribers of each change\n"                          \
    "  deployment   a service that calls another, which has replicas"
/* clang-format on */

/* Plans the files that a project has once. */
weir_error *weir_scaffold_project(weir_plan *plan, const char *name);

/* Plans the service that the command's options describe, and its lines in the manifest. */
weir_error *weir_scaffold_service(weir_plan *plan, const char *name,
                                  const weir_invocation *invocation);

/* Plans copies of `files` and their imports, and `handlers` for their methods. */
weir_error *weir_scaffold_protos(weir_plan *plan, const weir_words *files,
                                 const weir_words *import_folders, weir_buffer *handlers);

/* Adds `entries`, which are YAML with no indentation, to the services in a manifest's text. */
weir_error *weir_scaffold_enlist(weir_buffer *manifest, const char *entries);
