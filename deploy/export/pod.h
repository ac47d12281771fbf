/* How a service looks inside a Kubernetes pod. Text lasts as long as the draft. */
#pragma once

#include "export/draft.h"

#define WEIR_POD_SECRET "/etc/weir/tls"
#define WEIR_POD_USER "65532"

/* ---- ports.c ---- */

enum {
    WEIR_POD_LISTEN_MAX = 8
};

typedef struct weir_pod_ports {
    weir_url urls[WEIR_POD_LISTEN_MAX + 2];
    size_t count;
    size_t for_dependants; /* this and the next are places in `urls` */
    size_t for_probes;
} weir_pod_ports;

/* What is in `listen` moves to every interface, with TLS unless the manifest says `plaintext`. */
weir_pod_ports weir_pod_plan_ports(const weir_manifest_service *service);
void weir_pod_refuse_ports(weir_draft *draft, const weir_manifest_service *service);

/* The URL by which other pods call the service, or NULL if there is none. */
const char *weir_pod_address(weir_draft *draft, const weir_manifest_service *service);

/* ---- image.c ---- */

typedef struct weir_pod_files {
    const char *directory; /* this and the next are paths in the image */
    const char *program;
    const char *outside; /* the program on this machine, if it must be brought into the image */
} weir_pod_files;

weir_pod_files weir_pod_place_files(weir_draft *draft, const weir_manifest_service *service);

/* Adds the Dockerfile, and says how to use it. `files` has a place for each service. */
void weir_pod_draft_image(weir_draft *draft, const char *image, const weir_pod_files *files);
