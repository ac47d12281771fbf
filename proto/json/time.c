/* google.protobuf.Timestamp, "1972-01-01T10:00:20.021Z", and Duration, "1.5s". */
#include <stdlib.h>
#include <time.h>

#include "json/read.h"
#include "json/write.h"

enum {
    NANOS = 1000000000
};

#define FIRST_SECOND INT64_C(-62135596800) /* of the year 1 */
#define LAST_SECOND INT64_C(253402300799)  /* of the year 9999 */
#define LONGEST INT64_C(315576000000)      /* 10,000 years */

struct moment {
    int64_t seconds;
    int32_t nanos;
};

static struct moment load(const ProtobufCMessageDescriptor *type, const ProtobufCMessage *message)
{
    return (struct moment){*(const int64_t *)weir_field_member(message, &type->fields[0]),
                           *(const int32_t *)weir_field_member(message, &type->fields[1])};
}

static bool store(ProtobufCMessage *message, struct moment moment)
{
    *(int64_t *)weir_field_member(message, &message->descriptor->fields[0]) = moment.seconds;
    *(int32_t *)weir_field_member(message, &message->descriptor->fields[1]) = moment.nanos;
    return true;
}

static bool is_timestamp(struct moment moment)
{
    return moment.seconds >= FIRST_SECOND && moment.seconds <= LAST_SECOND && moment.nanos >= 0 &&
           moment.nanos < NANOS;
}

static bool is_duration(struct moment moment)
{
    bool signs_differ =
        (moment.seconds < 0 && moment.nanos > 0) || (moment.seconds > 0 && moment.nanos < 0);
    return moment.seconds >= -LONGEST && moment.seconds <= LONGEST && moment.nanos > -NANOS &&
           moment.nanos < NANOS && !signs_differ;
}

/* ---- Writing ---- */

/* With no digits, or 3, 6 or 9. */
static void write_fraction(weir_buffer *out, int32_t nanos)
{
    int digits = 9;
    for (; digits > 0 && nanos % 1000 == 0; digits -= 3)
        nanos /= 1000;
    if (digits > 0)
        weir_buffer_printf(out, ".%0*d", digits, nanos);
}

bool weir_json_write_timestamp(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                               const ProtobufCMessage *message)
{
    struct moment moment = load(type, message);
    struct tm date;
    if (!is_timestamp(moment) || !gmtime_r(&(time_t){moment.seconds}, &date))
        return weir_json_cannot_write(writer, "a Timestamp must lie in the years 1 to 9999, with "
                                              "nanos from 0 to 999999999");
    weir_buffer_printf(writer->out, "\"%04d-%02d-%02dT%02d:%02d:%02d", date.tm_year + 1900,
                       date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec);
    write_fraction(writer->out, moment.nanos);
    return weir_json_put(writer, "Z\"");
}

bool weir_json_write_duration(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                              const ProtobufCMessage *message)
{
    struct moment moment = load(type, message);
    if (!is_duration(moment))
        return weir_json_cannot_write(writer, "a Duration must be within 10,000 years, with nanos "
                                              "under a second and of the same sign");
    weir_buffer_printf(writer->out, "\"%s%lld", moment.seconds < 0 || moment.nanos < 0 ? "-" : "",
                       llabs(moment.seconds));
    write_fraction(writer->out, abs(moment.nanos));
    return weir_json_put(writer, "s\"");
}

/* ---- Reading: each step takes from the front of the text, and a bad one spoils the rest. ---- */

struct cursor {
    weir_json_text rest;
    bool bad;
};

static bool take_one(struct cursor *cursor, const char *choices)
{
    if (cursor->rest.size == 0 || *cursor->rest.data == '\0' ||
        !strchr(choices, *cursor->rest.data))
        return false;
    cursor->rest = (weir_json_text){cursor->rest.data + 1, cursor->rest.size - 1};
    return true;
}

static int64_t take_digits(struct cursor *cursor, int least, int most, int *count)
{
    int64_t number = 0;
    for (*count = 0; *count < most && take_one(cursor, "0123456789"); ++*count)
        number = number * 10 + (cursor->rest.data[-1] - '0');
    cursor->bad |= *count < least;
    return number;
}

/* One of the `separators`, unless there are none, and then a number of `width` digits. */
static int take_part(struct cursor *cursor, const char *separators, int width, int least, int most)
{
    int count;
    cursor->bad |= *separators && !take_one(cursor, separators);
    int part = (int)take_digits(cursor, width, width, &count);
    cursor->bad |= part < least || part > most;
    return part;
}

static int32_t take_fraction(struct cursor *cursor)
{
    int count = 9;
    int64_t nanos = take_one(cursor, ".") ? take_digits(cursor, 1, 9, &count) : 0;
    for (; count < 9; count++)
        nanos *= 10;
    return (int32_t)nanos;
}

static int take_offset(struct cursor *cursor)
{
    if (take_one(cursor, "Zz"))
        return 0;
    int sign = cursor->rest.size > 0 && *cursor->rest.data == '-' ? -1 : 1;
    int hours = take_part(cursor, "+-", 2, 0, 23);
    return sign * (hours * 3600 + take_part(cursor, ":", 2, 0, 59) * 60);
}

static int64_t take_date(struct cursor *cursor)
{
    struct tm date = {0};
    date.tm_year = take_part(cursor, "", 4, 0, 9999) - 1900;
    date.tm_mon = take_part(cursor, "-", 2, 1, 12) - 1;
    int day = date.tm_mday = take_part(cursor, "-", 2, 1, 31);
    date.tm_hour = take_part(cursor, "Tt", 2, 0, 23);
    date.tm_min = take_part(cursor, ":", 2, 0, 59);
    date.tm_sec = take_part(cursor, ":", 2, 0, 59);
    int64_t seconds = timegm(&date);
    cursor->bad |= date.tm_mday != day; /* the month is shorter */
    return seconds;
}

bool weir_json_read_timestamp(weir_scanner *scanner, ProtobufCMessage *timestamp)
{
    weir_json_text text;
    if (!weir_scanner_string(scanner, &text))
        return false;
    struct cursor cursor = {text};
    struct moment moment = {.seconds = take_date(&cursor)};
    moment.nanos = take_fraction(&cursor);
    moment.seconds -= take_offset(&cursor);
    if (cursor.bad || cursor.rest.size > 0 || !is_timestamp(moment))
        return weir_scanner_refuse(scanner, "\"%.*s\" is not a time such as 2024-05-31T17:00:00Z",
                                   WEIR_JSON_SHOWN(text));
    return store(timestamp, moment);
}

bool weir_json_read_duration(weir_scanner *scanner, ProtobufCMessage *duration)
{
    weir_json_text text;
    if (!weir_scanner_string(scanner, &text))
        return false;
    struct cursor cursor = {text};
    int count;
    int sign = take_one(&cursor, "-") ? -1 : 1;
    struct moment moment = {.seconds = sign * take_digits(&cursor, 1, 18, &count)};
    moment.nanos = sign * take_fraction(&cursor);
    if (cursor.bad || !take_one(&cursor, "s") || cursor.rest.size > 0 || !is_duration(moment))
        return weir_scanner_refuse(scanner, "\"%.*s\" is not a duration such as 1.5s",
                                   WEIR_JSON_SHOWN(text));
    return store(duration, moment);
}
