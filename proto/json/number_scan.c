#include "json/number.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <weir/memory.h>

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

static bool scale(uint64_t *digits, int64_t places)
{
    for (; places > 0 && *digits; places--) {
        if (__builtin_mul_overflow(*digits, 10, digits))
            return false;
    }
    return true;
}

/* Zeros are only counted, in `exponent`, until another digit follows them. */
static const char *scan_digits(const char *at, const char *end, weir_number *number)
{
    for (; is_digit(at, end); at++) {
        number->exponent++;
        if (*at == '0' || number->too_many_digits)
            continue;
        number->too_many_digits =
            !scale(&number->digits, number->exponent) ||
            __builtin_add_overflow(number->digits, (uint64_t)(*at - '0'), &number->digits);
        number->exponent = 0;
    }
    return at;
}

/* NULL if there are no digits. */
static const char *scan_exponent(const char *at, const char *end, weir_number *number)
{
    const int64_t enough = INT64_C(1) << 40;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (!is_digit(at, end))
        return NULL;
    int64_t exponent = 0;
    for (; is_digit(at, end); at++)
        exponent = exponent < enough ? exponent * 10 + (*at - '0') : enough;
    number->exponent += negative ? -exponent : exponent;
    return at;
}

bool weir_number_scan(const char *text, const char *end, weir_number *number)
{
    *number = (weir_number){.text = text, .negative = text < end && *text == '-'};
    const char *at = text + number->negative;
    if (!is_digit(at, end) || (*at == '0' && is_digit(at + 1, end)))
        return false;
    at = scan_digits(at, end, number);
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, number);
        if (at == fraction)
            return false;
        number->exponent -= at - fraction;
    }
    if (at < end && (*at == 'e' || *at == 'E'))
        at = scan_exponent(at + 1, end, number);
    number->length = at ? (size_t)(at - text) : 0;
    return at;
}

bool weir_number_magnitude(const weir_number *number, uint64_t *magnitude)
{
    *magnitude = number->digits;
    return !number->too_many_digits && (number->exponent >= 0 || number->digits == 0) &&
           scale(magnitude, number->exponent);
}

double weir_number_real(const weir_number *number)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    size_t places = (size_t)llabs(number->exponent);
    if (!number->too_many_digits && number->digits < 1ULL << 53 && places < WEIR_COUNT(powers)) {
        /* Both operands are exact, so the one rounding is the right one. */
        double digits = number->negative ? -(double)number->digits : (double)number->digits;
        return number->exponent < 0 ? digits / powers[places] : digits * powers[places];
    }
    char *text = memcpy(weir_alloc(number->length + 1), number->text, number->length);
    double real = weir_strtod(text);
    weir_free(text);
    return real;
}

static locale_t plain_locale;

static void open_plain_locale(void)
{
    plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

double weir_strtod(const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_plain_locale);
    return strtod_l(text, NULL, plain_locale);
}
