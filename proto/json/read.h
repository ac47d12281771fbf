/* The parts of the JSON decoder. */
#pragma once

#include "json/scanner.h"

/* Reads a message in its own form, which for most is an object. */
bool weir_json_read_message(weir_scanner *scanner, ProtobufCMessage *message);

/* Reads an object of the message's fields. `in_any` passes over the member "@type". */
bool weir_json_read_fields(weir_scanner *scanner, ProtobufCMessage *message, bool in_any);

/* Reads a field's whole value: an array, a map or one element. */
bool weir_json_read_field(weir_scanner *scanner, ProtobufCMessage *message,
                          const weir_field *field);

/* Reads an element that is not a message. */
bool weir_json_read_scalar(weir_scanner *scanner, const weir_field *field, void *element);

bool weir_json_parse_key(weir_scanner *scanner, weir_json_text text, const weir_field *key,
                         void *element);

/* The forms of well-known types. */
bool weir_json_read_any(weir_scanner *scanner, ProtobufCMessage *any);
bool weir_json_read_value(weir_scanner *scanner, ProtobufCMessage *value);
bool weir_json_read_timestamp(weir_scanner *scanner, ProtobufCMessage *timestamp);
bool weir_json_read_duration(weir_scanner *scanner, ProtobufCMessage *duration);
bool weir_json_read_field_mask(weir_scanner *scanner, ProtobufCMessage *mask);
