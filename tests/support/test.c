#include "support/test.h"

#include <signal.h>
#include <stdlib.h>

enum {
    MOST_CASES = 512,
    SECONDS_PER_CASE = 120
};

#ifdef __SANITIZE_THREAD__
/* The shared loop and the pool for files outlive main(), which would cost each case a second. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=0";
}
#endif

weir_loop *loop;

static struct {
    TTest test;
    int times;
} cases[MOST_CASES];
static size_t case_count;

void register_test(const char *name, TFun body, const char *file, int line, int times)
{
    if (case_count == MOST_CASES)
        abort();
    cases[case_count].test = (TTest){name, body, file, line};
    cases[case_count++].times = times;
}

void use_real_clock(void)
{
    weir_loop_free(loop);
    loop = weir_loop_new();
}

static void set_up(void)
{
    loop = weir_loop_new_virtual();
}

static void tear_down(void)
{
    weir_loop_free(loop);
    loop = NULL;
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(basename(argv[0]));

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < case_count; i++) {
        TCase *tcase = tcase_create(cases[i].test.name);
        tcase_add_checked_fixture(tcase, set_up, tear_down);
        tcase_set_timeout(tcase, SECONDS_PER_CASE);
        tcase_add_loop_test(tcase, &cases[i].test, 0, cases[i].times);
        suite_add_tcase(suite, tcase);
    }

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
