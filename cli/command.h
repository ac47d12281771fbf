/* A command is a weir_command in a file of its own, and a line in commands.def.
 * Parsing, `--help` and the mistakes that follow from its description are shared. */
#pragma once

#include "manifest/words.h"

#include <weir/error.h>

/* Each keeps its meaning, in every command and every version. */
typedef enum weir_exit_status {
    WEIR_EXIT_OK = 0,
    WEIR_EXIT_FAILED = 1,
    WEIR_EXIT_MISTAKE = 2,     /* in the arguments or the manifest */
    WEIR_EXIT_UNREACHABLE = 3, /* the deployment is not running, or a service cannot be reached */
    WEIR_EXIT_ALREADY_EXISTS = 4,
    WEIR_EXIT_CRASH_LOOP = 5,
} weir_exit_status;

enum {
    WEIR_OPTIONS_MAX = 8
};

typedef struct weir_option {
    const char *name;  /* without its dashes */
    char letter;       /* or 0 */
    const char *value; /* its value's name in the help; NULL if it takes none */
    const char *help;
} weir_option;

/* For each command that finds a deployment. See deployment.h. */
#define WEIR_FILE_OPTION(letter)                                                      \
    {                                                                                 \
        "file", letter, "FILE", "the manifest, or its folder [the nearest weir.yaml]" \
    }

typedef struct weir_invocation weir_invocation;

typedef struct weir_command {
    const char *name;
    const char *usage;   /* its arguments, such as "SERVICE [COUNT]"; or NULL */
    const char *summary; /* one line, for the list of commands */
    const char *details; /* lines for its own help; or NULL */
    const char *example;
    size_t least_arguments;
    size_t most_arguments;
    bool takes_a_command_line; /* its own options end at the first argument */
    weir_option options[WEIR_OPTIONS_MAX];
    int (*run)(const weir_invocation *invocation); /* gives the exit status */
} weir_command;

struct weir_invocation {
    const weir_command *command;
    weir_words arguments;
    weir_words values[WEIR_OPTIONS_MAX]; /* of each option, as often as it was given */
};

#define WEIR_COMMAND(name) extern const weir_command weir_##name##_command;
#include "commands.def"
#undef WEIR_COMMAND

/* Parses what follows the command's name, and runs it. Gives the exit status. */
int weir_command_run(const weir_command *command, char **words);
void weir_command_print_help(const weir_command *command);

/* An option's last value, "" if it takes none, or NULL if it was not given; and all its values. */
const char *weir_cli_option(const weir_invocation *invocation, const char *name);
const weir_words *weir_cli_values(const weir_invocation *invocation, const char *name);

/* Reads a whole number from 0 to UINT32_MAX. False if `text` is anything else. */
bool weir_cli_parse_count(const char *text, uint32_t *count);

/* Reads a number of seconds, with or without an "s", from a millisecond up. */
bool weir_cli_parse_seconds(const char *text, weir_time *time);

/* The value of --token, or else of WEIR_TOKEN; NULL if that is empty or missing. */
const char *weir_cli_token(const weir_invocation *invocation);

/* Prints a mistake in the arguments, with the usage, and gives WEIR_EXIT_MISTAKE. */
int weir_cli_mistake(const weir_invocation *invocation, const char *format, ...) WEIR_PRINTF(2, 3);

/* Consumes `error`, prints it unless it is NULL, and gives the exit status for its code:
 * INVALID_ARGUMENT and NOT_FOUND are mistakes, UNAVAILABLE is unreachable, ABORTED is a
 * crash loop, ALREADY_EXISTS is itself, and the rest have failed. */
int weir_cli_finish(weir_error *error);
