/* Errors as the Connect protocol shows them. */
#pragma once

#include <weir/error.h>
#include <weir/memory.h>

int weir_http_status_of(weir_code code);
const char *weir_http_code_name(weir_code code);

/* Appends {"code":"not_found","message":"..."}, on one line. */
void weir_http_write_error(weir_buffer *out, const weir_error *error);
