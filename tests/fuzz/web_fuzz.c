/* What a web client sends: a WebSocket's opening and frames, and a request's target. */
#include "fuzz.h"
#include "http/syntax.h"
#include "websocket/codec.h"
#include "websocket/opening.h"

#include <weir/loop.h>

#include <string.h>

enum {
    LIMIT = 300
};

struct reader {
    weir_websocket_codec codec;
    uint64_t hash; /* of the messages */
};

static void on_message(weir_websocket_codec *codec, bool is_text, weir_bytes bytes)
{
    struct reader *self = (struct reader *)codec;

    REQUIRE(bytes.size <= LIMIT && bytes.data[bytes.size] == '\0');
    self->hash = 31 * self->hash + weir_hash_bytes(bytes.data, bytes.size) + is_text;
}

static uint64_t read_frames(weir_bytes bytes, size_t step, bool is_client)
{
    struct reader reader = {{on_message, LIMIT, is_client}};
    weir_buffer out = {0};

    weir_websocket_codec_init(&reader.codec);
    for (size_t at = 0; at < bytes.size; at += step) {
        weir_bytes piece = {bytes.data + at, bytes.size - at < step ? bytes.size - at : step};
        weir_websocket_decode(&reader.codec, piece, &out, true);
    }
    weir_websocket_close(&reader.codec, WSLAY_CODE_NORMAL_CLOSURE, "", &out);
    REQUIRE(out.size > 0);
    weir_buffer_free(&out);
    weir_websocket_codec_free(&reader.codec);
    return reader.hash;
}

static void read_head(weir_bytes head)
{
    weir_url url = {WEIR_SCHEME_WS, "127.0.0.1", 80, "/", .origins = "https://app.test"};
    weir_buffer out = {0};
    weir_error *refusal = weir_websocket_answer(&url, head, &out);

    REQUIRE(!refusal == (strncmp(weir_buffer_text(&out), "HTTP/1.1 101 ", 13) == 0));
    REQUIRE(refusal || weir_websocket_measure_head((weir_bytes){out.data, out.size}) == out.size);
    weir_error_unref(refusal);
    weir_buffer_free(&out);
    weir_error_unref(weir_websocket_check_response(head, &(weir_websocket_proof){"proof"}));
}

static void read_target(weir_scope *scope, weir_bytes bytes)
{
    const char *target = weir_scope_format(scope, "%.*s", (int)bytes.size, bytes.data);

    if (weir_http_check_target(target))
        return;
    size_t size = strcspn(target, "?");
    const char *path = weir_http_decode(scope, target, size, false);

    REQUIRE(!strstr(path, "/../") && weir_http_decodes_to(target, size, path, strlen(path)));
    const char *value = weir_http_query_find(scope, target + size + (target[size] == '?'), "a");
    REQUIRE(!value || strlen(value) < bytes.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static weir_loop *loop;
    weir_bytes all = {size ? data : (const uint8_t *)"", size};
    size_t head = weir_websocket_measure_head(all);
    weir_bytes frames = {all.data + head, size - head};

    read_head((weir_bytes){all.data, head});
    for (int is_client = 0; is_client < 2; is_client++)
        REQUIRE(read_frames(frames, 1, is_client) == read_frames(frames, size, is_client));
    loop = loop ? loop : weir_loop_new();
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    read_target(scope, all);
    weir_scope_end(scope);
    return 0;
}
