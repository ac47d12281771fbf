#include "manifest/document.h"

#include <weir/memory.h>

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const struct unit {
    const char *name;
    double milliseconds;
} units[] = {{"ms", 1}, {"s", 1000}, {"min", 60e3}, {"m", 60e3}, {"h", 3600e3}};

static const double duration_ms_max = 365 * 24 * 3600e3;

static const char *scalar(const weir_field *field)
{
    return field->node->type == YAML_SCALAR_NODE ? (const char *)field->node->data.scalar.value
                                                 : "";
}

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

bool weir_field_is_null(const weir_field *field)
{
    return field->node->type == YAML_SCALAR_NODE &&
           field->node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           is_one_of(scalar(field), (const char *[]){"", "~", "null", NULL});
}

void weir_field_expect(const weir_field *field, const char *expected)
{
    if (field->node->type == YAML_SCALAR_NODE)
        weir_document_fail(field->document, field->line, "\"%s\" must be %s, not \"%.80s\"",
                           field->key, expected, scalar(field));
    else
        weir_document_fail(field->document, field->line, "\"%s\" must be %s, not a %s", field->key,
                           expected, field->node->type == YAML_MAPPING_NODE ? "mapping" : "list");
}

const char *weir_field_text(const weir_field *field)
{
    if (field->node->type != YAML_SCALAR_NODE)
        weir_field_expect(field, "text");
    else if (strlen(scalar(field)) != field->node->data.scalar.length)
        weir_document_fail(field->document, field->line, "\"%s\" holds a NUL", field->key);
    return scalar(field);
}

bool weir_field_boolean(const weir_field *field)
{
    if (is_one_of(scalar(field), (const char *[]){"true", "yes", "on", NULL}))
        return true;
    if (!is_one_of(scalar(field), (const char *[]){"false", "no", "off", NULL}))
        weir_field_expect(field, "true or false");
    return false;
}

unsigned weir_field_count(const weir_field *field, unsigned least, unsigned most)
{
    const char *text = scalar(field);
    char *end = NULL;
    unsigned long count = strtoul(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && count >= least && count <= most)
        return (unsigned)count;

    char *expected = weir_format("a whole number from %u to %u", least, most);
    weir_field_expect(field, expected);
    weir_free(expected);
    return least;
}

/* Reads a number and its unit as milliseconds, or gives -1. */
static double take_term(const char **text)
{
    char *end = NULL;
    double number = strtod(*text, &end);
    if (end == *text || end != *text + strspn(*text, "0123456789."))
        return -1;

    end += strspn(end, " ");
    for (size_t i = 0; i < WEIR_COUNT(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncmp(end, units[i].name, length) == 0) {
            *text = end + length + strspn(end + length, " ");
            return number * units[i].milliseconds;
        }
    }
    return -1;
}

weir_time weir_field_duration(const weir_field *field)
{
    const char *text = scalar(field);
    if (strcmp(text, "0") == 0)
        return 0;

    double total = 0;
    do {
        double term = take_term(&text);
        total += term;
        if (term < 0 || total > duration_ms_max) {
            weir_field_expect(field, "a time with a unit, such as 500ms, 10s or 2m, up to a year");
            return 0;
        }
    } while (*text);
    return (weir_time)(total * 1e6);
}

static bool is_spelling_of(const char *text, const char *name)
{
    for (; *name; text++, name++) {
        if (tolower((unsigned char)*text) != *name && !(*text == '-' && *name == '_'))
            return false;
    }
    return !*text;
}

int weir_field_choice(const weir_field *field, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (is_spelling_of(scalar(field), names[i]))
            return i;
    }

    weir_words choices = {0};
    for (size_t i = 0; names[i]; i++)
        weir_words_add(&choices, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    char *expected = weir_words_join(&choices, "");
    weir_field_expect(field, expected);
    weir_free(expected);
    weir_words_clear(&choices);
    return 0;
}
