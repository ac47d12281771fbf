#include "deployment.h"

#include "weir/supervisor.weir.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct printer {
    Weir__Deploy__LogsRequest request;
    int width;          /* of the widest source so far */
    bool has_no_reader; /* as after `| head`, which is no failure */
};

static weir_flux *ask(void *context, weir_client *supervisor)
{
    const struct printer *self = context;
    return weir_deploy_supervisor_logs(weir_deploy_supervisor_from_client(supervisor),
                                       &self->request);
}

static void print_line(void *context, weir_value reply)
{
    struct printer *self = context;
    const Weir__Deploy__LogLine *line = weir_deploy_as_log_line(reply);

    if ((int)strlen(line->source) > self->width)
        self->width = (int)strlen(line->source);
    if (line->skipped)
        printf("%-*s | %" PRIu64 " lines went by too fast\n", self->width, "weir", line->skipped);
    printf("%-*s | ", self->width, line->source);
    if (line->text.len)
        fwrite(line->text.data, 1, line->text.len, stdout);
    if (putchar('\n') == EOF || fflush(stdout) == EOF) {
        self->has_no_reader = errno == EPIPE;
        weir_fail(WEIR_INTERNAL, "cannot write the lines: %s", strerror(errno));
    }
}

static int logs(const weir_invocation *invocation)
{
    const char *lines = weir_cli_option(invocation, "lines");
    struct printer self = {
        .request = WEIR_DEPLOY_LOGS_REQUEST(.services = invocation->arguments.items,
                                            .n_services = invocation->arguments.count,
                                            .follow = weir_cli_option(invocation, "follow") != NULL,
                                            .lines = UINT32_MAX),
    };
    if (lines && !weir_cli_parse_count(lines, &self.request.lines))
        return weir_cli_mistake(invocation, "--lines must be a whole number, not \"%s\"", lines);

    weir_error *error = weir_cli_ask(invocation, (weir_cli_request){ask, print_line, &self});
    if (self.has_no_reader) {
        weir_error_unref(error);
        return WEIR_EXIT_OK;
    }
    return weir_cli_finish(error);
}

const weir_command weir_logs_command = {
    .name = "logs",
    .usage = "[SERVICE...]",
    .summary = "Show what services wrote, and what happened to them",
    .details = "The supervisor keeps the last 1,024 lines of each service.",
    .example = "weir logs --follow orders billing",
    .most_arguments = SIZE_MAX,
    .options = {WEIR_FILE_OPTION(0),
                {"follow", 'f', NULL, "go on showing lines as they come"},
                {"lines", 'n', "N", "begin with only the last N of each service"}},
    .run = logs,
};
