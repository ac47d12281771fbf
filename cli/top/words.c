#include "top/words.h"

#include "core/utf8.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_TEXT = 400 /* in bytes; the rest is cut */
};

/* At most three characters of number, and then one of `units`, which end with NULL. */
static weir_top_figure scaled(double amount, double step, const char *const *units)
{
    weir_top_figure figure = {"-"};
    if (!isfinite(amount))
        return figure;

    for (; amount >= 999.5 && units[1]; units++)
        amount /= step;
    bool has_tenths = amount < 9.95 && fabs(amount - round(amount)) >= 0.05;
    snprintf(figure.text, sizeof figure.text, "%.*f%s", has_tenths, fmin(amount, 1e6), *units);
    return figure;
}

weir_top_figure weir_top_count(double count)
{
    return scaled(count, 1000, (const char *[]){"", "k", "M", "G", "T", NULL});
}

weir_top_figure weir_top_bytes(double bytes)
{
    return scaled(bytes, 1024, (const char *[]){"", "K", "M", "G", "T", NULL});
}

weir_top_figure weir_top_seconds(double seconds)
{
    return scaled(seconds * 1e6, 1000, (const char *[]){"us", "ms", "s", NULL});
}

weir_top_figure weir_top_percent(double share)
{
    return scaled(round(share * 100), 1, (const char *[]){"%", NULL});
}

static bool is_control(const unsigned char *character)
{
    return character[0] < ' ' || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0);
}

const char *weir_top_clean(weir_scope *scope, const char *text)
{
    const char *end = text + strnlen(text, LONGEST_TEXT);
    char *copy = weir_scope_alloc(scope, (size_t)(end - text) + 1);

    for (char *out = copy; text < end;) {
        size_t length = weir_utf8_length(text, end);
        if (length == 0 || is_control((const unsigned char *)text))
            *out++ = '?';
        else
            out = mempcpy(out, text, length);
        text += length ? length : 1;
    }
    return copy;
}

const char *weir_top_short_name(const char *method)
{
    const char *dot = strrchr(method, '.');
    return dot ? dot + 1 : method;
}
