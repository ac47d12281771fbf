#include "http/exchange.h"

struct outlet_recipe {
    weir_flux flux;
    weir_http_exchange *exchange;
    weir_http_outlet *outlet;
    void (*claim)(weir_http_exchange *exchange);
};

struct reader {
    weir_stage stage;
    weir_http_outlet *outlet; /* NULL if it was refused */
};

static weir_error *closed(void)
{
    return weir_error_new(WEIR_CANCELLED, "the HTTP exchange is over");
}

static void reader_pump(weir_stage *stage)
{
    weir_http_outlet *outlet = ((struct reader *)stage)->outlet;
    outlet->serve(outlet);
}

static void reader_start(weir_stage *stage)
{
    const struct outlet_recipe *recipe = stage->recipe;
    weir_http_outlet *outlet = recipe->outlet;

    if (recipe->exchange->scope.loop != weir_stage_loop(stage) || outlet->claimed) {
        weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                              "what an HTTP client sends allows one subscriber, on "
                                              "the server's loop"));
    } else if (recipe->exchange->scope.stage.ended) {
        weir_stage_fail(stage, closed());
    } else {
        ((struct reader *)stage)->outlet = outlet;
        outlet->claimed = true;
        outlet->reader = stage;
        if (recipe->claim)
            recipe->claim(recipe->exchange);
        outlet->serve(outlet);
    }
}

static void reader_stop(weir_stage *stage)
{
    weir_http_outlet *outlet = ((struct reader *)stage)->outlet;

    if (outlet) {
        outlet->reader = NULL;
        outlet->serve(outlet);
    }
}

weir_flux *weir_http_outlet_flux(weir_http_exchange *exchange, weir_http_outlet *outlet,
                                 void (*claim)(weir_http_exchange *exchange))
{
    static const weir_operator reader_operator = {
        .name = "http_input",
        .size = sizeof(struct reader),
        .start = reader_start,
        .pump = reader_pump,
        .stop = reader_stop,
    };
    struct outlet_recipe *recipe = weir_recipe_new(&reader_operator, sizeof *recipe, NULL);

    recipe->exchange = exchange;
    recipe->outlet = outlet;
    recipe->claim = claim;
    return &recipe->flux;
}

void weir_http_outlet_close(weir_http_outlet *outlet)
{
    if (outlet->reader) /* it was subscribed to outside the exchange */
        weir_stage_fail(outlet->reader, closed());
}
