/* Numbers as text, whatever the program's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WEIR_NUMBER_ROOM = 32
};

/* Each writes up to WEIR_NUMBER_ROOM bytes, with no NUL, and returns their end. A real is finite,
 * and gets the fewest digits that read back as the same double or, if `narrow`, the same float. */
char *weir_format_unsigned(char *out, uint64_t number);
char *weir_format_real(char *out, double real, bool narrow);

/* A JSON number: digits times ten to the exponent. */
typedef struct weir_number {
    const char *text;
    size_t length;
    uint64_t digits; /* with no zero at the end */
    int64_t exponent;
    bool negative;
    bool too_many_digits; /* for `digits` to hold */
} weir_number;

/* Reads the number that starts at `text`, if one does. */
bool weir_number_scan(const char *text, const char *end, weir_number *number);

/* False if it is not whole, or needs more than 64 bits. */
bool weir_number_magnitude(const weir_number *number, uint64_t *magnitude);

/* The nearest double, which may be infinite. */
double weir_number_real(const weir_number *number);

double weir_strtod(const char *text);
