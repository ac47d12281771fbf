/* What a service program is told by its arguments and its environment. */
#pragma once

#include <weir/service.h>

#include <stdio.h>

enum {
    WEIR_LISTEN_MAX = 32
};

typedef struct weir_options {
    weir_service service; /* the program's, with the changes that were asked for */
    char *urls[WEIR_LISTEN_MAX];
    size_t url_count;
    int lifeline; /* a socket, or -1 */
    weir_time heartbeat;
    bool plaintext; /* for every address, as if each said so */
    bool help;
} weir_options;

/* Names the first mistake. Either way, the caller frees the options. It takes the variables that
 * are for this process alone out of the environment, so call it before starting threads. */
weir_error *weir_options_read(weir_options *options, int argc, char **argv,
                              const weir_service *service);
void weir_options_free(weir_options *options);

void weir_options_print_help(const char *program, const weir_service *service, FILE *out);
