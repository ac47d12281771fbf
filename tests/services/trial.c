#include "trial.h"

#include "transport/certificates.h"

#include <stdio.h>
#include <unistd.h>

ProtobufCBinaryData trial_payload(size_t size)
{
    static uint8_t bytes[33 << 20];
    static size_t filled;

    for (; filled < 256; filled++)
        bytes[filled] = (uint8_t)filled;
    for (; filled < size; filled += 256)
        memcpy(bytes + filled, bytes, 256);
    return (ProtobufCBinaryData){size, bytes};
}

/* ---- The service ---- */

static weir_mono *echo(void *state, weir_call *call, const Trial__Item *item)
{
    return weir_mono_just(weir_message(item));
}

static void count_closed(void *trial)
{
    ((struct trial *)trial)->open--;
}

static void count_open(struct trial *trial, weir_call *call)
{
    trial->open++;
    weir_scope_defer(weir_call_scope(call), count_closed, trial);
}

struct download {
    struct trial *trial;
    const Trial__Count *count;
};

static void produce(void *context, weir_value number, weir_sink *out)
{
    const struct download *download = context;
    const Trial__Count *count = download->count;
    uint64_t id = (uint64_t)weir_as_int(number);
    size_t size = id < count->small_until ? 0 : count->payload_bytes;

    download->trial->produced++;
    if (id > 0 && id == count->fail_at)
        weir_fail(WEIR_DATA_LOSS, "item %d is missing", (int)id);
    else
        weir_emit(out, weir_message(&TRIAL_ITEM(.id = id, .payload = trial_payload(size))));
}

static weir_flux *download(void *trial, weir_call *call, const Trial__Count *count)
{
    struct download *self = weir_scope_alloc(weir_call_scope(call), sizeof *self);

    *self = (struct download){trial, count};
    count_open(trial, call);
    return weir_flux_map(weir_flux_range(0, (int64_t)count->n), produce, self);
}

static void add_item(void *context, weir_value total, weir_value item, weir_sink *out)
{
    uint32_t size = (uint32_t)trial_as_item(item)->payload.len;

    weir_emit(out,
              weir_message(&TRIAL_COUNT(.n = trial_as_count(total)->n + 1, .payload_bytes = size)));
}

static weir_mono *upload(void *trial, weir_call *call, weir_flux *items)
{
    count_open(trial, call);
    return weir_flux_reduce(items, weir_message(&TRIAL_COUNT()), add_item, NULL);
}

static weir_flux *chat(void *trial, weir_call *call, weir_flux *items)
{
    count_open(trial, call);
    return items;
}

static void note(void *trial, weir_call *call, const Trial__Item *item)
{
    ((struct trial *)trial)->noted += item->id;
}

static weir_mono *tally(void *state, weir_call *call, const Trial__Item *name)
{
    const struct trial *trial = state;
    uint8_t initial = name->payload.data[0];
    uint64_t count = initial == 'n' ? trial->noted : initial == 'o' ? trial->open : trial->produced;

    return weir_mono_just(weir_message(&TRIAL_ITEM(.id = count)));
}

static weir_mono *token(void *state, weir_call *call, const Trial__Item *unused)
{
    struct trial *trial = state;
    const char *bearer = weir_call_token(call);
    const char *tenant = weir_call_metadata(call, "tenant");

    trial->trace = weir_scope_context(weir_call_scope(call))->trace;
    (void)snprintf(trial->tenant, sizeof trial->tenant, "%s", tenant ? tenant : "");
    return weir_mono_just(
        weir_message(&TRIAL_ITEM(.payload = {strlen(bearer), (uint8_t *)bearer})));
}

static weir_flux *relay(void *state, weir_call *call, const Trial__Count *count)
{
    struct trial *trial = state;

    count_open(trial, call);
    return trial_trial_download(trial->upstream, count);
}

static weir_flux *improvise(void *state, weir_call *call, weir_flux *requests)
{
    struct trial *trial = state;

    count_open(trial, call);
    return trial->improvise(call, requests);
}

static const weir_endpoints endpoints =
    TRIAL_TRIAL_ENDPOINTS(.echo = echo, .download = download, .upload = upload, .chat = chat,
                          .note = note, .tally = tally, .token = token, .relay = relay,
                          .improvise = improvise);

/* ---- Its host ---- */

static void on_ready(void *trial, weir_host *host)
{
    ((struct trial *)trial)->ready = true;
}

static void on_stopped(void *trial, const weir_error *error)
{
    ck_assert_ptr_null(error);
    ((struct trial *)trial)->host = NULL;
}

static const char *new_address(int link)
{
    static int serial;

    if (link == TRIAL_TCP)
        return "tcp://127.0.0.1:0";
    if (link != TRIAL_TLS)
        return text("%s://%s%d", link == TRIAL_IPC ? "ipc" : "shm", scratch("socket"), serial++);
    ck_assert_int_eq(chdir(scratch(".")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    return "tls://127.0.0.1:0?cert=server.pem&key=server.key";
}

void trial_start(struct trial *trial, int link, weir_limits limits)
{
    const weir_service service = {.state = trial, .limits = limits, .endpoints = {endpoints}};
    const char *bound = NULL;

    *trial = (struct trial){0};
    trial->host = weir_host_start(loop, &service, (weir_host_events){on_ready, on_stopped, trial});
    assert_ok(weir_host_listen(trial->host, new_address(link), &bound));
    trial->url = text("%s%s", bound, link == TRIAL_TLS ? "?ca=server.pem" : "");
    wait_until(trial->ready);
    trial->scope = weir_scope_new(weir_loop_scope(loop));
    trial->client = trial_trial_connect(trial->scope, trial->url);
}

void trial_stop(struct trial *trial)
{
    weir_scope_end(trial->scope);
    if (trial->host)
        weir_host_stop(trial->host);
    wait_until(!trial->host);
    ck_assert_uint_eq(trial->open, 0);
}

/* ---- Calling it ---- */

void run_for(weir_time duration)
{
    run_loop_for(duration);
}

static void to_item(void *made, weir_value number, weir_sink *out)
{
    if (made)
        ++*(uint64_t *)made;
    weir_emit(out, weir_message(&TRIAL_ITEM(.id = (uint64_t)weir_as_int(number))));
}

weir_flux *trial_items(int64_t count, uint64_t *made)
{
    return weir_flux_map(weir_flux_range(0, count), to_item, made);
}

weir_probe *trial_watch(weir_flux *flux, int64_t demand)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, demand);
}

static weir_list await_completion(weir_probe *probe)
{
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_msg(!weir_probe_error(probe), "%s", weir_probe_error(probe)->message);
    return weir_probe_items(probe);
}

void trial_expect_items(weir_probe *probe, size_t count, size_t size)
{
    weir_list items = await_completion(probe);
    size_t wrong = 0;

    ck_assert_uint_eq(items.count, count);
    for (size_t id = 0; id < count; id++) {
        const Trial__Item *item = trial_as_item(items.items[id]);

        wrong += item->id != id || item->payload.len != size ||
                 (size > 0 && memcmp(item->payload.data, trial_payload(size).data, size) != 0);
    }
    ck_assert_uint_eq(wrong, 0);
    weir_probe_free(probe);
}

void trial_expect_error(weir_probe *probe, weir_code code, const char *part)
{
    ck_assert(weir_probe_await(probe, SIZE_MAX));

    const weir_error *error = weir_probe_error(probe);
    ck_assert_ptr_nonnull(error);
    assert_contains(error->message, part);
    ck_assert_str_eq(weir_code_name(error->code), weir_code_name(code));
    weir_probe_free(probe);
}

weir_value trial_reply(weir_mono *call)
{
    weir_probe *probe = trial_watch(weir_mono_as_flux(call), 1);
    weir_list items = await_completion(probe);

    ck_assert_uint_eq(items.count, 1);
    weir_value reply = weir_scope_keep(weir_loop_scope(loop), items.items[0]);
    weir_probe_free(probe);
    return reply;
}

void trial_round_trip(struct trial *trial)
{
    weir_value reply = trial_reply(trial_trial_echo(trial->client, &TRIAL_ITEM(.id = 7)));

    ck_assert_uint_eq(trial_as_item(reply)->id, 7);
}
