#include "chain.h"

#include <weir/weir.h>

#include <stdlib.h>

static weir_loop *load_loop;
static weir_flux *load;

chain_stage *connect_to(const char *service, int replica)
{
    json_t *address = part_of(status_of(service), text("processes.%d.address", replica - 1));
    return chain_stage_connect(NULL, json_string_value(address));
}

void make_slow(const char *service, int replica, const char *by)
{
    chain_stage *stage = connect_to(service, replica);
    weir_value reply;

    assert_ok(weir_mono_block(chain_stage_slow(stage, &CHAIN_SLOWNESS(.by = (char *)by)),
                              WEIR_FOREVER, &reply));
    weir_drop(reply);
    chain_stage_close(stage);
}

const char *await_line_after(process *child, const char *lead)
{
    await_output(child, lead);
    wait_until(strchr(strstr(output_of(child), lead), '\n'));
    char *rest = strstr(output_of(child), lead) + strlen(lead);
    return strsep(&rest, "\n");
}

const char *start_stage(const char *name, const char *arguments, process **stage)
{
    *stage = start("WEIR_SERVICE='%s' " TESTS_DIR "/stage --listen tcp://127.0.0.1:0 %s", name,
                   arguments);
    return await_line_after(*stage, "listening on ");
}

/* ---- Load ---- */

static weir_flux *ask(void *stage, weir_value item, weir_scope *scope)
{
    return weir_mono_as_flux(chain_stage_ask(stage, &CHAIN_ITEM()));
}

static void to_item(void *context, weir_value number, weir_sink *out)
{
    weir_emit(out, weir_message(&CHAIN_ITEM()));
}

static weir_flux *calls_for(chain_stage *stage, workload kind)
{
    if (kind == STREAM)
        return chain_stage_flow(stage, &CHAIN_ITEM());
    if (kind == SLOW_READER)
        return weir_flux_delay_elements(chain_stage_flow(stage, &CHAIN_ITEM()), WEIR_MS(40));

    weir_flux *numbers = weir_flux_range(0, INT64_MAX);
    if (kind == UNARY)
        return weir_flux_flat_map_limited(numbers, ask, stage, 8);
    return weir_mono_as_flux(chain_stage_upload(stage, weir_flux_map(numbers, to_item, NULL)));
}

static void subscribe(void *context)
{
    weir_flux_subscribe(load, weir_loop_scope(load_loop), &(weir_subscriber){0});
}

void start_load(chain_stage *stage, workload kind)
{
    load = weir_flux_retry_when(calls_for(stage, kind), &(weir_retry){.max_backoff = WEIR_MS(100)});
    load_loop = weir_loop_start("load");
    weir_loop_call(load_loop, subscribe, NULL);
}

void stop_load(void)
{
    weir_loop_free(load_loop);
}

struct pair start_pair(const char *relay_name)
{
    struct pair pair;
    const char *source = start_stage("source", "", &pair.source);
    const char *relay = start_stage(relay_name, text("--config before=%s", source), &pair.relay);

    pair.urls = text("%s %s", source, relay);
    pair.stage = chain_stage_connect(NULL, relay);
    start_load(pair.stage, SLOW_READER);
    return pair;
}

void stop_pair(struct pair pair)
{
    stop_load();
    chain_stage_close(pair.stage);
}

/* ---- Looking ---- */

json_t *look(const char *arguments)
{
    static json_t *picture;

    json_decref(picture);
    picture = json_loads(run(0, "weir top --once --json %s", arguments), 0, NULL);
    ck_assert_ptr_nonnull(picture);
    return picture;
}

json_t *part_of(json_t *json, const char *path)
{
    for (char *rest = text("%s", path); rest;) {
        const char *key = strsep(&rest, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10))
                                   : json_object_get(json, key);
    }
    return json;
}

const char *bottleneck_in(json_t *picture)
{
    json_t *found = part_of(picture, "bottleneck");
    if (json_is_null(found))
        return "none";
    if (json_is_null(part_of(found, "service")))
        return text("consumer of %s", json_string_value(part_of(found, "consumer_of")));

    json_int_t replica = json_integer_value(part_of(found, "replica"));
    return text("%s%s %s", json_string_value(part_of(found, "service")),
                replica > 1 ? text(".%d", (int)replica) : "",
                json_string_value(part_of(found, "cause")));
}
