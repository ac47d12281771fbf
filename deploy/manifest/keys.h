/* The steps of loading a manifest. Each records its mistakes in the document. */
#pragma once

#include "manifest/document.h"
#include "manifest/manifest.h"

/* Fills in what the file says, in the file's order. */
void weir_manifest_read_keys(weir_manifest *manifest, const weir_field *root);

/* Checks what a service's keys must agree on, and completes its addresses. */
void weir_manifest_settle(weir_document *document, const weir_manifest *manifest,
                          weir_manifest_service *service);

/* Finds a fixed address that is given twice. */
void weir_manifest_refuse_shared_addresses(weir_document *document, const weir_manifest *manifest);

/* Resolves `needs`, and sorts the services by them. */
void weir_manifest_order(weir_document *document, weir_manifest *manifest);
