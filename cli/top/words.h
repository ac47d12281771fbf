/* Figures and names, as people read them. */
#pragma once

#include <weir/scope.h>

/* Returned by value, so that several fit in one printf. NAN becomes "-". */
typedef struct weir_top_figure {
    char text[16];
} weir_top_figure;

weir_top_figure weir_top_count(double count);     /* 0.5, 12, 3.4k, 120M */
weir_top_figure weir_top_bytes(double bytes);     /* 512, 3.4K, 120M */
weir_top_figure weir_top_seconds(double seconds); /* 80us, 1.2ms, 15s */
weir_top_figure weir_top_percent(double share);

/* A copy in `scope`, with "?" for each control character and for what is not UTF-8. */
const char *weir_top_clean(weir_scope *scope, const char *text);

/* "Get", within "shop.Orders.Get". */
const char *weir_top_short_name(const char *method);
