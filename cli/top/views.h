/* The ways to show a picture. */
#pragma once

#include "top/picture.h"

#include <jansson.h>

/* Appends the verdict and the tables. It needs 80 columns, and gives any more to the names. */
void weir_top_write_tables(weir_buffer *out, const weir_top_picture *picture, int columns,
                           bool has_colour);

/* The caller owns the result. Every key is always there, with null for what is not known. */
json_t *weir_top_as_json(const weir_top_picture *picture);

/* Likewise, for the page: the traffic between each two services, where a caller of null stands for
 * all that are not watched; and one point of each service's plots. */
json_t *weir_top_links_as_json(const weir_top_picture *picture);
json_t *weir_top_sample_as_json(const weir_top_picture *picture);

json_t *weir_top_number(double figure); /* null for NAN */

/* Appends `json`, which is consumed, as one line. */
void weir_top_write_json(weir_buffer *out, json_t *json);
