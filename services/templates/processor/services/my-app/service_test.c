#include "fixture.h"

#include "my_app.weir.h"

#include <math.h>

static my_app_averager *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app", &service);
    client = my_app_averager_connect(weir_loop_scope(loop), "my-app");
}

#define SAMPLE(number) weir_message(&MY_APP_SAMPLE(.value = (number)))

START_TEST(it_gives_the_running_mean_of_finite_samples)
{
    weir_flux *samples = weir_flux_of(SAMPLE(2), SAMPLE(NAN), SAMPLE(4));
    weir_probe *probe = weir_probe_subscribe(loop, my_app_averager_average(client, samples));
    weir_probe_request(probe, WEIR_UNBOUNDED);

    weir_list means = weir_probe_items(probe);
    ck_assert_uint_eq(means.count, 2);
    ck_assert_double_eq(my_app_as_mean(means.items[1])->value, 3);
    weir_probe_free(probe);
}
END_TEST

static void count_and_emit(void *count, weir_sink *out)
{
    ++*(int *)count;
    weir_emit(out, SAMPLE(1));
}

START_TEST(it_reads_only_as_many_samples_as_means_are_asked_for)
{
    int produced = 0;
    weir_flux *samples = weir_flux_generate(&produced, 0, count_and_emit);
    weir_probe *probe = weir_probe_subscribe(loop, my_app_averager_average(client, samples));

    weir_probe_request(probe, 5);
    ck_assert_int_eq(produced, 5);
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, it_gives_the_running_mean_of_finite_samples,
                     it_reads_only_as_many_samples_as_means_are_asked_for);
}
