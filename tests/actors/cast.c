#include "cast.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static weir_buffer entries, references;
_Atomic int64_t streamed;

/* ---- The journal ---- */

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    if (entries.size)
        weir_buffer_append(&entries, " ", 1);
    weir_buffer_vprintf(&entries, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

const char *journal(void)
{
    weir_clock_advance(loop, 0);
    pthread_mutex_lock(&lock);
    const char *result = text("%s", weir_buffer_text(&entries));
    entries.size = 0;
    pthread_mutex_unlock(&lock);
    return result;
}

static size_t journal_size(void)
{
    pthread_mutex_lock(&lock);
    size_t size = entries.size;
    pthread_mutex_unlock(&lock);
    return size;
}

void await_journal(const char *expected)
{
    wait_until(journal_size() >= strlen(expected));
    assert_journal(expected);
}

static void note_value(const char *prefix, weir_value value)
{
    weir_buffer shown = {0};

    if (weir_type_of(value) == &weir_string_type)
        weir_buffer_printf(&shown, "%s", weir_as_string(value));
    else
        weir_value_format(&shown, value);
    note("%s%s%s", prefix, *prefix ? ":" : "", weir_buffer_text(&shown));
    weir_buffer_free(&shown);
}

void note_message(void *state, weir_actor *self, weir_value message)
{
    note_value("", message);
}

/* ---- The actor ---- */

struct script {
    const char *name;
};

static bool is_text(weir_value value, const char *expected)
{
    return weir_value_equal(value, weir_string(expected));
}

static void note_ready(void *state, weir_value item, weir_sink *out)
{
    note("!%s", ((struct script *)state)->name);
}

static weir_mono *script_start(void *state, weir_actor *self, weir_value argument)
{
    struct script *script = state;

    if (script->name)
        abort(); /* each life has fresh state */
    script->name = weir_as_string(argument);
    note("+%s", script->name);
    if (strncmp(script->name, "bad", 3) == 0)
        return weir_mono_error(WEIR_NOT_FOUND, "no database");
    if (strncmp(script->name, "slow", 4) == 0)
        return weir_mono_map(weir_mono_delay(WEIR_MS(10)), note_ready, state);
    return NULL;
}

static void script_receive(void *state, weir_actor *self, weir_value message)
{
    if (is_text(message, "crash"))
        weir_fail(WEIR_INTERNAL, "boom");
    else
        note_value(((struct script *)state)->name, message);
}

static weir_mono *script_answer(void *state, weir_actor *self, weir_value question)
{
    note_value(((struct script *)state)->name, question);
    if (is_text(question, "never"))
        return weir_mono_never();
    if (is_text(question, "later"))
        return weir_mono_delay_element(weir_mono_just(question), WEIR_MS(50));
    return weir_mono_just(weir_int(2 * weir_as_int(question)));
}

static void count_streamed(void *context, weir_value item, weir_sink *out)
{
    streamed++;
    weir_emit(out, item);
}

static weir_flux *script_stream(void *state, weir_actor *self, weir_value question)
{
    return weir_flux_map(weir_flux_range(0, weir_as_int(question)), count_streamed, NULL);
}

static void script_stop(void *state, const weir_error *reason)
{
    const char *name = ((struct script *)state)->name;
    if (reason)
        note("-%s(%s)", name, weir_code_name(reason->code));
    else
        note("-%s", name);
}

const weir_actor_type scripted = {
    .name = "scripted",
    .state_size = sizeof(struct script),
    .start = script_start,
    .receive = script_receive,
    .answer = script_answer,
    .stream = script_stream,
    .stop = script_stop,
};

/* ---- Short ways to say things ---- */

weir_actor *held(weir_actor *actor)
{
    weir_buffer_append(&references, &actor, sizeof actor);
    return actor;
}

/* An actor that is not freed by this is a leak. */
__attribute__((destructor)) static void drop_held(void)
{
    for (size_t i = 0; i < references.size / sizeof(weir_actor *); i++)
        weir_actor_unref(((weir_actor **)references.data)[i]);
    weir_buffer_free(&references);
}

weir_actor *spawn_with(const weir_actor_type *type, weir_actor_options options)
{
    return held(weir_actor_spawn(weir_loop_scope(loop), type, &options));
}

weir_actor *spawn(const char *name)
{
    return spawn_with(&scripted, (weir_actor_options){.argument = weir_string(name)});
}

weir_actor *supervise(weir_policy policy)
{
    return held(weir_supervisor_spawn(weir_loop_scope(loop), &policy));
}

weir_actor *add_child(weir_actor *supervisor, const char *name, weir_restart restart)
{
    weir_actor_options options = {.argument = weir_string(name), .restart = restart};
    return held(weir_supervisor_add(supervisor, &scripted, &options));
}

void tell(weir_actor *actor, const char *message)
{
    ck_assert_int_eq(weir_actor_tell(actor, weir_string(message)), WEIR_OK);
}

weir_probe *probe_of(weir_mono *mono)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(mono), WEIR_UNBOUNDED);
}

const char *outcome_of(weir_mono *mono)
{
    weir_probe *probe = probe_of(mono);
    const char *signals = text("%s", weir_probe_signals(probe));
    weir_probe_free(probe);
    return signals;
}
