/* trial.proto, served on the test's own loop over a real link. */
#pragma once

#include "support/process.h"
#include "trial.weir.h"

#include <weir/host.h>
#include <weir/weir.h>

struct trial {
    weir_host *host; /* NULL once it has stopped */
    bool ready;
    const char *url;
    weir_scope *scope;
    trial_trial *client; /* of this server, in `scope` */

    uint64_t noted;
    uint64_t open; /* streaming calls that have not been released */
    uint64_t produced;
    weir_trace trace; /* these two are of the latest call to Token */
    char tenant[32];

    trial_trial *upstream; /* for Relay */
    weir_flux *(*improvise)(weir_call *call, weir_flux *requests);
};

enum {
    TRIAL_IPC,
    TRIAL_TCP,
    TRIAL_SHM,
    TRIAL_TLS,
    TRIAL_LINKS
};

/* Serves, and connects a client. The loop must be on the real clock. */
void trial_start(struct trial *trial, int link, weir_limits limits);
void trial_stop(struct trial *trial);

/* Makes one call, so that whatever was sent before it has been handled. */
void trial_round_trip(struct trial *trial);

/* `size` bytes, up to 33 MiB, of which byte k is k % 256. */
ProtobufCBinaryData trial_payload(size_t size);

/* Items with ids from 0, each of which adds one to `*made` unless that is NULL. */
weir_flux *trial_items(int64_t count, uint64_t *made);

/* Subscribes on the test's loop. */
weir_probe *trial_watch(weir_flux *flux, int64_t demand);

/* Waits for a stream to complete, checks that it had `count` items with ids from 0 and payloads of
 * `size`, and frees the probe. */
void trial_expect_items(weir_probe *probe, size_t count, size_t size);

/* Waits for a stream to fail with `code` and a message that holds `part`, and frees the probe. */
void trial_expect_error(weir_probe *probe, weir_code code, const char *part);

/* Waits for the one item of a call, which lasts until the loop is freed. */
weir_value trial_reply(weir_mono *call);

void run_for(weir_time duration);
