/* `weir up --watch`, with a real compiler. The program prints its edition and becomes bench-server.
 */
#include "deployment.h"

static void write_source(const char *edition)
{
    write_file(scratch("src/main.c"), text("#include <stdio.h>\n#include <unistd.h>\n"
                                           "int main(int argc, char **argv) {\n"
                                           "    printf(\"edition %%d\\n\", %s); fflush(stdout);\n"
                                           "    return execvp(\"bench-server\", argv);\n}\n",
                                           edition));
}

static process *up_watching(const char *build)
{
    run(0, "mkdir src");
    write_source("1");
    write_manifest(text("build: '%s'\n"
                        "services:\n"
                        "  edited: { run: ./program }\n"
                        "  other: { run: bench-server }\n",
                        build));
    process *supervisor = start("weir up --watch");
    await_output(supervisor, "watching the sources");
    return supervisor;
}

TEST(a_change_rolls_its_own_service_and_a_broken_build_leaves_the_old_one_serving)
{
    process *supervisor = up_watching("cc -o program src/main.c && date > build.log");
    wait_until(pid_of("edited") && pid_of("other"));
    pid_t first = pid_of("edited"), other = pid_of("other");

    write_source("no_such_name");
    await_output(supervisor, "the old build goes on serving");
    assert_contains(output_of(supervisor), "no_such_name");
    ck_assert_int_eq(pid_of("edited"), first);
    run(0, "weir call edited weir.Health.Check");

    write_source("2");
    await_output(supervisor, "watch: edited is ready");
    await_output(supervisor, "edition 2");
    run(0, "weir call edited weir.Health.Check");
    ck_assert_int_eq(pid_of("other"), other);
    ck_assert_int_eq(occurrences(output_of(supervisor), "has changed; building"), 2);
    down(supervisor);
}

TEST(a_source_that_the_build_writes_does_not_build_for_ever)
{
    process *supervisor =
        up_watching("test -e program || cc -o program src/main.c; date +%N > src/generated.h");

    await_output(supervisor, "generated.h changes with every build");
    write_file(scratch("weir.yaml"), text("%s\n", read_file(scratch("weir.yaml"))));
    await_output(supervisor, "or a new `weir up`, applies it");
    ck_assert_int_eq(occurrences(output_of(supervisor), "has changed; building"), 3);
    down(supervisor);
}

TEST(a_build_in_progress_ends_with_the_supervisor)
{
    process *supervisor =
        up_watching("test -e program && echo $$ > pid && exec sleep 100; cc -o program src/main.c");

    write_source("2");
    pid_t build = await_pid_in("pid");
    stop(supervisor, SIGKILL);
    wait_until(!is_running(build));
    await_nothing_left();
}
