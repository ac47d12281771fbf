/* The page of `weir top --web`, in Chromium. */
#include "chain.h"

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
