/* libcurl's multi handle on a loop. It lasts until its client has gone and its transfers have
 * ended. */
#pragma once

#include "flux/operator.h"

#include <weir/http_client.h>

#include <curl/curl.h>

typedef struct weir_engine weir_engine;

struct weir_http_client {
    weir_references references; /* its owner's, and one for each recipe */
    weir_loop *loop;
    weir_http_client_options options; /* with the defaults filled in */

    /* For the loop's thread. */
    weir_engine *engines; /* opened as requests need them */
    size_t transfers;
    bool is_closed;
};

void weir_http_client_unref(weir_http_client *client);

/* The start of a stage that makes one request. libcurl's callbacks must not re-enter libcurl, as
 * a subscriber might, so they only note what happened and schedule the stage. */
typedef struct weir_transfer {
    weir_stage stage;
    CURL *easy;
    weir_engine *engine; /* while it is added */
    bool is_done;
    CURLcode result;
} weir_transfer;

/* Starts `transfer->easy`. When it is done, the engine says so and schedules the stage. */
weir_error *weir_engine_add(weir_http_client *client, weir_transfer *transfer);

/* Harmless if it is not added. */
void weir_engine_remove(weir_transfer *transfer);
