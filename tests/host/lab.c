#include "lab.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static weir_mono *reply(int64_t number, const char *text)
{
    return weir_mono_just(weir_message(&LAB_NOTE(.number = number, .text = (char *)text)));
}

static void spin(weir_time duration)
{
    for (uint64_t until = uv_hrtime() + (uint64_t)duration; uv_hrtime() < until;)
        continue;
}

static void released(void *self)
{
    ((struct lab *)self)->live--;
}

static void track(struct lab *self, weir_call *call)
{
    self->live++;
    weir_scope_defer(weir_call_scope(call), released, self);
}

/* ---- What Do can do. Each has the request's number. ---- */

struct deed {
    struct lab *self;
    weir_call *call;
    int64_t number;
};

static weir_mono *sleep_ms(void *frame, weir_scope *scope)
{
    const struct deed *deed = frame;

    weir_log(scope, WEIR_INFO, "sleeping");
    return weir_mono_delay_subscription(reply(deed->number, "slept"), WEIR_MS(deed->number));
}

static weir_mono *add_to_total(void *frame, weir_scope *scope)
{
    const struct deed *deed = frame;
    return reply(deed->self->total += deed->number, "");
}

static weir_mono *commit(void *frame, weir_scope *scope)
{
    return WEIR_STEPS(*(struct deed *)frame, weir_commit, sleep_ms, add_to_total);
}

static weir_mono *spin_us(void *frame, weir_scope *scope)
{
    spin(WEIR_US(((struct deed *)frame)->number));
    return reply(0, "");
}

static weir_mono *block(void *frame, weir_scope *scope)
{
    weir_log(scope, WEIR_INFO, "blocking");
    for (;;)
        pause();
    return NULL;
}

static weir_mono *crash(void *frame, weir_scope *scope)
{
    raise((int)((struct deed *)frame)->number);
    return NULL;
}

static weir_mono *fail(void *frame, weir_scope *scope)
{
    weir_code code = (weir_code)((struct deed *)frame)->number;
    return weir_mono_error_with(
        weir_error_from(&(weir_error){.code = code, .not_processed = true, .message = "as asked"}));
}

static weir_mono *give_nothing(void *frame, weir_scope *scope)
{
    return weir_mono_empty();
}

static weir_mono *give_a_number(void *frame, weir_scope *scope)
{
    return weir_mono_just(weir_int(1));
}

static weir_mono *time_left(void *frame, weir_scope *scope)
{
    weir_time left = weir_scope_context(scope)->deadline - weir_now(weir_scope_loop(scope));
    return reply(left / WEIR_MS(1), "");
}

static weir_mono *name_thread(void *frame, weir_scope *scope)
{
    return reply(gettid() * (int64_t)1000 + ((struct deed *)frame)->self->handled, "");
}

static weir_mono *describe_caller(void *frame, weir_scope *scope)
{
    weir_call *call = ((struct deed *)frame)->call;
    const char *token = weir_call_token(call), *tenant = weir_call_metadata(call, "tenant");

    return reply(weir_call_peer(call)->process,
                 weir_scope_format(scope, "%s %s", token ? token : "-", tenant ? tenant : "-"));
}

static weir_mono *greet(void *frame, weir_scope *scope)
{
    return reply(0, weir_config("greeting.text", "none"));
}

static weir_mono *log_awkwardly(void *frame, weir_scope *scope)
{
    weir_log(scope, WEIR_WARNING, "a \"quote\", a \\, a\nline, \xc3\xa9 and \xff");
    return reply(0, "");
}

static weir_mono *count_live(void *frame, weir_scope *scope)
{
    return reply(((struct deed *)frame)->self->live - 1, "");
}

static weir_mono *quit(void *frame, weir_scope *scope)
{
    if (((struct deed *)frame)->number == 0)
        weir_actor_stop(weir_service_actor(scope));
    else
        weir_actor_exit(weir_service_actor(scope), weir_error_new(WEIR_DATA_LOSS, "disk on fire"));
    return reply(0, "");
}

static const struct {
    const char *name;
    weir_step step;
} deeds[] = {
    {"sleep", sleep_ms},
    {"commit", commit},
    {"spin", spin_us},
    {"block", block},
    {"crash", crash},
    {"fail", fail},
    {"nothing", give_nothing},
    {"number", give_a_number},
    {"time left", time_left},
    {"thread", name_thread},
    {"caller", describe_caller},
    {"greet", greet},
    {"log", log_awkwardly},
    {"live", count_live},
    {"quit", quit},
    {"add", add_to_total},
};

/* ---- Handlers ---- */

static weir_mono *echo(void *state, weir_call *call, const Lab__Note *note)
{
    ((struct lab *)state)->handled++;
    return weir_mono_just(weir_message(note));
}

static weir_mono *do_deed(void *state, weir_call *call, const Lab__Note *note)
{
    struct deed deed = {state, call, note->number};

    deed.self->handled++;
    track(state, call);
    for (size_t i = 0; i < WEIR_COUNT(deeds); i++) {
        if (strcmp(deeds[i].name, note->text) == 0)
            return WEIR_STEPS(deed, deeds[i].step);
    }
    return NULL;
}

static weir_mono *pass(void *state, weir_call *call, const Lab__Note *note)
{
    const struct lab *self = state;

    weir_log(weir_call_scope(call), WEIR_INFO, "passing");
    if (!self->next)
        return do_deed(state, call, note);
    track(state, call);
    return lab_lab_pass(self->next, note);
}

static void to_note(void *request, weir_value number, weir_sink *out)
{
    weir_emit(out, weir_message(&LAB_NOTE(.number = weir_as_int(number),
                                          .payload = ((const Lab__Note *)request)->payload)));
}

static void work_on(void *context, weir_value note)
{
    struct lab *self = context;

    self->produced++;
    if (self->spin_us)
        spin(WEIR_US(self->spin_us));
}

static weir_flux *count(void *state, weir_call *call, const Lab__Note *note)
{
    struct lab *self = state;
    weir_flux *notes = self->next ? lab_lab_count(self->next, note)
                       : note->number < 0
                           ? weir_flux_never()
                           : weir_flux_map(weir_flux_range(0, note->number), to_note, (void *)note);

    track(self, call);
    notes = weir_flux_do_on_next(notes, work_on, self);
    return self->wait_us ? weir_flux_delay_elements(notes, WEIR_US(self->wait_us)) : notes;
}

static void add(void *context, weir_value total, weir_value note, weir_sink *out)
{
    int64_t sum = lab_as_note(total)->number + lab_as_note(note)->number;
    weir_emit(out, weir_message(&LAB_NOTE(.number = sum)));
}

static weir_mono *sum(void *state, weir_call *call, weir_flux *notes)
{
    return weir_flux_reduce(notes, weir_message(&LAB_NOTE()), add, NULL);
}

static weir_flux *chat(void *state, weir_call *call, weir_flux *notes)
{
    return notes;
}

static void tell(void *state, weir_call *call, const Lab__Note *note)
{
    struct deed deed = {state, call, note->number};
    weir_mono_subscribe(WEIR_STEPS(deed, sleep_ms, add_to_total), weir_call_scope(call), NULL);
}

/* ---- The service ---- */

static void receive(void *state, weir_actor *self, weir_value amount)
{
    ((struct lab *)state)->total += weir_as_int(amount);
}

static weir_mono *answer(void *state, weir_actor *self, weir_value question)
{
    return weir_mono_just(weir_int(((struct lab *)state)->total));
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct lab *self = state;
    int64_t start_ms = 0;
    weir_error *error;

    if ((error = weir_config_int("start_ms", &start_ms)) ||
        (error = weir_config_int("spin_us", &self->spin_us)) ||
        (error = weir_config_int("wait_us", &self->wait_us)))
        return weir_mono_error_with(error);
    if (weir_config("start_fails", NULL))
        weir_fail(WEIR_NOT_FOUND, "%s", weir_config("start_fails", NULL));
    if (weir_config("next", NULL))
        self->next = lab_lab_connect(scope, weir_config("next", NULL));
    return start_ms ? weir_mono_delay(WEIR_MS(start_ms)) : NULL;
}

static void stop(void *state)
{
    const struct lab *self = state;
    weir_log(NULL, WEIR_INFO, "stopped with %d live and a total of %d", (int)self->live,
             (int)self->total);
}

const weir_service lab_service = {
    .state_size = sizeof(struct lab),
    .start = start,
    .stop = stop,
    .receive = receive,
    .answer = answer,
    .endpoints = {LAB_LAB_ENDPOINTS(.echo = echo, .do_ = do_deed, .pass = pass, .count = count,
                                    .sum = sum, .chat = chat, .tell = tell)},
};

weir_flux *lab_do(lab_lab *client, const char *what, int64_t number)
{
    return weir_mono_as_flux(lab_lab_do(client, &LAB_NOTE(.text = (char *)what, .number = number)));
}
