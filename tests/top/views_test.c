/* What `weir top` prints, draws in a terminal and serves to its page. */
#include "chain.h"

#include <stdlib.h>

#define TMUX "tmux -S tmux.socket -f /dev/null "

static void assert_fits(const char *lines, size_t columns)
{
    for (char *rest = text("%s", lines); rest;) {
        const char *line = strsep(&rest, "\n");
        ck_assert_msg(strlen(line) <= columns, "too wide: %s", line);
    }
}

TEST(services_without_a_supervisor_are_watched_by_their_urls)
{
    struct pair pair = start_pair("relay");
    const char *arguments = text("-i 0.2 %s ipc://%s", pair.urls, scratch("nobody"));
    json_t *picture;

    wait_until(!strcmp(bottleneck_in(picture = look(arguments)), "consumer of relay"));
    json_t *edge = part_of(picture, "services.1.edges.0");
    ck_assert_str_eq(json_string_value(part_of(edge, "target")), "source");
    ck_assert_str_eq(json_string_value(part_of(edge, "method")), "chain.Stage.Flow");
    ck_assert_int_eq(json_integer_value(part_of(edge, "replies.open")), 1);
    ck_assert_int_eq(json_integer_value(part_of(picture, "services.0.processes.0.pid")),
                     pair.source->pid);
    ck_assert_str_eq(json_string_value(part_of(picture, "services.2.state")), "unreachable");
    stop_pair(pair);
}

TEST(the_tables_fit_80_columns_and_a_name_cannot_command_the_terminal)
{
    struct pair pair =
        start_pair(HOSTILE_NAME "-and-so-on-for-much-longer-than-the-eighty-columns");
    const char *tables;

    wait_until(strstr(tables = run(0, "weir top --once -i 0.2 %s", pair.urls), "The consumer is"));
    assert_fits(tables, 80);
    assert_contains(tables, "-> source.Flow");
    ck_assert_ptr_null(strchr(tables, '\033'));
    stop_pair(pair);
}

TEST(mistakes_are_named)
{
    assert_contains(run(3, "weir top --once"), "nothing is running");
    assert_contains(run(3, "weir top --once -i 0.1 ipc://%s", scratch("nobody")), "nobody");
    assert_contains(run(2, "weir top orders"), "orders");
    assert_contains(run(2, "weir top --interval soon"), "soon");
    assert_contains(run(2, "weir top --web --once"), "--web");
    assert_contains(run(2, "weir top --web --port 70000"), "70000");
}

TEST(it_ends_with_the_deployment)
{
    process *supervisor = up(SERVICES SOURCE("a"));
    process *top = start("weir top --json -i 0.1");

    await_output(top, "}\n{");
    run(0, "weir down");
    ck_assert_int_eq(await_exit(top), 3);
    ck_assert_int_eq(await_exit(supervisor), 0);
}

static const char *screen(void)
{
    return run(0, TMUX "capture-pane -p");
}

TEST_EACH(the_live_view_follows_a_resize_and_gives_the_terminal_back, 2)
{
    struct pair pair = start_pair("relay");
    process *tmux = start(TMUX "-D");

    write_file(scratch("session"),
               text("trap : INT; echo before; stty -g >modes; weir top -i 0.2 %s\n"
                    "echo status $?; stty -g | cmp - modes && echo same; read x",
                    pair.urls));
    wait_until(access(scratch("tmux.socket"), F_OK) == 0);
    run(0, TMUX "new-session -d -x 80 -y 24 'sh session'");
    wait_until(strstr(screen(), "The consumer is") && strstr(screen(), "-> source.Flow"));

    run(0, TMUX "resize-window -x 50 -y 24");
    wait_until(strstr(screen(), "STATE               PID\n"));
    run(0, TMUX "resize-window -x 100 -y 6");
    wait_until(strstr(screen(), "scroll") && !strstr(screen(), "-> source.Flow"));
    run(0, TMUX "send-keys Space Space Space Space Space Down");
    wait_until(strstr(screen(), "-> source.Flow"));

    run(0, TMUX "send-keys %s", round == 0 ? "q" : "C-c");
    wait_until(strstr(screen(), "same"));
    assert_contains(screen(), "before\nstatus 0\n");
    ck_assert_str_eq(run(0, TMUX "display -p '#{alternate_on}#{cursor_flag}#{wrap_flag}'"),
                     "011\n");
    stop(tmux, SIGTERM);
    stop_pair(pair);
}

static json_t *data_after(const char *url, json_int_t time_ms)
{
    static json_t *data;

    json_decref(data);
    data = json_loads(run(0, "curl -sSf '%s/data?after=%lld'", url, time_ms), 0, NULL);
    return data;
}

TEST(the_page_is_given_only_the_samples_that_it_lacks)
{
    struct pair pair = start_pair("relay");
    const char *url = await_line_after(start("weir top --web -i 0.1 %s", pair.urls), "is at ");
    json_t *data;

    wait_until(part_of(data = data_after(url, 0), "samples.1") && part_of(data, "links.1"));
    ck_assert_str_eq(json_string_value(part_of(data, "links.0.callee")), "source");
    ck_assert(json_is_null(part_of(data, "links.1.caller")));

    json_int_t first = json_integer_value(part_of(data, "samples.0.time_ms"));
    json_int_t second = json_integer_value(part_of(data, "samples.1.time_ms"));
    ck_assert_int_eq(json_integer_value(part_of(data_after(url, first), "samples.0.time_ms")),
                     second);
    stop_pair(pair);
}
