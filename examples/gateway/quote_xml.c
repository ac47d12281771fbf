#include "quote_xml.h"

#include "gateway.weir.h"

#include <expat.h>
#include <stdlib.h>

enum {
    MOST_BYTES = 1 << 20
};

struct parser {
    XML_Parser xml;
    weir_scope *scope;
    size_t bytes;
    weir_buffer text; /* of the current element */
    Gateway__Quote quote;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    ((struct parser *)context)->text.size = 0;
}

static void on_text(void *context, const char *text, int size)
{
    weir_buffer_append(&((struct parser *)context)->text, text, (size_t)size);
}

static void on_end(void *context, const char *name)
{
    struct parser *self = context;
    const char *text = weir_buffer_text(&self->text);

    if (strcmp(name, "symbol") == 0)
        self->quote.symbol = weir_scope_format(self->scope, "%s", text);
    else if (strcmp(name, "cents") == 0)
        self->quote.cents = (int32_t)strtol(text, NULL, 10);
}

static void feed(struct parser *self, weir_bytes piece, bool is_last)
{
    if ((self->bytes += piece.size) > MOST_BYTES)
        weir_fail(WEIR_DATA_LOSS, "the market sent over %d bytes", MOST_BYTES);
    else if (!XML_Parse(self->xml, (const char *)piece.data, (int)piece.size, is_last))
        weir_fail(WEIR_DATA_LOSS, "the market sent bad XML: %s",
                  XML_ErrorString(XML_GetErrorCode(self->xml)));
}

static void take_piece(void *context, weir_value piece)
{
    feed(context, weir_as_bytes(piece), false);
}

static void give_quote(void *context, weir_sink *out)
{
    struct parser *self = context;
    feed(self, (weir_bytes){0}, true);
    weir_emit(out, weir_message(&self->quote));
}

static void free_parser(void *context)
{
    struct parser *self = context;
    XML_ParserFree(self->xml);
    weir_buffer_free(&self->text);
}

weir_mono *parse_quote(weir_flux *xml, char *market, weir_scope *scope)
{
    struct parser *self = weir_scope_alloc(scope, sizeof *self);
    *self =
        (struct parser){XML_ParserCreate(NULL), scope, .quote = GATEWAY_QUOTE(.market = market)};
    XML_SetUserData(self->xml, self);
    XML_SetElementHandler(self->xml, on_start, on_end);
    XML_SetCharacterDataHandler(self->xml, on_text);
    weir_scope_defer(scope, free_parser, self);

    return weir_flux_then_mono(weir_flux_do_on_next(xml, take_piece, self),
                               weir_mono_from_callable(give_quote, self));
}
