/* Each test runs in a process of its own, with a fresh `loop` on a virtual clock. */
#pragma once

#include "service.h"

#include <weir/service_test.h>

#include <check.h>

static weir_loop *loop;

static inline void make_loop(void)
{
    loop = weir_loop_new_virtual();
}

static inline void free_loop(void)
{
    weir_loop_free(loop);
}

/* Runs the tests in a list that ends with NULL, each after `set_up`. Gives the exit status. */
static inline int run_tests(void (*set_up)(void), const TTest *const *tests)
{
    Suite *suite = suite_create("my-app");
    TCase *all = tcase_create("service");
    tcase_add_checked_fixture(all, make_loop, free_loop);
    tcase_add_checked_fixture(all, set_up, NULL);
    for (; *tests; tests++)
        tcase_add_test(all, *tests);
    suite_add_tcase(suite, all);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures > 0;
}

#define RUN_TESTS(set_up, ...) run_tests(set_up, (const TTest *const[]){__VA_ARGS__, NULL})
