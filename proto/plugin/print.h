/* Writes C. Each weir_print_* function appends one part of a generated file. */
#pragma once

#include "plugin/model.h"

#define weir_print weir_buffer_printf

/* Writes nothing for "". */
void weir_print_comment(weir_buffer *out, const char *indent, const char *comment);

/* A string literal. */
const char *weir_c_string(const void *bytes, size_t size);

/* The type of one element, ready for a name to follow: "int32_t ", "const char *". */
const char *weir_c_type(const weir_model_field *field);

/* An initialiser for one element of a singular field: its default. */
const char *weir_c_default(const weir_model_message *message, const weir_model_field *field);

/* The array that holds a string or bytes field's declared default; NULL if it has none. */
const char *weir_c_default_array(const weir_model_message *message, const weir_model_field *field);

/* In the header. */
void weir_print_types(weir_buffer *out, const weir_model_file *file);
void weir_print_helpers(weir_buffer *out, weir_model *model, const weir_model_message *message);
void weir_print_service_api(weir_buffer *out, const weir_model_service *service);

/* In the source file. */
void weir_print_descriptors(weir_buffer *out, const weir_model_file *file);
void weir_print_service_tables(weir_buffer *out, const weir_model_file *file,
                               const weir_model_service *service);

/* A service for a new project to start from: a handler for each method, and their table. */
void weir_print_skeleton(weir_buffer *out, const weir_model *model,
                         const weir_model_file *const *files, size_t count);
