/* Tells double clicks from single ones. The Enter key is the button. */
#include "detector.h"

#include <pthread.h>
#include <stdio.h>

static void *read_clicks(void *button)
{
    for (int key; (key = getchar()) != EOF;)
        if (key == '\n')
            weir_emitter_next(button, weir_bool(true));
    weir_emitter_complete(button);
    return NULL;
}

static void show(void *context, weir_value gesture)
{
    puts(weir_as_string(gesture));
    fflush(stdout);
}

int main(void)
{
    weir_loop *loop = weir_loop_new();
    weir_emitter *button =
        weir_emitter_unicast(&(weir_buffering){.on_overflow = WEIR_ON_OVERFLOW_WAIT});
    pthread_t reader;

    fputs("Press Enter once, or twice quickly. Ctrl-D ends.\n", stderr);
    weir_flux_subscribe(gestures(weir_emitter_flux(button)), weir_loop_scope(loop),
                        &(weir_subscriber){.next = show});
    pthread_create(&reader, NULL, read_clicks, button);
    weir_loop_run(loop);

    pthread_join(reader, NULL);
    weir_emitter_unref(button);
    weir_loop_free(loop);
    return 0;
}
