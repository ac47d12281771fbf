#include "witness.h"
#include "parcel.weir.h"

#include <inttypes.h>

struct witness witness;

static char asked[256], shown[sizeof asked];

void meddle(void)
{
    if (witness.meddle)
        witness.meddle();
}

static void on_subscribe(void *context)
{
    witness.running++;
    witness.subscriptions++;
    meddle();
}

static void on_request(void *context, int64_t count)
{
    size_t used = strlen(asked);
    if (used + 24 > sizeof asked)
        return;
    if (count == WEIR_UNBOUNDED)
        snprintf(asked + used, sizeof asked - used, " all");
    else
        snprintf(asked + used, sizeof asked - used, " %" PRId64, count);
}

static void on_end(void *context, weir_signal ending)
{
    witness.running--;
}

weir_flux *witnessed(weir_flux *source)
{
    return weir_flux_tap(
        source, &(weir_tap){.subscribe = on_subscribe, .request = on_request, .finally = on_end});
}

const char *requests(void)
{
    snprintf(shown, sizeof shown, "%s", asked[0] ? asked + 1 : "");
    asked[0] = '\0';
    return shown;
}

static char letter_for(int64_t id)
{
    return (char)('a' + id % 26);
}

static void wrap(void *context, weir_value id, weir_sink *out)
{
    char label[] = {letter_for(weir_as_int(id)), '\0'};
    Rules__Parcel parcel = RULES_PARCEL(.id = weir_as_int(id), .label = label);

    witness.produced++;
    meddle();
    weir_emit(out, weir_message(&parcel));
    explicit_bzero(label, sizeof label);
    explicit_bzero(&parcel, sizeof parcel);
}

weir_flux *parcels(weir_flux *ids)
{
    return weir_flux_map(witnessed(ids), wrap, NULL);
}

int64_t inspect(weir_value item)
{
    const weir_type *type = weir_type_of(item);
    int64_t sum = 0;

    if (type == &weir_message_type) {
        const Rules__Parcel *parcel = (const Rules__Parcel *)weir_message_of(item);
        if (!parcel->base.descriptor || parcel->label[0] != letter_for(parcel->id))
            ck_abort_msg("a parcel was read after its callback had returned");
        return parcel->id;
    }
    for (size_t i = 0; type == &weir_list_type && i < weir_as_list(item).count; i++)
        sum += inspect(weir_list_at(item, i));
    for (size_t i = 0; type == &weir_dict_type && i < weir_dict_count(weir_as_dict(item)); i++)
        sum += inspect(weir_dict_key_at(weir_as_dict(item), i)) +
               inspect(weir_dict_value_at(weir_as_dict(item), i));
    return sum;
}

weir_flux *endless(void)
{
    return weir_flux_range(0, INT64_MAX);
}

weir_flux *failing(weir_flux *source, weir_code code)
{
    return weir_flux_concat(source, weir_flux_error(code, "it broke"));
}

weir_flux *ticks(int period_ms, int64_t count)
{
    return weir_flux_take(weir_flux_interval(WEIR_MS(period_ms)), count);
}

void modulo(void *divisor, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(item) % (intptr_t)divisor));
}

bool is_below(void *limit, weir_value item)
{
    return weir_as_int(item) < (intptr_t)limit;
}
