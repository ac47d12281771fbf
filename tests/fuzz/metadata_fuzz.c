/* Whatever composite metadata parses must mean the same once written again. */
#include "fuzz.h"

#include "rsocket/composite.h"

static bool same(weir_bytes a, weir_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static void write_again(weir_buffer *out, const weir_composite *metadata)
{
    weir_bytes rest = metadata->headers;
    weir_bytes key;
    weir_bytes value;

    weir_composite_write(out, metadata);
    while (weir_composite_next_header(&rest, &key, &value))
        weir_composite_write_header(out, key, value);
}

static void require_same_headers(weir_bytes a, weir_bytes b)
{
    weir_bytes keys[2];
    weir_bytes values[2];

    while (weir_composite_next_header(&a, &keys[0], &values[0])) {
        REQUIRE(weir_composite_next_header(&b, &keys[1], &values[1]));
        REQUIRE(same(keys[0], keys[1]) && same(values[0], values[1]));
    }
    REQUIRE(!weir_composite_next_header(&b, &keys[1], &values[1]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    weir_composite first = {0};
    weir_composite second = {0};
    weir_buffer written = {0};

    weir_composite_parse_routing((weir_bytes){data, size}, &(weir_composite){0});
    if (size > WEIR_METADATA_MAX_SIZE || !weir_composite_parse((weir_bytes){data, size}, &first))
        return 0;

    write_again(&written, &first);
    REQUIRE(weir_composite_parse((weir_bytes){written.data, written.size}, &second));
    REQUIRE(same(first.route, second.route) && same(first.token, second.token));
    REQUIRE(same(first.traceparent, second.traceparent));
    REQUIRE(first.timeout >= 0 && first.timeout == second.timeout);
    REQUIRE(first.from_weir == second.from_weir && first.draining == second.draining);
    REQUIRE(first.no_item == second.no_item);
    require_same_headers(first.headers, second.headers);
    weir_buffer_free(&written);
    return 0;
}
