#include "operators/arguments.h"

#include <weir/log.h>

#include <inttypes.h>

static void say(const weir_stage *stage, const char *signal, const char *detail)
{
    weir_log(stage->scope, WEIR_INFO, "%s: %s(%s)", weir_as_string(weir_arguments_of(stage)->value),
             signal, detail);
}

static void say_request(const weir_stage *stage, int64_t count)
{
    char *number = weir_format("%" PRId64, count);
    say(stage, "request", count == WEIR_UNBOUNDED ? "unbounded" : number);
    weir_free(number);
}

static void log_start(weir_stage *stage)
{
    say(stage, "subscribe", "");
    if (stage->demand > 0)
        say_request(stage, stage->demand);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void log_request(weir_stage *stage, int64_t count)
{
    say_request(stage, count);
    weir_stage_request(stage, count);
}

static void log_next(weir_stage *stage, weir_value item)
{
    weir_buffer text = {0};
    weir_value_format(&text, item);
    say(stage, "next", weir_buffer_text(&text));
    weir_buffer_free(&text);
    weir_stage_emit(stage, item);
}

static void log_error(weir_stage *stage, const weir_error *error)
{
    char *text = weir_format("%s: %s", weir_code_name(error->code), error->message);
    say(stage, "error", text);
    weir_free(text);
    weir_stage_fail(stage, weir_error_ref(error));
}

static void log_stop(weir_stage *stage)
{
    if (stage->ended != WEIR_STAGE_FAILED)
        say(stage, stage->ended == WEIR_STAGE_COMPLETED ? "complete" : "cancel", "");
}

static const weir_operator log_operator = {
    .name = "log",
    .start = log_start,
    .next = log_next,
    .error = log_error,
    .request = log_request,
    .stop = log_stop,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_log(weir_flux *source, const char *name)
{
    return weir_flux_make(source, &log_operator, (weir_arguments){.value = weir_string(name)});
}
