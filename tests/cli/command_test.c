#include "support/process.h"

#define WEIR "env -u WEIR_MANIFEST " BIN_DIR "/weir"

static const char *const commands[] = {
#define WEIR_COMMAND(name) #name,
#include "../../cli/commands.def"
#undef WEIR_COMMAND
};

TEST_EACH(every_command_is_listed_and_has_help_with_an_example, WEIR_COUNT(commands))
{
    const char *name = commands[round];
    const char *help = run(0, WEIR " %s --help", name);

    assert_contains(help, text("Usage: weir %s", name));
    assert_contains(help, text("Example:\n  weir %s", name));
    assert_contains(run(0, WEIR " --help"), text("\n  %s ", name));
}

static const struct {
    const char *arguments;
    int status;
    const char *message;
} refusals[] = {
    {"", 2, "Usage: weir COMMAND"},
    {"stauts", 2, "there is no command \"stauts\"; did you mean \"status\"?"},
    {"status --jsno", 2, "there is no option --jsno; did you mean \"--json\"?"},
    {"status --json=1", 2, "--json takes no value"},
    {"status extra", 2, "one argument too many"},
    {"up --file", 2, "--file needs FILE"},
    {"restart", 2, "an argument is missing"},
    {"scale a -1", 2, "COUNT must be a whole number"},
    {"logs -n x", 2, "--lines must be a whole number"},
    {"up", 2, "cannot read weir.yaml: No such file"},
    {"status", 3, "there is no manifest at weir.yaml"},
    {"stop", 2, "did you mean \"down\"?"},
    {"call localhost:7000 Get", 2, "did you mean \"tcp://localhost:7000\"?"},
    {"list run/a.sock", 2, "did you mean \"ipc://run/a.sock\"?"},
    {"list http://127.0.0.1:1", 2, "is for HTTP clients"},
    {"down -f /dev/null", 3, "/dev/null is not running"},
};

TEST_EACH(a_refusal_names_its_cause_and_has_a_steady_exit_status, WEIR_COUNT(refusals))
{
    assert_contains(
        run(refusals[round].status, WEIR " %s 2>&1 >/dev/null", refusals[round].arguments),
        refusals[round].message);
}
