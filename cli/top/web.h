/* The page, and the data that it draws. */
#pragma once

#include "top/picture.h"

#include <jansson.h>

typedef struct weir_top_web weir_top_web;

/* Serves on loopback until `scope` ends, and prints where. Port 0 picks a free one. */
weir_error *weir_top_open_web(weir_scope *scope, unsigned port, weir_top_web **web);

/* Makes `picture`, which is only borrowed, the latest, and adds it to the history. */
void weir_top_show_on_web(weir_top_web *web, const weir_top_picture *picture);
