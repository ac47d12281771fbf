#include "command.h"

#include <weir/memory.h>

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_options(const weir_command *command)
{
    size_t count = 0;
    while (count < WEIR_OPTIONS_MAX && command->options[count].name)
        count++;
    return count;
}

const weir_words *weir_cli_values(const weir_invocation *invocation, const char *name)
{
    size_t index = 0;
    size_t count = count_options(invocation->command);
    while (index < count && strcmp(invocation->command->options[index].name, name) != 0)
        index++;
    assert(index < count && "the command has no such option");
    return &invocation->values[index];
}

const char *weir_cli_option(const weir_invocation *invocation, const char *name)
{
    const weir_words *values = weir_cli_values(invocation, name);
    return values->count ? values->items[values->count - 1] : NULL;
}

const char *weir_cli_token(const weir_invocation *invocation)
{
    const char *token = weir_cli_option(invocation, "token");
    token = token ? token : getenv("WEIR_TOKEN");
    return token && *token ? token : NULL;
}

bool weir_cli_parse_seconds(const char *text, weir_time *time)
{
    char *unit;
    double seconds = strtod(text, &unit);
    if (!(seconds >= 0.001 && seconds <= 1e9) || (*unit && strcmp(unit, "s") != 0))
        return false;
    *time = WEIR_SECONDS(seconds);
    return true;
}

bool weir_cli_parse_count(const char *text, uint32_t *count)
{
    char *end = NULL;
    unsigned long long number = strtoull(text, &end, 10);

    *count = (uint32_t)number;
    return isdigit((unsigned char)*text) && !*end && number <= UINT32_MAX;
}

/* ---- Messages ---- */

static void print_usage(FILE *stream, const weir_command *command)
{
    fprintf(stream, "Usage: weir %s%s%s%s\n", command->name, command->usage ? " " : "",
            command->usage ? command->usage : "", count_options(command) ? " [OPTIONS]" : "");
}

static void print_option(const weir_option *option)
{
    char letter[] = {'-', option->letter, ',', '\0'};
    char *form = weir_format("%3s --%s %s", option->letter ? letter : "", option->name,
                             option->value ? option->value : "");
    printf("  %-24s %s\n", form, option->help);
    weir_free(form);
}

void weir_command_print_help(const weir_command *command)
{
    print_usage(stdout, command);
    printf("\n%s.\n", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);

    printf("\nOptions:\n");
    for (size_t i = 0; i < count_options(command); i++)
        print_option(&command->options[i]);
    print_option(&(weir_option){"help", 'h', NULL, "show this"});
    printf("\nExample:\n  %s\n", command->example);
}

int weir_cli_mistake(const weir_invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "weir %s: ", invocation->command->name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n");
    print_usage(stderr, invocation->command);
    return WEIR_EXIT_MISTAKE;
}

static weir_exit_status exit_status_for(weir_code code)
{
    switch (code) {
    case WEIR_INVALID_ARGUMENT:
    case WEIR_NOT_FOUND:
        return WEIR_EXIT_MISTAKE;
    case WEIR_UNAVAILABLE:
        return WEIR_EXIT_UNREACHABLE;
    case WEIR_ALREADY_EXISTS:
        return WEIR_EXIT_ALREADY_EXISTS;
    case WEIR_ABORTED:
        return WEIR_EXIT_CRASH_LOOP;
    default:
        return WEIR_EXIT_FAILED;
    }
}

int weir_cli_finish(weir_error *error)
{
    if (!error)
        return WEIR_EXIT_OK;

    weir_exit_status status = exit_status_for(error->code);
    fprintf(stderr, "weir: %s\n", error->message);
    weir_error_unref(error);
    return (int)status;
}

/* ---- Parsing ---- */

static int refuse_option(const weir_invocation *invocation, const char *word)
{
    weir_words names = {0};
    weir_words_add(&names, "--help");
    for (size_t i = 0; i < count_options(invocation->command); i++)
        weir_words_add(&names, "--%s", invocation->command->options[i].name);

    char *name = weir_format("%.*s", (int)strcspn(word, "="), word);
    char *suggestion = weir_words_suggest(&names, name);
    int status = weir_cli_mistake(invocation, "there is no option %s%s", name, suggestion);
    weir_free(suggestion);
    weir_free(name);
    weir_words_clear(&names);
    return status;
}

/* Matches --name, --name=value, -n and -nvalue. `value` is NULL unless one is attached. */
static bool names_option(const char *word, const weir_option *option, const char **value)
{
    size_t end = 2 + strlen(option->name);

    if (word[1] != '-') {
        *value = word[2] ? word + 2 : NULL;
        return word[1] == option->letter;
    }
    if (strcspn(word, "=") != end || strncmp(word + 2, option->name, end - 2) != 0)
        return false;
    *value = word[end] ? word + end + 1 : NULL;
    return true;
}

/* Leaves `*words` at the last word that the option takes. */
static int take_option(weir_invocation *invocation, char ***words)
{
    const char *word = **words;

    for (size_t i = 0; i < count_options(invocation->command); i++) {
        const weir_option *option = &invocation->command->options[i];
        const char *value = NULL;
        if (!names_option(word, option, &value))
            continue;
        if (value && !option->value)
            return weir_cli_mistake(invocation, "--%s takes no value", option->name);
        if (!value && option->value && !(*words)[1])
            return weir_cli_mistake(invocation, "--%s needs %s", option->name, option->value);
        if (!value)
            value = option->value ? *++*words : "";
        weir_words_add(&invocation->values[i], "%s", value);
        return WEIR_EXIT_OK;
    }
    return refuse_option(invocation, word);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int parse(weir_invocation *invocation, char **words, bool *wants_help)
{
    const weir_command *command = invocation->command;
    int status = WEIR_EXIT_OK;

    for (bool takes_options = true; *words && status == WEIR_EXIT_OK; words++) {
        takes_options &= !(command->takes_a_command_line && invocation->arguments.count);
        *wants_help = takes_options && asks_for_help(*words);
        if (*wants_help)
            return WEIR_EXIT_OK;
        if (takes_options && strcmp(*words, "--") == 0)
            takes_options = false;
        else if (takes_options && is_option(*words))
            status = take_option(invocation, &words);
        else if (invocation->arguments.count == command->most_arguments)
            status = weir_cli_mistake(invocation, "\"%s\" is one argument too many", *words);
        else
            weir_words_add(&invocation->arguments, "%s", *words);
    }
    if (status == WEIR_EXIT_OK && invocation->arguments.count < command->least_arguments)
        status = weir_cli_mistake(invocation, "an argument is missing");
    return status;
}

int weir_command_run(const weir_command *command, char **words)
{
    weir_invocation invocation = {.command = command};
    bool wants_help = false;
    int status = parse(&invocation, words, &wants_help);
    if (wants_help)
        weir_command_print_help(command);
    else if (status == WEIR_EXIT_OK)
        status = command->run(&invocation);

    weir_words_clear(&invocation.arguments);
    for (size_t i = 0; i < WEIR_OPTIONS_MAX; i++)
        weir_words_clear(&invocation.values[i]);
    return status;
}
