/* Takes in existing .proto files: protoc finds their imports, and has the generator write handlers.
 */
#include "prefix.h"
#include "scaffold/roots.h"
#include "scaffold/scaffold.h"

#include <google/protobuf/descriptor.weir.h>

#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct intake {
    weir_proto_set set;
    char *scratch, *complaints, *descriptors, *handlers;
};

/* ---- Running protoc ---- */

/* A protoc that is older than editions reports only a syntax error, at the start of its output. */
static bool blames_an_edition(const struct intake *self, const char *complaint)
{
    char *name = weir_format("%.*s", (int)strcspn(complaint, ":\n"), complaint);
    char *path = weir_proto_set_locate(&self->set, name);
    weir_buffer source = {0};
    regex_t edition;

    if (path)
        weir_error_unref(weir_read_whole(path, &source));
    regcomp(&edition, "^[^a-z/]*edition[ \t]*=", REG_EXTENDED | REG_NEWLINE | REG_NOSUB);
    bool found = regexec(&edition, weir_buffer_text(&source), 0, NULL, 0) == 0;
    regfree(&edition);
    weir_buffer_free(&source);
    weir_free(path);
    weir_free(name);
    return found;
}

static weir_error *explain_failure(const struct intake *self)
{
    weir_buffer output = {0};
    weir_error *error;

    weir_error_unref(weir_read_whole(self->complaints, &output));
    output.size -= output.size > 0; /* the last line's end */
    const char *complaint = weir_buffer_text(&output);
    while (*complaint == '[' && strchr(complaint, '\n')) /* its library's warnings */
        complaint = strchr(complaint, '\n') + 1;
    if (blames_an_edition(self, complaint))
        error = weir_error_new(WEIR_INVALID_ARGUMENT,
                               "%.*s uses protobuf editions, which protobuf-c's messages cannot "
                               "express; replace its `edition` line with `syntax = \"proto3\";` "
                               "and remove any `features` options",
                               (int)strcspn(complaint, ":"), complaint);
    else
        error = weir_error_new(WEIR_INVALID_ARGUMENT, "protoc failed:\n%s%s", complaint,
                               strstr(complaint, "File not found")
                                   ? "\nName the folder where imports start with -I."
                                   : "");
    weir_buffer_free(&output);
    return error;
}

static weir_words protoc_command(const struct intake *self)
{
    char *prefix = weir_cli_installed("");
    weir_words command = {0};

    weir_words_add(&command, "protoc");
    weir_words_add(&command, "--plugin=%sbin/protoc-gen-weir", prefix);
    weir_words_add(&command, "--weir_out=skeleton:%s", self->scratch);
    weir_words_add(&command, "--descriptor_set_out=%s", self->descriptors);
    weir_words_add(&command, "--include_imports");
    for (size_t i = 0; i < self->set.roots.count; i++)
        weir_words_add(&command, "--proto_path=%s", self->set.roots.items[i]);
    weir_words_add(&command, "--proto_path=%sinclude", prefix);
    weir_words_add_all(&command, &self->set.files);
    weir_free(prefix);
    return command;
}

static weir_error *run_protoc(const struct intake *self)
{
    weir_words command = protoc_command(self);
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 2, self->complaints, O_WRONLY | O_CREAT, 0600);
    int failure = posix_spawnp(&pid, "protoc", &actions, NULL, command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    weir_words_clear(&command);

    if (failure)
        return weir_error_new(WEIR_FAILED_PRECONDITION, "cannot run protoc: %s", strerror(failure));
    waitpid(pid, &status, 0);
    return status == 0 ? NULL : explain_failure(self);
}

/* ---- Copying ---- */

/* What is under no root comes with protoc or with Weir. */
static weir_error *copy_source(const struct intake *self, weir_plan *plan, const char *name)
{
    char *source = weir_proto_set_locate(&self->set, name), *copy = weir_format("protos/%s", name);
    weir_error *error = source ? weir_read_whole(source, weir_plan_file(plan, copy)) : NULL;
    weir_free(copy);
    weir_free(source);
    return error;
}

static weir_error *copy_sources(const struct intake *self, weir_plan *plan)
{
    weir_buffer bytes = {0};
    weir_value decoded = weir_none();
    weir_error *error = weir_read_whole(self->descriptors, &bytes);

    if (!error)
        error = weir_message_decode(WEIR_PROTOBUF,
                                    GOOGLE_PROTOBUF_FILE_DESCRIPTOR_SET().base.descriptor,
                                    bytes.data, bytes.size, &decoded);
    for (size_t i = 0; !error && i < google_protobuf_as_file_descriptor_set(decoded)->n_file; i++)
        error =
            copy_source(self, plan, google_protobuf_as_file_descriptor_set(decoded)->file[i]->name);
    weir_drop(decoded);
    weir_buffer_free(&bytes);
    return error;
}

static weir_error *take_in(struct intake *self, weir_plan *plan, weir_buffer *handlers)
{
    if (!mkdtemp(self->scratch))
        return weir_error_new(WEIR_FAILED_PRECONDITION, "%s: %s", self->scratch, strerror(errno));
    char *outputs[] = {
        self->complaints = weir_format("%s/complaints", self->scratch),
        self->descriptors = weir_format("%s/descriptors", self->scratch),
        self->handlers = weir_format("%s/service.c", self->scratch),
    };

    weir_error *error = run_protoc(self);
    if (!error)
        error = copy_sources(self, plan);
    if (!error)
        error = weir_read_whole(self->handlers, handlers);

    for (size_t i = 0; i < WEIR_COUNT(outputs); i++) {
        unlink(outputs[i]);
        weir_free(outputs[i]);
    }
    rmdir(self->scratch);
    return error;
}

weir_error *weir_scaffold_protos(weir_plan *plan, const weir_words *files,
                                 const weir_words *import_folders, weir_buffer *handlers)
{
    struct intake self = {.scratch = (char[]){"/tmp/weir-protos-XXXXXX"}};

    weir_error *error = weir_proto_set_gather(&self.set, files, import_folders);
    if (!error)
        error = take_in(&self, plan, handlers);
    weir_proto_set_clear(&self.set);
    return error;
}
