/* Calls Echo ten times a second, one call at a time, and prints a line whenever the outcome
 * changes: "answered", or "failed" and why.
 *
 *     bench-outage URL */
#include "../orders.h"

#include <stdio.h>

static bench_bench *client;
static weir_scope *scope;
static bool is_answering;

static void call(void);

static void on_reply(void *context, weir_value reply)
{
    check_order(reply, 0, SMALL_PAYLOAD);
    if (!is_answering)
        puts("answered");
    is_answering = true;
    call();
}

static void on_error(void *context, const weir_error *error)
{
    if (is_answering)
        printf("failed: %s: %s\n", weir_code_name(error->code), error->message);
    is_answering = false;
    call();
}

static void call(void)
{
    weir_flux_subscribe(
        weir_flux_delay_subscription(weir_mono_as_flux(echo_order(client, 0)), WEIR_MS(100)), scope,
        &(weir_subscriber){.next = on_reply, .error = on_error});
}

int main(int argc, char **argv)
{
    require(argc == 2 && setvbuf(stdout, NULL, _IOLBF, 0) == 0, "usage: bench-outage URL");
    weir_loop *loop = weir_loop_new();

    scope = weir_loop_scope(loop);
    client = bench_bench_connect(scope, argv[1]);
    call();
    weir_loop_run(loop);
    return 1;
}
