/* The file of a listening Unix socket.
 *
 * Left to itself, nng deletes a regular file that is in the way, and on closing unlinks the path
 * even if a newer listener has bound it. So nng only ever sees a unique name beside the real one,
 * and the socket is renamed into place once it is private and listening. */
#pragma once

#include <weir/error.h>

#include <sys/stat.h>

typedef struct weir_socket_file {
    int directory;
    char *name;
    char temporary[32];
    bool placed;
    struct stat ours;
} weir_socket_file;

/* Gives the URL for nng to bind, which the caller frees. Close the file even if this fails. */
weir_error *weir_socket_file_open(weir_socket_file *file, const char *path, char **nng_url);

/* Moves the bound socket to `path`. It replaces nothing but a socket that nobody listens on. */
weir_error *weir_socket_file_place(weir_socket_file *file, const char *path);

/* Removes the file if it is still ours, so that nobody else connects. */
void weir_socket_file_remove(weir_socket_file *file);

/* Follows the closing of nng's listener. */
void weir_socket_file_close(weir_socket_file *file);
