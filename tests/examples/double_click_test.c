#include "detector.h"
#include "support/process.h"

static weir_emitter *button;

static void click_after(int ms)
{
    weir_clock_advance(loop, WEIR_MS(ms));
    weir_emitter_next(button, weir_bool(true));
    weir_clock_advance(loop, 0);
}

TEST(two_clicks_within_the_window_are_a_double_click)
{
    button = weir_emitter_unicast(NULL);
    weir_probe *probe = weir_probe_subscribe(loop, gestures(weir_emitter_flux(button)));
    weir_probe_request(probe, WEIR_UNBOUNDED);

    click_after(1000);
    click_after(249);
    assert_signals(probe, "\"double click\"");

    click_after(10); /* a third click begins a new gesture */
    click_after(251);
    assert_signals(probe, "\"click\"");
    weir_clock_advance(loop, DOUBLE_CLICK_TIME);
    assert_signals(probe, "\"click\"");

    weir_probe_free(probe);
    weir_emitter_unref(button);
}

TEST(the_program_reads_clicks_from_its_input)
{
    assert_contains(run(0, "echo | " EXAMPLES_DIR "/double_click/clicks"), "ends.\nclick\n");
}
