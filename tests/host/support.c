#include "support.h"

#include "host/lifeline.h"
#include "metrics/registry.h"

#include <stdlib.h>

static void free_probe(void *probe)
{
    weir_probe_free(probe);
}

weir_probe *watch(weir_flux *flux, int64_t demand)
{
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    weir_probe *probe = weir_probe_subscribe_in(scope, flux, demand);

    weir_scope_defer(scope, free_probe, probe);
    return probe;
}

weir_value reply_to(weir_flux *call)
{
    weir_probe *probe = watch(call, 1);

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_msg(!weir_probe_error(probe), "%s",
                  weir_probe_error(probe) ? weir_probe_error(probe)->message : "");
    ck_assert_uint_eq(weir_probe_items(probe).count, 1);
    return weir_probe_items(probe).items[0];
}

const Lab__Note *note_from(weir_flux *call)
{
    return lab_as_note(reply_to(call));
}

const weir_error *expect_failure(weir_probe *probe, weir_code code, const char *part)
{
    ck_assert(weir_probe_await(probe, SIZE_MAX));

    const weir_error *error = weir_probe_error(probe);
    ck_assert_msg(error, "it did not fail: %s", weir_probe_signals(probe));
    assert_contains(error->message, part);
    ck_assert_str_eq(weir_code_name(error->code), weir_code_name(code));
    return error;
}

void configure(const char *key, const char *value)
{
    char *variable = weir_environment_name(WEIR_ENV_CONFIG, key);

    if (value)
        setenv(variable, value, 1);
    else
        unsetenv(variable);
    weir_free(variable);
}

char *lab_url(const char *name)
{
    return text("ipc://%s.socket", scratch(name));
}

process *start_lab(const char *name, const char *environment, const char *arguments)
{
    process *lab = start("%s " LAB " --listen %s %s", environment, lab_url(name), arguments);

    await_output(lab, "listening on");
    return lab;
}

lab_lab *connect_to(const char *target)
{
    return lab_lab_connect(weir_loop_scope(loop), target);
}

void hang_up(lab_lab *client)
{
    lab_lab_close(client);
    wait_until(weir_census.connections == 0);
}

const weir_method *loosen(const char *name)
{
    const weir_method *method = lab_lab_interface.methods;
    weir_method *loose = weir_scope_alloc(weir_loop_scope(loop), sizeof *loose);

    while (strcmp(method->short_name, name) != 0)
        method++;
    *loose = *method;
    loose->request = &lab__loose_note__descriptor;
    return loose;
}

weir_flux *undecodable_echo(lab_lab *client, size_t padding)
{
    uint8_t *bytes = weir_scope_alloc(weir_loop_scope(loop), padding + 1);

    memset(bytes, 'a', padding);
    bytes[padding] = 0xff;
    return weir_client_call(lab_lab_client(client), loosen("Echo"),
                            weir_message(&LAB_LOOSE_NOTE(.text = {padding + 1, bytes})));
}

static void to_note(void *context, weir_value number, weir_sink *out)
{
    weir_emit(out, weir_message(&LAB_NOTE(.number = weir_as_int(number))));
}

weir_flux *notes(int64_t count)
{
    return weir_flux_map(weir_flux_range(0, count), to_note, NULL);
}
