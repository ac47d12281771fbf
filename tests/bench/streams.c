/* bench-streams SECONDS ROW...: the in-process rows, as peers/Streams.java has them.
 * Prints one line of JSON: for each row, the items of its source per second. */
#include <weir/loop.h>
#include <weir/operators.h>
#include <weir/threads.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS ((int64_t)1000000)
#define SUM_OF_ITEMS (ITEMS * (ITEMS - 1) / 2)

static weir_loop *loop, *other_loop;

static void add_one(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(item) + 1));
}

static void double_it(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(item) * 2));
}

static bool is_even(void *context, weir_value item)
{
    return weir_as_int(item) % 2 == 0;
}

static void add(void *context, weir_value total, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(total) + weir_as_int(item)));
}

static void accumulate(void *total, weir_value item)
{
    *(int64_t *)total += weir_as_int(item);
}

static weir_flux *integers(void)
{
    return weir_flux_range(0, ITEMS);
}

static weir_flux *summed(void *context, weir_flux *items)
{
    return weir_mono_as_flux(weir_flux_reduce(items, weir_int(0), add, NULL));
}

/* Runs `flux` to its end, and adds its items up. */
static int64_t total_of(weir_flux *flux)
{
    int64_t total = 0;
    weir_flux_subscribe(flux, weir_loop_scope(loop),
                        &(weir_subscriber){.context = &total, .next = accumulate});
    weir_loop_run(loop);
    return total;
}

static int64_t chain(void)
{
    weir_flux *evens = weir_flux_filter(weir_flux_map(integers(), add_one, NULL), is_even, NULL);
    return total_of(summed(NULL, weir_flux_map(evens, double_it, NULL)));
}

static weir_flux *two_from(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_range(weir_as_int(item), 2);
}

static int64_t flat_map(void)
{
    return total_of(weir_flux_flat_map(integers(), two_from, NULL));
}

static int64_t concat_map(void)
{
    return total_of(weir_flux_concat_map(integers(), two_from, NULL));
}

static int64_t zip(void)
{
    return total_of(weir_flux_zip_with(integers(), integers(), add, NULL));
}

static void one_of_16(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(item) & 15));
}

static weir_flux *size_of_group(void *context, weir_value group, weir_scope *scope)
{
    return weir_mono_as_flux(weir_flux_count(weir_as_flux(group)));
}

static int64_t group_by(void)
{
    weir_flux *groups = weir_flux_group_by(integers(), one_of_16, NULL);
    return total_of(weir_flux_flat_map(groups, size_of_group, NULL));
}

static void size_of_list(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int((int64_t)weir_as_list(item).count));
}

static int64_t buffer(void)
{
    return total_of(weir_flux_map(weir_flux_buffer(integers(), 64), size_of_list, NULL));
}

static int64_t threads(void)
{
    if (!other_loop)
        other_loop = weir_loop_start("other");
    return total_of(weir_flux_publish_on(integers(), other_loop, summed, NULL));
}

static weir_mono *just_it(void *context, weir_value item, weir_scope *scope)
{
    return weir_mono_just(item);
}

static int64_t build(void)
{
    int64_t total = 0;
    for (int64_t i = 0; i < ITEMS; i++) {
        weir_mono *mono = weir_mono_map(weir_mono_just(weir_int(i)), add_one, NULL);
        mono = weir_mono_map(weir_mono_flat_map(mono, just_it, NULL), double_it, NULL);
        weir_mono_subscribe(mono, weir_loop_scope(loop),
                            &(weir_subscriber){.context = &total, .next = accumulate});
    }
    return total;
}

static const struct row {
    const char *name;
    int64_t (*run)(void);
    int64_t total;
} rows[] = {
    {"chain", chain, (ITEMS / 2 + 1) * ITEMS},
    {"flat_map", flat_map, 2 * SUM_OF_ITEMS + ITEMS},
    {"concat_map", concat_map, 2 * SUM_OF_ITEMS + ITEMS},
    {"zip", zip, 2 * SUM_OF_ITEMS},
    {"group_by", group_by, ITEMS},
    {"buffer", buffer, ITEMS},
    {"threads", threads, SUM_OF_ITEMS},
    {"build", build, 2 * (SUM_OF_ITEMS + ITEMS)},
};

static const struct row *row_named(const char *name)
{
    for (size_t i = 0; i < WEIR_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            return &rows[i];
    fprintf(stderr, "bench-streams: there is no row \"%s\"\n", name);
    exit(2);
}

static double measure(const struct row *row, double seconds)
{
    weir_time began = weir_now(loop);
    double elapsed = 0, items = 0;

    while (elapsed < seconds) {
        int64_t total = row->run();
        if (total != row->total) {
            fprintf(stderr, "bench-streams: %s gave %" PRId64 "\n", row->name, total);
            exit(1);
        }
        items += ITEMS;
        elapsed = (double)(weir_now(loop) - began) / WEIR_SECONDS(1);
    }
    return items / elapsed;
}

int main(int argc, char **argv)
{
    double seconds = argc > 2 ? strtod(argv[1], NULL) : 0;
    if (!(seconds > 0)) {
        fprintf(stderr, "usage: bench-streams SECONDS ROW...\n");
        return 2;
    }
    loop = weir_loop_new();
    for (int i = 2; i < argc; i++)
        printf("%s\"%s\": %.0f", i == 2 ? "{" : ", ", argv[i],
               measure(row_named(argv[i]), seconds));
    printf("}\n");
    if (other_loop)
        weir_loop_free(other_loop);
    weir_loop_free(loop);
    return 0;
}
