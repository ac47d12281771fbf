#include "support/process.h"

#include "manifest/check.h"

#include <sys/stat.h>

static weir_manifest *manifest;

static weir_error *try_to_load(const char *contents)
{
    weir_manifest_free(manifest);
    write_file(scratch("weir.yaml"), contents);
    return weir_manifest_load(scratch("weir.yaml"), &manifest);
}

static const weir_manifest_service *load(const char *contents)
{
    assert_ok(try_to_load(contents));
    return manifest->services;
}

static void assert_mistake(weir_error *error, int line, const char *cause)
{
    ck_assert_msg(error, "accepted, not refused with '%s'", cause);
    ck_assert_int_eq(error->code, WEIR_INVALID_ARGUMENT);
    assert_contains(error->message, text("%s:%d: ", scratch("weir.yaml"), line));
    assert_contains(error->message, cause);
    weir_error_unref(error);
}

static char *joined(const weir_words *words)
{
    char *all = weir_words_join(words, "|");
    char *copy = text("%s", all);
    weir_free(all);
    return copy;
}

TEST(defaults_are_filled_in)
{
    const weir_manifest_service *service = load("services: {orders: {run: build/orders}}");

    ck_assert_uint_eq(service->replicas, 1);
    ck_assert_int_eq(service->restart, WEIR_PERMANENT);
    ck_assert_int_eq(service->readiness, WEIR_READY_REPORTED);
    ck_assert_int_eq(service->settings.grace, WEIR_SECONDS(10));
    ck_assert_int_eq(service->settings.hang_timeout, WEIR_SECONDS(15));
    ck_assert_str_eq(text("%s/", service->directory), scratch(""));
    ck_assert_int_eq(manifest->policy.strategy, WEIR_ONE_FOR_ONE);
}

TEST(services_follow_those_that_they_need)
{
    const weir_manifest_service *services = load("services:\n"
                                                 "  web: {run: x, needs: [orders, db]}\n"
                                                 "  other: {run: x}\n"
                                                 "  orders: {run: x, needs: db}\n"
                                                 "  db: {run: x}\n");

    ck_assert_str_eq(
        text("%s %s %s %s", services[0].name, services[1].name, services[2].name, services[3].name),
        "db orders web other");
    ck_assert_uint_eq(services[2].needs[0].index, 1);
    ck_assert_uint_eq(services[2].needs[1].index, 0);
}

TEST(a_service_inherits_from_the_top_level_and_from_anchors)
{
    const weir_manifest_service *service = load("x-common: &common {run: x, replicas: 2}\n"
                                                "services:\n"
                                                "  a: {<<: *common, replicas: 3, env: [B=own]}\n"
                                                "env: {A: top, B: top}\n"
                                                "grace: 1m30s\n");

    ck_assert_uint_eq(service->replicas, 3);
    ck_assert_str_eq(joined(&service->settings.environment), "A=top|B=own");
    ck_assert_int_eq(service->settings.grace, WEIR_SECONDS(90));
}

TEST(paths_in_an_address_start_at_the_manifest)
{
    const weir_manifest_service *service =
        load("services: {a: {run: x, dir: /, listen: ['ipc://a.sock', 'tls://0.0.0.0:1'],\n"
             "               tls: {cert: a.pem}}}");

    ck_assert_str_eq(service->listen[0].text, text("ipc://%s", scratch("a.sock")));
    ck_assert_str_eq(service->listen[1].text, text("tls://0.0.0.0:1?cert=%s", scratch("a.pem")));
}

static const struct {
    const char *run, *words;
} commands[] = {
    {"./a  -x 'b c' \"d'e\" f\\ g ''", "./a|-x|b c|d'e|f g|"},
    {"[./a, $HOME, 'b c', 007]", "./a|$HOME|b c|007"},
    {"./a '$HOME;'", "./a|$HOME;"},
    {"./a $HOME", "/bin/sh|-c|./a $HOME"},
    {"X=1 ./a", "/bin/sh|-c|X=1 ./a"},
    {"make && ./a", "/bin/sh|-c|make && ./a"},
    {">\n      ./a\n      -x\n", "./a|-x"},
};

TEST_EACH(a_command_gets_a_shell_only_if_it_needs_one, WEIR_COUNT(commands))
{
    const weir_manifest_service *service =
        load(text("services:\n  a:\n    run: %s\n", commands[round].run));
    ck_assert_str_eq(joined(&service->run.words), commands[round].words);
}

static const char *const spellings[] = {
    "services:\n  a:\n    run: ./a -x\n    replicas: 2\n    env:\n      K: 010\n",
    "services:\r\n  a:\r\n    run: ./a -x\r\n    replicas: 2\r\n    env:\r\n      K: 010\r\n",
    "\xef\xbb\xbfservices:\r\n  a:\r\n    run: |\r\n      ./a -x\r\n    replicas: 2\r\n"
    "    env: [K=010]",
    "\xef\xbb\xbf# note\n---\n'services':\n  'a': {'run': './a -x', replicas: '2', env: {K: "
    "'010'}}\n"
    "...\n",
    "{\"services\": {\"a\": {\"run\": [\"./a\", \"-x\"], \"replicas\": 2, \"needs\": null,\n"
    "\t\"env\": {\"K\": \"010\"}}}}",
};

static void assert_is_the_clean_one(void)
{
    ck_assert_str_eq(manifest->services->name, "a");
    ck_assert_str_eq(joined(&manifest->services->run.words), "./a|-x");
    ck_assert_uint_eq(manifest->services->replicas, 2);
    ck_assert_str_eq(joined(&manifest->services->settings.environment), "K=010");
}

TEST_EACH(line_endings_marks_and_quoting_change_nothing, WEIR_COUNT(spellings))
{
    load(spellings[round]);
    assert_is_the_clean_one();
}

TEST(a_manifest_in_utf16_works)
{
    write_file(scratch("clean"), spellings[1]);
    run(0, "iconv -t UTF-16 clean > weir.yaml");
    assert_ok(weir_manifest_load(scratch("weir.yaml"), &manifest));
    assert_is_the_clean_one();
}

#define SERVICE "services:\n  a:\n    run: /bin/sh\n"

struct mistake {
    const char *manifest;
    int line;
    const char *cause;
};

static const struct mistake mistakes[] = {
    {"", 1, "the file is empty"},
    {"```yaml\nservices:\n```\n", 1, "a Markdown fence"},
    {"- a\n", 1, "must be a mapping"},
    {"services:\n", 1, "there are no services"},
    {"services:\n  - a\n", 1, "\"services\" must be a mapping"},
    {"services:\n  a:\n", 2, "\"a\" has no \"run\""},
    {"services:\n\ta: {}\n", 2, "indented with a tab"},
    {"services:\n  a:\n    run:\xc2\xa0x\n    replicas: 2\n", 3, "a no-break space"},
    {"services:\n  a/b: {run: x}\n", 2, "\"a/b\" cannot be a name"},
    {"services:\n  a: {run: caf\xe9 x}\n", 2, "save the file as UTF-8"},
    {"services:\n  a:\n    run: x 'y\n", 3, "a quote that is never closed"},
    {"services:\n  a: &a\n    <<: *a\n", 3, "merged into itself"},
    {"services:\n  a-b: {run: x}\n  A_B: {run: x}\n", 3, "too alike"},
    {SERVICE "    replcas: 2\n", 4, "unknown key \"replcas\"; did you mean \"replicas\"?"},
    {SERVICE "    image: x\n", 4, "unknown key \"image\"; the keys here are run, listen"},
    {SERVICE "    depends_on: [b]\n", 4, "did you mean \"needs\"?"},
    {SERVICE "    listen: 7000\n", 4, "did you mean \"tcp://127.0.0.1:7000\"?"},
    {SERVICE "    run: y\n", 4, "\"run\" is repeated; it is also on line 3"},
    {SERVICE "  a: {run: y}\n", 4, "\"a\" is repeated"},
    {SERVICE "    replicas: 3x\n", 4, "must be a whole number from 0 to 256, not \"3x\""},
    {SERVICE "    replicas: -1\n", 4, "must be a whole number"},
    {SERVICE "    replicas: [2]\n", 4, "not a list"},
    {SERVICE "    grace: 10\n", 4, "a time with a unit"},
    {SERVICE "    restart: always\n", 4, "permanent, transient or temporary"},
    {SERVICE "    env: {A: [1]}\n", 4, "\"A\" must be text"},
    {SERVICE "    env: {A: \"x\\0y\"}\n", 4, "holds a NUL"},
    {SERVICE "    ready: yes\n", 4, "`started`"},
    {SERVICE "    needs: [a]\n", 4, "a cycle: a needs a"},
    {SERVICE "    needs: [b]\n  b:\n    run: x\n    needs: [a]\n", 7, "a needs b needs a"},
    {SERVICE "    needs: [ordres]\n  orders: {run: x}\n", 4, "did you mean \"orders\"?"},
    {SERVICE "    needs: b, c\n", 4, "write `needs: [a, b]`"},
    {SERVICE "    listen: tcp://127.0.0.1:1\n    replicas: 2\n", 4, "cannot share"},
    {SERVICE "    listen: tcp://localhost:1\n  b: {run: x, listen: 'tcp://0.0.0.0:1'}\n", 5,
     "already taken by \"a\", on line 4"},
    {SERVICE "    main: true\n  b: {run: x, main: true}\n", 5, "only one service can be"},
    {SERVICE "    ready: finished\n    restart: permanent\n", 2, "cannot be permanent"},
    {SERVICE "---\nservices: {}\n", 4, "a second document"},
};

TEST_EACH(a_mistake_gets_its_file_line_and_cause, WEIR_COUNT(mistakes))
{
    const struct mistake *mistake = &mistakes[round];
    assert_mistake(try_to_load(mistake->manifest), mistake->line, mistake->cause);
}

static const struct mistake misfits[] = {
    {"services:\n  a:\n    run: build/a\n", 3, "the program \"build/a\" does not exist"},
    {"services:\n  a:\n    run: build/a > log\n", 3, "the program \"build/a\" does not exist"},
    {"services:\n  a:\n    run: no-such-program\n", 3, "is not in PATH"},
    {"services:\n  a:\n    run: ./weir.yaml\n", 3, "is not executable"},
    {SERVICE "    dir: gone\n", 4, "there is no directory"},
    {SERVICE "    ready: {command: ./gone}\n", 4, "does not exist"},
    {SERVICE "    listen: ipc://weir.yaml\n", 4, "not a socket"},
    {SERVICE "    listen: ipc://gone/a\n", 4, "its directory does not exist"},
    {SERVICE "    listen: tcp://0.0.0.0:0\n", 4, "plaintext"},
    {SERVICE "    listen: tls://127.0.0.1:0\n", 4, "it needs a certificate"},
    {SERVICE "    listen: tls://127.0.0.1:0\n    tls: {cert: gone.pem}\n", 4, "gone.pem"},
};

TEST_EACH(what_this_machine_lacks_is_found_before_anything_starts, WEIR_COUNT(misfits))
{
    use_real_clock();
    load(misfits[round].manifest);
    assert_mistake(weir_manifest_check(manifest, loop), misfits[round].line, misfits[round].cause);
}

TEST(a_file_past_a_limit_is_refused)
{
    weir_buffer contents = {0};
    for (int i = 0; i < 100000; i++)
        weir_buffer_printf(&contents, "[");
    assert_mistake(try_to_load(weir_buffer_text(&contents)), 1, "nesting is over the limit");

    contents.size = 0;
    weir_buffer_printf(&contents, "services:\n");
    for (int i = 0; i < WEIR_MANIFEST_SERVICES_MAX; i++)
        weir_buffer_printf(&contents, "  s%d: {run: x}\n", i);
    load(weir_buffer_text(&contents));
    weir_buffer_printf(&contents, "  more: {run: x}\n");
    assert_mistake(try_to_load(weir_buffer_text(&contents)), 1, "over the limit of 1000");
    weir_buffer_free(&contents);
}
