#include "json/scanner.h"

#include <stdio.h>

#include "json/escapes.h"

static bool refuse_here(weir_scanner *scanner, const char *reason)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *at = scanner->start; at < scanner->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    return weir_scanner_refuse(scanner, "%s (line %zu, column %zu)", reason, line, column);
}

bool weir_scanner_expected(weir_scanner *scanner, const char *what)
{
    enum {
        SHOWN = 16
    };
    char reason[120];
    weir_scanner_peek(scanner);
    int length = 0;
    while (length < SHOWN && scanner->at + length < scanner->end &&
           (uint8_t)scanner->at[length] >= ' ')
        length++;
    if (scanner->at == scanner->end)
        (void)snprintf(reason, sizeof reason, "expected %s, but the JSON ends", what);
    else if (length == 0)
        (void)snprintf(reason, sizeof reason, "expected %s, but found a control character", what);
    else
        (void)snprintf(reason, sizeof reason, "expected %s, but found `%.*s`", what, length,
                       scanner->at);
    return refuse_here(scanner, reason);
}

/* The code unit of the \uXXXX at `at`, or -1. */
static int32_t read_unit(const char *at, const char *end)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        const char *digit = memchr(digits, at[i], sizeof digits - 1);
        if (!digit)
            return -1;
        unit = unit << 4 | (int32_t)((digit - digits) & 15);
    }
    return unit;
}

static char *write_utf8(char *out, int32_t point)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[more] | point >> 6 * more);
    while (more-- > 0)
        *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

/* Takes the escape at the scanner, which ends by `end`. Returns its code point, or -1. */
static int32_t read_escape(weir_scanner *scanner, const char *end)
{
    static const char letters[] = WEIR_JSON_LETTERS;
    const char *letter = memchr(letters, scanner->at[1], sizeof letters - 1);
    if (letter) {
        scanner->at += 2;
        return WEIR_JSON_ESCAPED[letter - letters];
    }
    int32_t unit = read_unit(scanner->at, end);
    if (unit < 0xd800 || unit > 0xdfff) {
        scanner->at += unit < 0 ? 0 : 6;
        return unit;
    }
    int32_t low = read_unit(scanner->at + 6, end);
    if (unit > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return -1;
    scanner->at += 12;
    return 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
}

static bool unescape(weir_scanner *scanner, weir_json_text *text)
{
    const char *end = text->data + text->size;
    char *out = weir_builder_take(scanner->builder, text->size);
    if (!out)
        return false;
    scanner->at = text->data;
    text->data = out;
    while (scanner->at < end) {
        if (*scanner->at != '\\') {
            *out++ = *scanner->at++;
            continue;
        }
        int32_t point = read_escape(scanner, end);
        if (point < 0)
            return refuse_here(scanner, "the escape is not valid, or is half a surrogate pair");
        out = write_utf8(out, point);
    }
    scanner->at++;
    text->size = (size_t)(out - text->data);
    return true;
}

/* Takes the string whose quote is next, and leaves its escapes as they are. */
static bool take_string(weir_scanner *scanner, weir_json_text *text, bool *escaped)
{
    const char *first = scanner->at + 1;
    const char *at = weir_json_find_special(first, scanner->end);
    *escaped = false;
    while (scanner->end - at >= 2 && *at == '\\') {
        *escaped = true;
        at = weir_json_find_special(at + 2, scanner->end);
    }
    *text = (weir_json_text){first, (size_t)(at - first)};
    if (at == scanner->end || *at == '\\')
        return refuse_here(scanner, "the string has no closing quote");
    scanner->at = at;
    if (*at != '"')
        return refuse_here(scanner,
                           "a line break or control character in a string needs an escape");
    scanner->at++;
    return true;
}

bool weir_scanner_string(weir_scanner *scanner, weir_json_text *text)
{
    bool escaped;
    *text = (weir_json_text){"", 0};
    if (weir_scanner_peek(scanner) != '"')
        return weir_scanner_expected(scanner, "a string");
    return take_string(scanner, text, &escaped) && (!escaped || unescape(scanner, text));
}

bool weir_scanner_number(weir_scanner *scanner, weir_number *number)
{
    weir_scanner_peek(scanner);
    if (!weir_number_scan(scanner->at, scanner->end, number))
        return weir_scanner_expected(scanner, "a number");
    scanner->at += number->length;
    return true;
}

static bool skip_value(weir_scanner *scanner, void *context);

static bool skip_member(weir_scanner *scanner, weir_json_text key, void *context)
{
    return skip_value(scanner, context);
}

/* `context` counts the levels left. */
static bool skip_value(weir_scanner *scanner, void *context)
{
    unsigned levels = *(unsigned *)context - 1;
    weir_json_text text;
    weir_number number;
    bool escaped;
    if (levels == 0)
        return weir_fault_too_deep(scanner->builder->fault, WEIR_INVALID_ARGUMENT);
    switch (weir_scanner_peek(scanner)) {
    case '{':
        return weir_scanner_object(scanner, skip_member, &levels);
    case '[':
        return weir_scanner_array(scanner, skip_value, &levels);
    case '"':
        return take_string(scanner, &text, &escaped);
    default:
        return weir_scanner_accept(scanner, "true") || weir_scanner_accept(scanner, "false") ||
               weir_scanner_accept(scanner, "null") || weir_scanner_number(scanner, &number);
    }
}

bool weir_scanner_skip(weir_scanner *scanner)
{
    unsigned levels = 2 * WEIR_MAX_NESTING + 4; /* a message in a repeated field takes two */
    return skip_value(scanner, &levels);
}
