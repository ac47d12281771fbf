#include "http/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ---- Headers ---- */

static bool is_named(const weir_http_field *field, const char *name)
{
    return (field->name[0] | ' ') == (name[0] | ' ') && strcasecmp(field->name, name) == 0;
}

const char *weir_http_fields_find(weir_http_fields fields, const char *name)
{
    for (size_t i = 0; i < fields.count; i++) {
        if (is_named(&fields.each[i], name))
            return fields.each[i].value;
    }
    return NULL;
}

size_t weir_http_fields_count(weir_http_fields fields, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < fields.count; i++)
        count += is_named(&fields.each[i], name);
    return count;
}

static bool is_token_character(char character)
{
    return (unsigned)((character | ' ') - 'a') < 26 || (unsigned)(character - '0') < 10 ||
           (character && strchr("-_.!#$%&'*+^`|~", character));
}

bool weir_http_is_token(const char *text)
{
    const char *end = text;
    while (is_token_character(*end))
        end++;
    return end > text && !*end;
}

bool weir_http_is_value(const char *text)
{
    for (; *text; text++) {
        if (((unsigned char)*text < ' ' && *text != '\t') || *text == 0x7f)
            return false;
    }
    return true;
}

bool weir_http_list_has(const char *list, const char *token)
{
    size_t size = strlen(token);

    for (; list; list = strchr(list, ',')) {
        list += strspn(list, ", \t");
        if (strncasecmp(list, token, size) == 0 && strchr(",; \t", list[size]))
            return true;
    }
    return false;
}

int64_t weir_http_read_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits == 0 || digits > 18 || text[digits] ? -1 : strtoll(text, NULL, 10);
}

/* ---- Targets ---- */

static bool is_escape(const char *at, const char *end)
{
    return end - at >= 3 && at[0] == '%' && isxdigit((unsigned char)at[1]) &&
           isxdigit((unsigned char)at[2]);
}

/* Takes one character, escaped or not. */
static char take(const char **cursor, const char *end)
{
    const char *at = *cursor;

    if (!is_escape(at, end))
        return *(*cursor)++;
    *cursor += 3;
    return (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
}

/* An escaped slash counts, as the handler of a parameter would see it. */
static bool has_dot_segment(const char *path, const char *end)
{
    size_t size = 0, dots = 0;

    for (bool more = true; more;) {
        more = path < end;
        char character = (char)(more ? take(&path, end) : '/');
        if (character == '/' && dots == size && (size == 1 || size == 2))
            return true;
        size = character == '/' ? 0 : size + 1;
        dots = character == '/' ? 0 : dots + (character == '.');
    }
    return false;
}

const char *weir_http_check_target(const char *target)
{
    const char *path_end = strchrnul(target, '?');

    if (target[0] != '/')
        return "the path does not start with a slash";
    for (const char *at = target; *at; at++) {
        if ((unsigned char)*at <= ' ' || *at == 0x7f)
            return "the path or query holds a space or a control character";
        if (*at == '%' && at[1] == '0' && at[2] == '0')
            return "the path or query holds %00";
        if (*at == '%' && at < path_end && !is_escape(at, path_end))
            return "the path has a bad % escape";
    }
    return has_dot_segment(target, path_end) ? "the path has a \".\" or \"..\" segment" : NULL;
}

char *weir_http_decode(weir_scope *scope, const char *text, size_t size, bool plus_is_space)
{
    char *decoded = weir_scope_alloc(scope, size + 1), *to = decoded;

    for (const char *end = text + size; text < end; to++) {
        bool is_space = plus_is_space && *text == '+';
        *to = take(&text, end);
        if (is_space)
            *to = ' ';
    }
    return decoded;
}

bool weir_http_decodes_to(const char *text, size_t size, const char *plain, size_t plain_size)
{
    const char *end = text + size;
    size_t matched = 0;

    for (; text < end && matched < plain_size; matched++) {
        if (take(&text, end) != plain[matched])
            return false;
    }
    return text == end && matched == plain_size;
}

const char *weir_http_query_find(weir_scope *scope, const char *query, const char *name)
{
    while (query && *query) {
        const char *end = strchrnul(query, '&');
        size_t name_size = strcspn(query, "=&");

        if (weir_http_decodes_to(query, name_size, name, strlen(name))) {
            const char *value = query + name_size + (query[name_size] == '=');
            return weir_http_decode(scope, value, (size_t)(end - value), true);
        }
        query = end + (*end == '&');
    }
    return NULL;
}
