/* Dictionaries and sets, as weir_flux_collect_map() and weir_flux_collect_set() make them. They are
 * immutable, and list their keys in the order they first came. What is read from one is borrowed
 * from it. */
#pragma once

#include <weir/value.h>

WEIR_BEGIN

typedef struct weir_dict weir_dict;

extern const weir_type weir_dict_type;

/* Given a value of another type, this fails the stream and returns an empty dictionary. */
const weir_dict *weir_as_dict(weir_value value);

size_t weir_dict_count(const weir_dict *dict);
bool weir_dict_has(const weir_dict *dict, weir_value key);
weir_value weir_dict_get(const weir_dict *dict, weir_value key); /* none, if it has no such key */

/* Past the end, these give none. */
weir_value weir_dict_key_at(const weir_dict *dict, size_t index);
weir_value weir_dict_value_at(const weir_dict *dict, size_t index);

WEIR_END
