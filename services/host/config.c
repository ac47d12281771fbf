/* Configuration values, which are environment variables. */
#include "host/lifeline.h"

#include <weir/service.h>

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *weir_config(const char *key, const char *fallback)
{
    char *variable = weir_environment_name(WEIR_ENV_CONFIG, key);
    const char *value = getenv(variable);

    weir_free(variable);
    return value ? value : fallback;
}

/* Whether a number was read, and only white space follows, such as the CR of a Windows line. */
static bool is_whole(const char *text, const char *end)
{
    return end != text && end[strspn(end, " \t\r\n")] == '\0';
}

static weir_error *malformed(const char *key, const char *text, const char *expected)
{
    return weir_error_new(WEIR_INVALID_ARGUMENT, "the configuration value %s is '%s', not %s", key,
                          text, expected);
}

weir_error *weir_config_int(const char *key, int64_t *value)
{
    const char *text = weir_config(key, NULL);
    if (!text)
        return NULL;

    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno != 0 || !is_whole(text, end))
        return malformed(key, text, "a whole number");
    *value = number;
    return NULL;
}

weir_error *weir_config_double(const char *key, double *value)
{
    const char *text = weir_config(key, NULL);
    if (!text)
        return NULL;

    char *end;
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (!isfinite(number) || !is_whole(text, end))
        return malformed(key, text, "a number");
    *value = number;
    return NULL;
}
