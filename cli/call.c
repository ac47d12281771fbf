/* The call runs on the shared loop, and this thread prints. So while standard output is full, the
 * connection stays alive and no more credit is given. */
#include "detached.h"
#include "remote.h"
#include "requests.h"

#include <weir/operators.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REPLIES_AHEAD = 256,
    PIPE_WAIT_MS = 1000,
};

/* ---- Replies ---- */

/* After `| head` has had enough, the next reply may be a long time coming. */
static void await_no_reader(weir_future *gone)
{
    while (poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, -1) < 0)
        continue;
    weir_future_resolve(gone, weir_none());
}

/* Returns false when no more can be printed. A reader that has left is no error. */
static bool print_reply(weir_buffer *line, weir_value reply, bool is_latest, weir_error **error)
{
    line->size = 0;
    *error = weir_message_encode(WEIR_JSON, weir_message_of(reply), line);
    if (*error)
        return false;
    weir_buffer_append(line, "\n", 1);
    if (fwrite(line->data, 1, line->size, stdout) == line->size &&
        (!is_latest || fflush(stdout) == 0))
        return true;
    if (errno != EPIPE)
        *error = weir_error_new(WEIR_INTERNAL, "cannot write a reply: %s", strerror(errno));
    return false;
}

static void count_reply(void *count, weir_value reply)
{
    ++*(atomic_size_t *)count;
}

/* Output is flushed whenever no further reply is waiting. */
static int print_replies(const weir_method *method, weir_flux *call)
{
    if (weir_shape_streams_replies(method->shape))
        call = weir_flux_take_until_other(call, weir_cli_detach(await_no_reader));
    atomic_size_t unprinted = 0;
    weir_iterator *replies =
        weir_flux_iterate(weir_flux_do_on_next(call, count_reply, &unprinted), REPLIES_AHEAD);
    weir_buffer line = {0};
    weir_error *error = NULL;
    weir_value reply;

    while (weir_iterator_next(replies, &reply) &&
           print_reply(&line, reply, --unprinted == 0, &error))
        continue;
    weir_buffer_free(&line);
    weir_error *ending = weir_iterator_close(replies);
    return weir_cli_finish_call(error ? error : ending);
}

/* ---- Requests ---- */

/* Copies the start of standard input, and leaves it unread. Gives -1 for a pipe that stays silent.
 */
static ssize_t peek_at_input(char *start, size_t size)
{
    struct stat status;
    int ends[2];

    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        return pread(STDIN_FILENO, start, size, lseek(STDIN_FILENO, 0, SEEK_CUR));
    if (!S_ISFIFO(status.st_mode))
        return 0;
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, PIPE_WAIT_MS) <= 0 ||
        pipe(ends) != 0)
        return -1;
    ssize_t copied = tee(STDIN_FILENO, ends[1], size, SPLICE_F_NONBLOCK);
    copied = copied > 0 ? read(ends[0], start, size) : 0;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

/* Standard input may instead be a script's own text, or a pipe that nobody will ever write to. */
static bool input_has_a_request(void)
{
    char start[64] = "";
    if (peek_at_input(start, sizeof start - 1) < 0)
        fprintf(stderr, "weir: standard input is silent, so the request is empty; give - as the "
                        "JSON to wait for it\n");
    return start[strspn(start, " \t\r\n\xef\xbb\xbf\xff\xfe")] == '{';
}

/* `json` is NULL for standard input. */
static int call_with_one(weir_client *client, const weir_method *method, const char *json)
{
    weir_flux *first_two = weir_flux_take(weir_cli_requests(method->request, json), 2);
    weir_value requests = weir_none();
    weir_error *error = weir_mono_block(weir_flux_collect_list(first_two), WEIR_FOREVER, &requests);
    if (error)
        return weir_cli_finish(error);

    weir_list list = weir_as_list(requests);
    int status =
        list.count == 1
            ? print_replies(method, weir_client_call(client, method, list.items[0]))
            : weir_cli_finish(weir_error_new(WEIR_INVALID_ARGUMENT, "%s takes one request, not %s",
                                             method->name, list.count ? "several" : "none"));
    weir_drop(requests);
    return status;
}

static int call_without_json(weir_client *client, const weir_method *method)
{
    weir_value empty = weir_none();
    weir_error *error = weir_message_decode(WEIR_JSON, method->request, "", 0, &empty);
    if (error)
        return weir_cli_finish(error);
    int status = print_replies(method, weir_client_call(client, method, empty));
    weir_drop(empty);
    return status;
}

static int call_method(const weir_cli_remote *remote, const weir_method *method)
{
    const weir_words *arguments = &remote->invocation->arguments;
    const char *given = arguments->count > 2 ? arguments->items[2] : NULL;
    const char *json = given && strcmp(given, "-") != 0 && *given != '@' ? given : NULL;

    if (given && *given == '@' && !freopen(given + 1, "r", stdin))
        return weir_cli_finish(
            weir_error_new(WEIR_NOT_FOUND, "cannot read %s: %s", given + 1, strerror(errno)));

    if (weir_shape_streams_requests(method->shape)) {
        weir_flux *requests = weir_cli_requests(method->request, json);
        return print_replies(method, weir_client_channel(remote->client, method, requests));
    }
    if (given || (method->request->n_fields > 0 && input_has_a_request()))
        return call_with_one(remote->client, method, json);
    return call_without_json(remote->client, method);
}

/* A whole name comes first, and a service's own methods before the built-in ones. */
static int closeness(const char *name, const weir_method *method)
{
    if (!weir_cli_names_method(name, method))
        return 0;
    if (strlen(name) >= strlen(method->name))
        return 3;
    return weir_cli_is_built_in(method) ? 1 : 2;
}

static int call_named(const weir_cli_remote *remote, const char *name)
{
    const weir_method *found = NULL;
    weir_words rivals = {0};
    int best = 1;
    for (size_t i = 0; i < remote->method_count; i++) {
        int score = closeness(name, remote->methods[i]);
        if (score < best)
            continue;
        if (score > best)
            weir_words_clear(&rivals);
        found = remote->methods[i];
        best = score;
        weir_words_add(&rivals, "%s", found->name);
    }
    char *list = weir_words_join(&rivals, "\n  ");
    weir_error *error =
        rivals.count > 1
            ? weir_error_new(WEIR_INVALID_ARGUMENT, "\"%s\" could be any of:\n  %s", name, list)
            : NULL;
    weir_free(list);
    weir_words_clear(&rivals);
    if (error)
        return weir_cli_finish(error);
    return found ? call_method(remote, found) : weir_cli_refuse_name(remote, name);
}

static int call(const weir_invocation *invocation)
{
    weir_cli_remote remote;
    signal(SIGPIPE, SIG_IGN);
    int status = weir_cli_connect(&remote, invocation);
    if (status == WEIR_EXIT_OK)
        status = call_named(&remote, invocation->arguments.items[1]);
    weir_cli_disconnect(&remote);
    return status;
}

const weir_command weir_call_command = {
    .name = "call",
    .usage = "URL-or-SERVICE METHOD [JSON]",
    .summary = "Call a method with JSON, and print a line for each reply",
    .details =
        "METHOD is package.Service.Method, package.Service/Method, or any end of that which\n"
        "only one method has. JSON may be @FILE, or - for standard input. If it is left out,\n"
        "requests come from standard input; a single one is empty unless it is piped in.",
    .example = "weir call orders shop.Orders.Watch '{\"userId\": 7}' | head",
    .least_arguments = 2,
    .most_arguments = 3,
    .options = {WEIR_REMOTE_OPTIONS},
    .run = call,
};
