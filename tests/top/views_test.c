/* What `weir top` prints, draws in a terminal and serves as a page. */
#include "chain.h"

#include <stdlib.h>

#define HOSTILE_NAME "<img src=x onerror=alert(1)>\033[31m\"&"
#define TMUX "tmux -S tmux.socket -f /dev/null "

/* A source, and a relay whose reader is slow. */
struct pair {
    process *source, *relay;
    chain_stage *stage;
    const char *urls;
};

static struct pair start_pair(const char *relay_name)
{
    struct pair pair;
    const char *source = start_stage("source", "", &pair.source);
    const char *relay = start_stage(relay_name, text("--config before=%s", source), &pair.relay);

    pair.urls = text("%s %s", source, relay);
    pair.stage = chain_stage_connect(NULL, relay);
    start_load(pair.stage, SLOW_READER);
    return pair;
}

static void stop_pair(struct pair pair)
{
    stop_load();
    chain_stage_close(pair.stage);
}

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

TEST(the_page_draws_the_graph_and_names_stay_text)
{
    struct pair pair = start_pair(HOSTILE_NAME);
    process *top = start("weir top --web -i 0.1 %s", pair.urls);
    const char *url = await_line_after(top, "The page is at ");
    process *browser =
        start("NODE_PATH=" NODE_MODULES " node " SOURCE_DIR "/tests/top/page.js %s", url);

    assert_contains(url, "http://127.0.0.1:");
    await_output(browser, "saw the consumer");
    stop_pair(pair);
    await_output(browser, "saw it idle");
    stop(top, SIGTERM);
    ck_assert_msg(await_exit(browser) == 0, "%.3000s", output_of(browser));
}
