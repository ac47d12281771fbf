#include "requests.h"

#include "codec/codec.h"
#include "detached.h"
#include "flux/operator.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    CHUNK = 64 << 10,
    LONGEST_REQUEST = 128 << 20, /* JSON is longer than the message that it stands for */
};

struct requests_recipe {
    weir_flux flux;
    const ProtobufCMessageDescriptor *type;
    const char *text;
};

/* Where the search for a value's end has got to. */
struct split {
    size_t at;
    size_t depth;
    bool begun;
    bool in_string;
    bool escaped;
    bool ended;
};

struct requests {
    weir_stage stage;
    weir_buffer input;
    size_t start; /* of the next request in `input` */
    struct split split;
    size_t count;
    bool is_all_read;
    bool in_array; /* of requests */
    weir_arena arena;
};

/* Takes one character, and says whether the value ends with it. A line's end closes a bare value,
 * and a string, which cannot hold one. The decoder finds every other mistake. */
static bool ends_value(struct split *split, char next)
{
    bool escaped = split->escaped;
    split->begun |= (uint8_t)next > ' ';
    split->escaped = !escaped && next == '\\';
    if (next == '\n')
        return split->begun && (split->in_string || split->depth == 0);
    if (next == '"' && !escaped)
        split->in_string = !split->in_string;
    if (split->in_string)
        return false;
    split->depth += next == '{' || next == '[';
    return (next == '}' || next == ']') && split->depth-- <= 1;
}

static bool may_be_an_array(const ProtobufCMessageDescriptor *type)
{
    return strcmp(type->name, "google.protobuf.ListValue") == 0 ||
           strcmp(type->name, "google.protobuf.Value") == 0;
}

/* Takes a character that comes before a request, and says whether it is no part of that: a byte
 * order mark, or the punctuation of an array of requests. */
static bool skips(struct requests *self, char next)
{
    const struct requests_recipe *recipe = self->stage.recipe;
    bool opens = next == '[' && !self->in_array && !may_be_an_array(recipe->type);

    if (opens || (next == ']' && self->in_array)) {
        self->in_array = opens;
        return true;
    }
    return (next == ',' && self->in_array) || (next && strchr("\xef\xbb\xbf", next));
}

static bool find_end(struct requests *self)
{
    while (!self->split.ended && self->split.at < self->input.size) {
        if (!self->split.begun)
            self->start = self->split.at;
        char next = (char)self->input.data[self->split.at++];
        if (self->split.begun || !skips(self, next))
            self->split.ended = ends_value(&self->split, next);
    }
    return self->split.ended || (self->is_all_read && self->split.begun);
}

static void deliver(struct requests *self)
{
    const struct requests_recipe *recipe = self->stage.recipe;
    weir_value request;
    weir_error *error =
        weir_arena_decode(&self->arena, WEIR_JSON, recipe->type, self->input.data + self->start,
                          self->split.at - self->start, &request);
    self->start = self->split.at;
    self->split = (struct split){.at = self->start};
    self->count++;
    if (!error)
        weir_stage_deliver(&self->stage, request);
    else if (self->count == 1)
        weir_stage_fail(&self->stage, error);
    else
        weir_stage_fail(&self->stage, weir_error_wrap(error, "request %zu", self->count));
}

/* ---- Reading ---- */

static void read_chunk(weir_future *future)
{
    uint8_t bytes[CHUNK];
    ssize_t size;
    do {
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
        size = read(STDIN_FILENO, bytes, sizeof bytes);
    } while (size < 0 && (errno == EINTR || errno == EAGAIN));
    if (size < 0)
        weir_future_reject(future,
                           weir_error_new(WEIR_INVALID_ARGUMENT, "cannot read standard input: %s",
                                          strerror(errno)));
    else
        weir_future_resolve(future, WEIR_BYTES(bytes, (size_t)size));
}

static void requests_next(weir_stage *stage, weir_value item)
{
    struct requests *self = (struct requests *)stage;
    weir_bytes chunk = weir_as_bytes(item);

    if (self->start > 0) {
        self->input.size -= self->start;
        memmove(self->input.data, self->input.data + self->start, self->input.size);
        self->split.at -= self->start;
        self->start = 0;
    }
    weir_buffer_append(&self->input, chunk.data, chunk.size);
    self->is_all_read = chunk.size == 0;
    if (self->input.size > LONGEST_REQUEST)
        weir_stage_fail(stage,
                        weir_error_new(WEIR_INVALID_ARGUMENT, "request %zu is longer than %d MiB",
                                       self->count + 1, LONGEST_REQUEST >> 20));
}

/* ---- The stream ---- */

static bool requests_step(weir_stage *stage)
{
    struct requests *self = (struct requests *)stage;
    bool found = find_end(self);

    if (stage->up || (found && stage->demand == 0))
        return false;
    if (found)
        deliver(self);
    else if (self->is_all_read && self->in_array)
        weir_stage_fail(
            stage, weir_error_new(WEIR_INVALID_ARGUMENT, "the array of requests has no closing ]"));
    else if (self->is_all_read)
        weir_stage_complete(stage);
    else
        weir_stage_adopt(stage, weir_cli_detach(read_chunk), 1);
    return true;
}

static void requests_pump(weir_stage *stage)
{
    weir_stage_drain(stage, requests_step);
}

static void requests_start(weir_stage *stage)
{
    static bool is_input_taken;
    struct requests *self = (struct requests *)stage;
    const char *text = ((const struct requests_recipe *)stage->recipe)->text;

    if (text) {
        weir_buffer_append(&self->input, text, strlen(text));
        self->is_all_read = true;
    } else if (is_input_taken) {
        weir_stage_fail(stage,
                        weir_error_new(WEIR_UNAVAILABLE, "the service turned the call away, "
                                                         "and its input cannot be read twice"));
    }
    is_input_taken = true;
    requests_pump(stage);
}

static void requests_destroy(weir_stage *stage)
{
    struct requests *self = (struct requests *)stage;
    weir_buffer_free(&self->input);
    weir_arena_free(&self->arena);
}

static const weir_operator requests_operator = {
    .name = "requests",
    .size = sizeof(struct requests),
    .start = requests_start,
    .next = requests_next,
    .complete = requests_pump,
    .pump = requests_pump,
    .destroy = requests_destroy,
};

weir_flux *weir_cli_requests(const ProtobufCMessageDescriptor *type, const char *text)
{
    struct requests_recipe *recipe = weir_recipe_new(&requests_operator, sizeof *recipe, NULL);
    recipe->type = type;
    recipe->text = text;
    return &recipe->flux;
}
