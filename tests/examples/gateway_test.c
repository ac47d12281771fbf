#include "support/process.h"

#include <signal.h>
#include <stdlib.h>

#define GATEWAY EXAMPLES_DIR "/gateway/"

static process *start_market(int delay_ms)
{
    return start("WEIR_CONFIG_DELAY_MS=%d " GATEWAY "market --listen http://127.0.0.1:0", delay_ms);
}

static char *get(process *gateway, const char *path)
{
    return run(0, "curl -s -w ' %%{http_code}' '%s%s'", await_url(gateway, "http"), path);
}

TEST(it_answers_in_json_and_does_without_a_market_that_is_late_or_gone)
{
    setenv("no_proxy", "*", 1);
    process *north = start_market(1), *east = start_market(1), *west = start_market(3600000);
    process *gateway =
        start("WEIR_CONFIG_NORTH=%s WEIR_CONFIG_EAST=%s WEIR_CONFIG_WEST=%s "
              "WEIR_CONFIG_PATIENCE_MS=1000 " GATEWAY "gateway --listen http://127.0.0.1:0",
              await_url(north, "http"), await_url(east, "http"), await_url(west, "http"));

    ck_assert_str_eq(get(gateway, "/quote/AB"),
                     "{\"market\":\"north\",\"symbol\":\"AB\",\"cents\":1310} 200");
    assert_contains(get(gateway, "/quote/a%2Fb%3Cc"), " 404");

    ck_assert_int_eq(stop(north, SIGTERM), 0);
    assert_contains(get(gateway, "/quote/AB"), " 503");
    ck_assert_str_eq(get(gateway, "/compare/AB"),
                     "{\"quotes\":[{\"market\":\"north\",\"missing\":true},"
                     "{\"market\":\"east\",\"symbol\":\"AB\",\"cents\":1310},"
                     "{\"market\":\"west\",\"missing\":true}]} 200");
    ck_assert_int_eq(stop(gateway, SIGTERM), 0);
}
