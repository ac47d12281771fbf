#include "command.h"
#include "prefix.h"

#include "process/home.h"
#include "process/keeper.h"

#include <weir/memory.h>

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const weir_command *const commands[] = {
#define WEIR_COMMAND(name) &weir_##name##_command,
#include "commands.def"
#undef WEIR_COMMAND
};

static void print_overview(FILE *stream)
{
    fprintf(stream, "Usage: weir COMMAND [ARGUMENTS]\n\nCommands:\n");
    for (size_t i = 0; i < WEIR_COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fprintf(stream, "\n`weir COMMAND --help` says more, and `weir --version` gives the version.\n"
                    "\nExample:\n  weir up\n");
}

static int refuse_command(const char *name)
{
    weir_words names = {0};
    for (size_t i = 0; i < WEIR_COUNT(commands); i++)
        weir_words_add(&names, "%s", commands[i]->name);
    weir_words_add(&names, "--help");
    weir_words_add(&names, "--version");

    char *suggestion = weir_words_suggest(&names, name);
    fprintf(stderr, "weir: there is no command \"%s\"%s\n", name,
            *suggestion ? suggestion : "; `weir --help` lists them");
    weir_free(suggestion);
    weir_words_clear(&names);
    return WEIR_EXIT_MISTAKE;
}

static int run_named(const char *name, char **words)
{
    for (size_t i = 0; i < WEIR_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return weir_command_run(commands[i], words);
    }
    return refuse_command(name);
}

static int run(char **words)
{
    if (!*words) {
        print_overview(stderr);
        return WEIR_EXIT_MISTAKE;
    }
    bool is_help = !strcmp(*words, "--help") || !strcmp(*words, "-h") || !strcmp(*words, "help");
    if (is_help && words[1])
        return run_named(words[1], (char *[]){"--help", NULL});

    if (is_help)
        print_overview(stdout);
    else if (strcmp(*words, "--version") == 0)
        printf("weir %s\n", WEIR_VERSION);
    else
        return run_named(*words, words + 1);
    return WEIR_EXIT_OK;
}

/* Otherwise a socket would take a closed one's number, and receive what is printed. */
static void open_standard_descriptors(void)
{
    int descriptor = 0;
    while (descriptor >= 0 && descriptor <= STDERR_FILENO)
        descriptor = open("/dev/null", O_RDWR);
    close(descriptor);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[0], WEIR_KEEPER_NAME) == 0)
        weir_keeper_run();
    if (strcmp(argv[0], WEIR_SWEEPER_NAME) == 0 && argc > 1)
        weir_sweeper_run(argv + 1);

    open_standard_descriptors();
    weir_cli_export_prefix();
    return run(argv + 1);
}
