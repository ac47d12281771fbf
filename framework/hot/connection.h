/* One run of a shared source: a subscription in the owner's scope that feeds an emitter. */
#pragma once

#include "hot/anchor.h"
#include "hot/emitter.h"

typedef struct weir_hot_connection {
    weir_remote remote;
    weir_references references;
    weir_anchor *anchor;
    weir_emitter *emitter;
    _Atomic weir_time ended_at; /* on the owner's clock, or WEIR_FOREVER */
    atomic_bool failed;

    /* Under the connectable's lock. */
    bool has_started;
    size_t holders;     /* the subscribers that have chosen it */
    size_t subscribers; /* those of them that are listening */
} weir_hot_connection;

/* Any thread. The caller owns a reference, and a running source has another. */
weir_hot_connection *weir_hot_connection_new(weir_anchor *anchor, size_t history);
void weir_hot_connection_unref(weir_hot_connection *connection);

/* Consumes `source`. weir_remote_cancel() stops it. */
void weir_hot_connection_start(weir_hot_connection *connection, weir_flux *source);
