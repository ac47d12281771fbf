#include "json/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

struct decimal {
    uint64_t digits;
    int exponent;
};

char *weir_format_unsigned(char *out, uint64_t number)
{
    char digits[20];
    char *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return mempcpy(out, first, (size_t)(digits + sizeof digits - first));
}

/* Finds the digits with integers alone, for reals from about 1e-6 to 4e15.
 *
 * The real is mantissa / 2^shift. Decimals with `places` places lie no closer together than reals
 * do, so at most one of them reads back as this real, and any shorter answer is that one with its
 * zeros dropped. If there is none, one more place is enough. */
static bool find_exactly(double real, int bits, struct decimal *found)
{
    enum {
        MOST_SHIFT = 72
    }; /* which keeps the products within 128 bits */
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(real, &exponent) * (double)(1ULL << bits));
    int shift = bits - exponent;
    if (shift < 1 || shift > MOST_SHIFT)
        return false;

    int places = shift * 1233 >> 12; /* times log10(2) */
    wide power = 1;
    for (int i = 0; i < places; i++)
        power *= 10;
    bool power_of_two = (mantissa & (mantissa - 1)) == 0; /* the real below is twice as close */
    for (int last = places + !power_of_two; places <= last; places++, power *= 10) {
        wide scaled = mantissa * power;
        wide just_under_half = ((wide)1 << (shift - 1)) - 1;
        wide digits =
            (scaled + just_under_half + (scaled >> shift & 1)) >> shift; /* ties to even */
        wide back = digits << shift;
        if ((back >= scaled ? back - scaled : (scaled - back) << power_of_two) * 2 < power) {
            *found = (struct decimal){(uint64_t)digits, -places};
            return true;
        }
    }
    return false;
}

static struct decimal round_to(double real, int precision)
{
    char text[WEIR_NUMBER_ROOM];
    (void)snprintf(text, sizeof text, "%.*e", precision - 1, real);
    struct decimal rounded = {0};
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (*at >= '0' && *at <= '9')
            rounded.digits = rounded.digits * 10 + (uint64_t)(*at - '0');
    }
    rounded.exponent = (int)strtol(at + 1, NULL, 10) - (precision - 1);
    return rounded;
}

static bool reads_back(struct decimal decimal, double real, bool narrow)
{
    char text[WEIR_NUMBER_ROOM];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    double read = weir_strtod(text);
    return (narrow ? (float)read : read) == real;
}

/* At a power of two, the decimal above may read back where the nearest, below, does not. */
static struct decimal find_by_trial(double real, bool narrow)
{
    bool subnormal = real < (narrow ? FLT_MIN : DBL_MIN);
    for (int precision = subnormal ? 1 : narrow ? FLT_DIG : DBL_DIG;; precision++) {
        struct decimal decimal = round_to(real, precision);
        for (int tries = 0; tries < 2; tries++, decimal.digits++) {
            if (reads_back(decimal, real, narrow))
                return decimal;
        }
    }
}

static char *write_zeros(char *out, int count)
{
    return (char *)memset(out, '0', (size_t)count) + count;
}

/* As JavaScript would. `point` is how many digits come before the decimal point. */
static char *lay_out(char *out, const char *digits, int count, int point)
{
    if (point >= count && point <= 21)
        return write_zeros(mempcpy(out, digits, (size_t)count), point - count);
    if (point <= 0 && point > -6)
        return mempcpy(write_zeros(mempcpy(out, "0.", 2), -point), digits, (size_t)count);

    bool scientific = point <= 0 || point > 21;
    int before = scientific ? 1 : point;
    out = mempcpy(out, digits, (size_t)before);
    if (count > before)
        out = mempcpy(mempcpy(out, ".", 1), digits + before, (size_t)(count - before));
    if (!scientific)
        return out;
    return weir_format_unsigned(mempcpy(out, point > 0 ? "e+" : "e-", 2), (uint64_t)abs(point - 1));
}

char *weir_format_real(char *out, double real, bool narrow)
{
    if (real == 0) /* many parsers read "-0" as the integer 0 */
        return signbit(real) ? mempcpy(out, "-0.0", 4) : mempcpy(out, "0", 1);
    if (real < 0)
        *out++ = '-';
    struct decimal decimal;
    if (!find_exactly(fabs(real), narrow ? FLT_MANT_DIG : DBL_MANT_DIG, &decimal))
        decimal = find_by_trial(fabs(real), narrow);
    for (; decimal.digits % 10000 == 0; decimal.exponent += 4)
        decimal.digits /= 10000;
    for (; decimal.digits % 10 == 0; decimal.exponent++)
        decimal.digits /= 10;

    char digits[WEIR_NUMBER_ROOM];
    int count = (int)(weir_format_unsigned(digits, decimal.digits) - digits);
    return lay_out(out, digits, count, count + decimal.exponent);
}
