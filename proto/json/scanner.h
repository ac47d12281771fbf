/* JSON's syntax, read in place.
 *
 * Messages are built straight from the text. A general parser would first build a tree, at many
 * times the cost, and jansson's cannot hold the upper half of uint64. A function that fails
 * returns false, having set the builder's fault. */
#pragma once

#include "codec/builder.h"
#include "json/number.h"

typedef struct weir_scanner {
    const char *at;
    const char *start;
    const char *end;
    weir_builder *builder;
    unsigned anys; /* how many google.protobuf.Any lie around the present value */
} weir_scanner;

/* Unescaped, but not yet known to be UTF-8. It lies in the input or the arena. */
typedef struct weir_json_text {
    const char *data;
    size_t size;
} weir_json_text;

/* The arguments of "%.*s" that show its start. */
#define WEIR_JSON_SHOWN(text) (int)((text).size < 60 ? (text).size : 60), (text).data

static inline bool weir_json_text_is(weir_json_text text, const char *word)
{
    return (text.size == 0 || *text.data == *word) && strlen(word) == text.size &&
           memcmp(text.data, word, text.size) == 0;
}

#define weir_scanner_refuse(scanner, ...) \
    (weir_builder_refuse((scanner)->builder, __VA_ARGS__), false)

/* Says what should have come next, what did, and where. */
bool weir_scanner_expected(weir_scanner *scanner, const char *what) __attribute__((cold));

/* Skips white space, and returns the next character, or NUL at the end. */
static inline char weir_scanner_peek(weir_scanner *scanner)
{
    for (; scanner->at < scanner->end; scanner->at++) {
        char next = *scanner->at;
        if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t'))
            return next;
    }
    return '\0';
}

/* Takes `word` if it comes next. It is no fault if it does not. */
static inline bool weir_scanner_accept(weir_scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    if (weir_scanner_peek(scanner) != *word || (size_t)(scanner->end - scanner->at) < length ||
        memcmp(scanner->at, word, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

bool weir_scanner_string(weir_scanner *scanner, weir_json_text *text);
bool weir_scanner_number(weir_scanner *scanner, weir_number *number);
bool weir_scanner_skip(weir_scanner *scanner);

/* Reads an array, calling `read` at each element. */
static inline bool weir_scanner_array(weir_scanner *scanner,
                                      bool (*read)(weir_scanner *scanner, void *context),
                                      void *context)
{
    if (!weir_scanner_accept(scanner, "["))
        return weir_scanner_expected(scanner, "an array");
    if (weir_scanner_accept(scanner, "]"))
        return true;
    do {
        if (!read(scanner, context))
            return false;
    } while (weir_scanner_accept(scanner, ","));
    return weir_scanner_accept(scanner, "]") || weir_scanner_expected(scanner, "',' or ']'");
}

/* Reads an object, calling `read` at each value. */
static inline bool weir_scanner_object(weir_scanner *scanner,
                                       bool (*read)(weir_scanner *scanner, weir_json_text key,
                                                    void *context),
                                       void *context)
{
    if (!weir_scanner_accept(scanner, "{"))
        return weir_scanner_expected(scanner, "an object");
    if (weir_scanner_accept(scanner, "}"))
        return true;
    do {
        weir_json_text key;
        if (weir_scanner_peek(scanner) != '"')
            return weir_scanner_expected(scanner, "a name in double quotes");
        if (!weir_scanner_string(scanner, &key))
            return false;
        if (!weir_scanner_accept(scanner, ":"))
            return weir_scanner_expected(scanner, "':'");
        if (!read(scanner, key, context))
            return false;
    } while (weir_scanner_accept(scanner, ","));
    return weir_scanner_accept(scanner, "}") || weir_scanner_expected(scanner, "',' or '}'");
}
