/* Codecs for streams of messages. weir/codecs.h says what holds for all codecs. A message that does
 * not decode fails the stream, with its number or line in the error. */
#pragma once

#include <weir/codecs.h>
#include <weir/message.h>

WEIR_BEGIN

/* Each message follows its size as a varint, as Java's writeDelimitedTo() has it. */
weir_flux *weir_flux_decode_delimited(weir_flux *source, const ProtobufCMessageDescriptor *type,
                                      size_t limit);
weir_flux *weir_flux_encode_delimited(weir_flux *source);

/* A message on each line, as JSON. Blank lines are passed over. */
weir_flux *weir_flux_decode_json_lines(weir_flux *source, const ProtobufCMessageDescriptor *type,
                                       size_t limit);
weir_flux *weir_flux_encode_json_lines(weir_flux *source);

WEIR_END
