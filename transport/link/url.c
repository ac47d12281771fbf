/* A parsed URL is one block: the struct, and a copy of the text cut up in place. */
#include "link/url.h"

#include <weir/memory.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

enum {
    LONGEST_SOCKET_PATH = sizeof(((struct sockaddr_un *)NULL)->sun_path) - 1
};

enum trait {
    LOCAL = 1,
    PLAIN = 2,
    SECURE = 4,
    WEB = 8,
    HTTP = 16,
};

static const struct scheme {
    const char *name;
    unsigned traits;
    uint16_t default_port;
} schemes[] = {
    [WEIR_SCHEME_IPC] = {"ipc", LOCAL, 0},
    [WEIR_SCHEME_SHM] = {"shm", LOCAL, 0},
    [WEIR_SCHEME_TCP] = {"tcp", PLAIN, 0},
    [WEIR_SCHEME_TLS] = {"tls", SECURE, 0},
    [WEIR_SCHEME_HTTP] = {"http", PLAIN | WEB | HTTP, 80},
    [WEIR_SCHEME_HTTPS] = {"https", SECURE | WEB | HTTP, 443},
    [WEIR_SCHEME_WS] = {"ws", PLAIN | WEB, 80},
    [WEIR_SCHEME_WSS] = {"wss", SECURE | WEB, 443},
};

/* The settings whose value is text. */
static const struct setting {
    const char *name;
    size_t offset;
    unsigned needs; /* any of these traits */
} settings[] = {
    {"cert", offsetof(weir_url, certificate), SECURE},
    {"key", offsetof(weir_url, key), SECURE},
    {"ca", offsetof(weir_url, authority), SECURE},
    {"name", offsetof(weir_url, name), SECURE | WEB},
    {"origins", offsetof(weir_url, origins), WEB},
};

#define MISTAKE(...) weir_error_new(WEIR_INVALID_ARGUMENT, __VA_ARGS__)

static bool has(const weir_url *url, unsigned traits)
{
    return (schemes[url->scheme].traits & traits) != 0;
}

bool weir_url_is_secure(const weir_url *url)
{
    return has(url, SECURE);
}

static const char **value_of(const weir_url *url, const struct setting *setting)
{
    return (const char **)(void *)((char *)url + setting->offset);
}

/* Ends `text` at the first `separator`, and returns what followed, or NULL. */
static char *cut(char *text, char separator)
{
    char *found = strchr(text, separator);

    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static bool unescape(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from != '%')
            continue;
        if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
            return false;
        *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        if (*to == '\0')
            return false;
        from += 2;
    }
    *to = '\0';
    return true;
}

static weir_error *parse_flag(bool *flag, const char *name, const char *value)
{
    *flag = !value || strcmp(value, "true") == 0;
    return *flag || strcmp(value, "false") == 0
               ? NULL
               : MISTAKE("%s is true or false, not \"%s\"", name, value);
}

static weir_error *parse_setting(weir_url *url, char *name)
{
    char *value = cut(name, '=');

    if (strcmp(name, "plaintext") == 0 && has(url, PLAIN))
        return parse_flag(&url->plaintext, name, value);
    if (strcmp(name, "admin") == 0 && has(url, HTTP))
        return parse_flag(&url->admin, name, value);
    for (const struct setting *setting = settings; setting < settings + WEIR_COUNT(settings);
         setting++) {
        if (strcmp(name, setting->name) != 0 || !has(url, setting->needs))
            continue;
        if (!value || !*value)
            return MISTAKE("%s needs a value", name);
        if (*value_of(url, setting))
            return MISTAKE("%s is given twice", name);
        if (!unescape(value))
            return MISTAKE("%s has a bad %% escape", name);
        *value_of(url, setting) = value;
        return NULL;
    }
    return MISTAKE("%s:// has no setting \"%s\"; it takes %s%s%s", schemes[url->scheme].name, name,
                   has(url, SECURE) ? "cert, key, ca, name"
                   : has(url, WEB)  ? "plaintext, name"
                                    : "plaintext",
                   has(url, WEB) ? ", origins" : "", has(url, HTTP) ? ", admin" : "");
}

static weir_error *parse_settings(weir_url *url, char *query)
{
    for (char *next; query && *query; query = next) {
        next = cut(query, '&');
        weir_error *error = parse_setting(url, query);
        if (error)
            return error;
    }
    return url->key && !url->certificate ? MISTAKE("key needs cert") : NULL;
}

static weir_error *parse_port(weir_url *url, const char *port)
{
    if (!port) {
        url->port = schemes[url->scheme].default_port;
        return url->port ? NULL : MISTAKE("it has no port");
    }
    char *end;
    unsigned long number = strtoul(port, &end, 10);
    if (!isdigit((unsigned char)*port) || *end || number > UINT16_MAX)
        return MISTAKE("the port must be a number from 0 to 65535");
    url->port = (uint16_t)number;
    return NULL;
}

static weir_error *parse_host_and_port(weir_url *url, char *text)
{
    char *port;

    if (*text == '[') {
        char *after = cut(++text, ']');
        if (!after || (*after && *after != ':'))
            return MISTAKE("an IPv6 address is written [::1]:7000");
        port = *after ? after + 1 : NULL;
    } else {
        port = cut(text, ':');
        if (port && strchr(port, ':'))
            return MISTAKE("an IPv6 address is written [::1]:7000");
    }
    if (!*text || strcmp(text, "*") == 0)
        return MISTAKE("it has no host; write 127.0.0.1, or 0.0.0.0 for every interface");
    if (strpbrk(text, " @#[]"))
        return MISTAKE("\"%s\" is not a host", text);
    url->host = text;
    return parse_port(url, port);
}

/* The byte before `text` is spare. */
static weir_error *parse_network(weir_url *url, char *text)
{
    char *query = cut(text, '?');
    size_t length = strcspn(text, "/");
    const char *path = text[length] ? text + length : "/";

    if (has(url, WEB))
        url->path = path;
    else if (strcmp(path, "/") != 0)
        return MISTAKE("%s:// takes no path", schemes[url->scheme].name);

    char *host = memmove(text - 1, text, length); /* makes room to end it, and keep the slash */
    host[length] = '\0';
    weir_error *error = parse_host_and_port(url, host);
    return error ? error : parse_settings(url, query);
}

static weir_error *parse_local(weir_url *url, const char *path)
{
    size_t length = strlen(path);

    url->path = path;
    if (length == 0 || path[length - 1] == '/')
        return MISTAKE("it names no socket file");
    if (length > LONGEST_SOCKET_PATH)
        return MISTAKE("a socket's path has at most %d bytes, and this has %zu",
                       LONGEST_SOCKET_PATH, length);
    return NULL;
}

static weir_error *parse(weir_url *url, char *text)
{
    for (const char *byte = text; *byte; byte++) {
        if (iscntrl((unsigned char)*byte))
            return MISTAKE("it holds a control character, 0x%02x", (unsigned char)*byte);
    }
    char *rest = cut(text, ':');
    for (size_t i = 0; i < WEIR_COUNT(schemes) && rest && strncmp(rest, "//", 2) == 0; i++) {
        if (strcasecmp(text, schemes[i].name) == 0) {
            url->scheme = (weir_scheme)i;
            return has(url, LOCAL) ? parse_local(url, rest + 2) : parse_network(url, rest + 2);
        }
    }
    return MISTAKE("it must start with ipc://, shm://, tcp://, tls://, http(s):// or ws(s)://");
}

weir_error *weir_url_parse(const char *text, weir_url **url)
{
    size_t size = strlen(text) + 1;

    *url = weir_alloc(sizeof **url + size);
    weir_error *error = parse(*url, memcpy(*url + 1, text, size));
    if (!error)
        return NULL;
    weir_free(*url);
    *url = NULL;
    return weir_error_wrap(error, "bad address \"%s\"", text);
}

void weir_url_free(weir_url *url)
{
    weir_free(url);
}

static void format_settings(const weir_url *url, weir_buffer *text)
{
    char separator = url->plaintext || url->admin ? '&' : '?';

    if (url->plaintext)
        weir_buffer_printf(text, "?plaintext");
    if (url->admin)
        weir_buffer_printf(text, url->plaintext ? "&admin" : "?admin");
    for (size_t i = 0; i < WEIR_COUNT(settings); i++) {
        const unsigned char *value = (const unsigned char *)*value_of(url, &settings[i]);
        if (!value)
            continue;
        weir_buffer_printf(text, "%c%s=", separator, settings[i].name);
        separator = '&';
        for (; *value; value++)
            weir_buffer_printf(text, iscntrl(*value) || strchr("%&", *value) ? "%%%02X" : "%c",
                               *value);
    }
}

char *weir_url_format(const weir_url *url)
{
    weir_buffer text = {0};

    weir_buffer_printf(&text, "%s://", schemes[url->scheme].name);
    if (url->host)
        weir_buffer_printf(&text, strchr(url->host, ':') ? "[%s]:%u" : "%s:%u", url->host,
                           url->port);
    if (url->path && strcmp(url->path, "/") != 0)
        weir_buffer_printf(&text, "%s", url->path);
    format_settings(url, &text);
    return weir_buffer_text(&text);
}
