#include "websocket/opening.h"

#include "core/random.h"
#include "http/origin.h"
#include "http/status.h"
#include "json/base64.h"

#include <openssl/sha.h>

#include <stdio.h>
#include <string.h>

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define UPGRADE_LINES "Upgrade: websocket\r\nConnection: Upgrade\r\n"

enum {
    KEY_SIZE = 24
};

static weir_websocket_proof prove(const char *key)
{
    char joined[KEY_SIZE + sizeof KEY_SUFFIX];
    uint8_t digest[SHA_DIGEST_LENGTH];
    weir_buffer text = {0};
    weir_websocket_proof proof;

    snprintf(joined, sizeof joined, "%s" KEY_SUFFIX, key);
    SHA1((const uint8_t *)joined, strlen(joined), digest);
    weir_base64_encode(&text, digest, sizeof digest);
    memcpy(proof.text, weir_buffer_text(&text), sizeof proof.text);
    weir_buffer_free(&text);
    return proof;
}

static bool says(weir_http_fields fields, const char *name, const char *token)
{
    return weir_http_list_has(weir_http_fields_find(fields, name), token);
}

weir_error *weir_websocket_check_request(const char *method, weir_http_fields fields,
                                         weir_websocket_proof *proof)
{
    const char *key = weir_http_fields_find(fields, "Sec-WebSocket-Key");

    if (strcmp(method, "GET") != 0 || !says(fields, "Upgrade", "websocket") ||
        !says(fields, "Connection", "upgrade") || !says(fields, "Sec-WebSocket-Version", "13"))
        return weir_error_new(WEIR_FAILED_PRECONDITION,
                              "this address speaks WebSocket, version 13");
    if (!key || strlen(key) != KEY_SIZE)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "Sec-WebSocket-Key is not 16 bytes in base64");
    if (weir_http_fields_find(fields, "Transfer-Encoding") ||
        weir_http_fields_count(fields, "Content-Length") > says(fields, "Content-Length", "0"))
        return weir_error_new(WEIR_INVALID_ARGUMENT, "a WebSocket's request has no body");
    *proof = prove(key);
    return NULL;
}

/* ---- Heads ---- */

struct head {
    char *text;     /* a copy, cut up in place */
    char *words[3]; /* of the first line; the last has the rest of it */
    weir_http_fields fields;
    weir_http_field room[WEIR_HTTP_FIELDS_MAX];
};

size_t weir_websocket_measure_head(weir_bytes bytes)
{
    const uint8_t *end = bytes.size ? memmem(bytes.data, bytes.size, "\r\n\r\n", 4) : NULL;
    return end ? (size_t)(end + 4 - bytes.data) : 0;
}

/* Ends the text at `separator`, and moves past that. NULL if there is none. */
static char *take_until(char **cursor, const char *separator)
{
    char *start = *cursor, *end = strstr(start, separator);

    if (!end)
        return NULL;
    *end = '\0';
    *cursor = end + strlen(separator);
    return start;
}

static bool parse_field(struct head *head, char *line)
{
    const char *name = take_until(&line, ":");

    if (!name || !weir_http_is_token(name) || !weir_http_is_value(line) ||
        head->fields.count == WEIR_HTTP_FIELDS_MAX)
        return false;
    for (size_t size = strlen(line); size > 0 && strchr(" \t", line[size - 1]);)
        line[--size] = '\0';
    head->room[head->fields.count++] = (weir_http_field){name, line + strspn(line, " \t")};
    return true;
}

/* The caller frees `text` either way. */
static bool parse_head(struct head *head, weir_bytes bytes)
{
    char *rest = head->text = memcpy(weir_alloc(bytes.size + 1), bytes.data, bytes.size);
    char *line = take_until(&rest, "\r\n");

    head->fields = (weir_http_fields){head->room, 0};
    if (!line || !weir_http_is_value(line) || !(head->words[0] = take_until(&line, " ")) ||
        !(head->words[1] = take_until(&line, " ")))
        return false;
    head->words[2] = line;
    while ((line = take_until(&rest, "\r\n")) && *line) {
        if (!parse_field(head, line))
            return false;
    }
    return line != NULL;
}

/* ---- The server's side ---- */

static weir_error *check_head(const weir_url *url, struct head *head, weir_websocket_proof *proof)
{
    char *path = head->words[1];

    if (strcmp(head->words[2], "HTTP/1.1") != 0 ||
        weir_http_fields_count(head->fields, "Host") != 1 ||
        weir_http_fields_count(head->fields, "Origin") > 1)
        return weir_error_new(WEIR_INVALID_ARGUMENT,
                              "a request needs HTTP/1.1, one Host, and at most one Origin");
    weir_error *error = weir_http_check_origin(url, head->fields);

    *strchrnul(path, '?') = '\0';
    if (!error && strcmp(url->path, "/") != 0 && strcmp(url->path, path) != 0)
        error = weir_error_new(WEIR_NOT_FOUND, "there is nothing at %.200s", path);
    return error ? error : weir_websocket_check_request(head->words[0], head->fields, proof);
}

static void write_refusal(weir_buffer *out, const weir_error *error)
{
    bool needs_upgrade = error->code == WEIR_FAILED_PRECONDITION;
    weir_buffer body = {0};

    weir_http_write_error(&body, error);
    weir_buffer_printf(out,
                       "HTTP/1.1 %d Refused\r\n%sConnection: close\r\n"
                       "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                       needs_upgrade ? 426 : weir_http_status_of(error->code),
                       needs_upgrade ? "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" : "",
                       body.size, weir_buffer_text(&body));
    weir_buffer_free(&body);
}

weir_error *weir_websocket_answer(const weir_url *url, weir_bytes head, weir_buffer *out)
{
    struct head request;
    weir_websocket_proof proof = {""};
    weir_error *error =
        parse_head(&request, head)
            ? check_head(url, &request, &proof)
            : weir_error_new(WEIR_INVALID_ARGUMENT, "the request is not HTTP, or is over %d bytes",
                             WEIR_WEBSOCKET_LONGEST_HEAD);
    if (error)
        write_refusal(out, error);
    else
        weir_buffer_printf(out,
                           "HTTP/1.1 101 Switching Protocols\r\n" UPGRADE_LINES
                           "Sec-WebSocket-Accept: %s\r\n%s\r\n",
                           proof.text,
                           says(request.fields, "Sec-WebSocket-Protocol", "rsocket")
                               ? "Sec-WebSocket-Protocol: rsocket\r\n"
                               : "");
    weir_free(request.text);
    return error;
}

/* ---- The client's ---- */

void weir_websocket_ask(const weir_url *url, weir_buffer *out, weir_websocket_proof *expected)
{
    const char *host = url->name && weir_http_is_value(url->name) ? url->name : url->host;
    uint64_t nonce[] = {weir_random(), weir_random()};
    weir_buffer key = {0};

    weir_base64_encode(&key, (const uint8_t *)nonce, sizeof nonce);
    *expected = prove(weir_buffer_text(&key));
    weir_buffer_printf(out, "GET %s HTTP/1.1\r\nHost: ", url->path);
    weir_buffer_printf(out, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, url->port);
    weir_buffer_printf(
        out, "\r\n" UPGRADE_LINES "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
        weir_buffer_text(&key));
    weir_buffer_free(&key);
}

static weir_error *check_acceptance(const struct head *head, const weir_websocket_proof *expected)
{
    const char *status = head->words[1];
    const char *proof = weir_http_fields_find(head->fields, "Sec-WebSocket-Accept");

    if (strcmp(status, "101") != 0)
        return weir_error_new(status[0] == '5' ? WEIR_UNAVAILABLE : WEIR_FAILED_PRECONDITION,
                              "the peer answered HTTP %.3s, in place of a WebSocket", status);
    if (!proof || strcmp(proof, expected->text) != 0)
        return weir_error_new(WEIR_FAILED_PRECONDITION, "the peer's Sec-WebSocket-Accept is wrong");
    return NULL;
}

weir_error *weir_websocket_check_response(weir_bytes head, const weir_websocket_proof *expected)
{
    struct head response;
    weir_error *error =
        parse_head(&response, head)
            ? check_acceptance(&response, expected)
            : weir_error_new(WEIR_FAILED_PRECONDITION, "the peer does not speak HTTP");

    weir_free(response.text);
    return error;
}
