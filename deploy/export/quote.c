#include "export/draft.h"

#include <ctype.h>
#include <string.h>

/* The length of a character that YAML forbids or takes for a line break, or else 0. */
static size_t take_unprintable(const unsigned char *text, unsigned *code)
{
    *code = *text;
    if (*code < 0x20 || *code == 0x7f)
        return 1;
    *code = text[1];
    if (*text == 0xc2 && *code >= 0x80 && *code < 0xa0)
        return 2;
    if (*text >> 4 != 0xe || !text[1] || !text[2])
        return 0;
    *code = (*text & 0xfU) << 12 | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
    return *code == 0x2028 || *code == 0x2029 || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
}

const char *weir_quote_json(weir_draft *draft, const char *text)
{
    weir_buffer out = {0};

    weir_buffer_printf(&out, "\"");
    while (*text) {
        unsigned code = 0;
        size_t length = take_unprintable((const unsigned char *)text, &code);
        if (length)
            weir_buffer_printf(&out, "\\u%04x", code);
        else
            weir_buffer_printf(&out, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
        text += length ? length : 1;
    }
    weir_buffer_printf(&out, "\"");
    return weir_draft_keep(draft, weir_buffer_text(&out));
}

/* Whether a shell and systemd both take it as one word, as it stands. */
static bool is_plain(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || (*end && strchr("+,-./:=@_", *end)))
        end++;
    return *text && !*end;
}

const char *weir_escape_unit(weir_draft *draft, const char *text)
{
    weir_buffer out = {0};
    for (text = weir_quote_by_doubling(draft, text, '%'); *text; text++) {
        if (iscntrl((unsigned char)*text))
            weir_buffer_printf(&out, "\\x%02x", *text);
        else
            weir_buffer_printf(&out, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    }
    return weir_draft_keep(draft, weir_buffer_text(&out));
}

const char *weir_quote_unit(weir_draft *draft, const char *text)
{
    return is_plain(text) ? text
                          : weir_draft_format(draft, "\"%s\"", weir_escape_unit(draft, text));
}

const char *weir_quote_shell(weir_draft *draft, const char *text)
{
    return is_plain(text) ? text : weir_draft_keep(draft, weir_shell_word(text));
}

const char *weir_quote_by_doubling(weir_draft *draft, const char *text, char special)
{
    weir_buffer out = {0};
    for (; *text; text++)
        weir_buffer_append(&out, (char[]){*text, *text}, *text == special ? 2 : 1);
    return weir_draft_keep(draft, weir_buffer_text(&out));
}

const char *weir_dns_label(weir_draft *draft, const char *name)
{
    while (*name && !isalnum((unsigned char)*name))
        name++;
    char *label = weir_format("%.*s", WEIR_MANIFEST_NAME_MAX, name), *end = label;

    for (char *next = label; *next; next++) {
        *next = (char)(isalnum((unsigned char)*next) ? tolower((unsigned char)*next) : '-');
        if (*next != '-')
            end = next + 1;
    }
    *end = '\0';
    return weir_draft_keep(draft, label);
}
