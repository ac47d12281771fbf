/* What every test program uses.
 *
 * Each case runs in a process of its own, with a fresh `loop` on a virtual clock.
 * CK_RUN_CASE=name runs one case, and CK_FORK=no keeps it in the debugger.
 * SOURCE_DIR, BIN_DIR (weir and the other products), EXAMPLES_DIR and TESTS_DIR (programs declared
 * under tests/) are absolute paths. */
#pragma once

#include <weir/test.h>

#include <check.h>
#include <string.h>

extern weir_loop *loop;

/* Replaces `loop` with one on the real clock, for a case that uses sockets or threads. */
void use_real_clock(void);

void register_test(const char *name, TFun body, const char *file, int line, int times);

/* A case that runs `times` times, with `round` counting from 0. */
#define TEST_EACH(name, times)                                        \
    static void name(int round);                                      \
    __attribute__((constructor)) static void register_##name(void)    \
    {                                                                 \
        register_test(#name, name, __FILE__, __LINE__, (int)(times)); \
    }                                                                 \
    static void name(int round)

#define TEST(name) TEST_EACH(name, 1)

#define assert_signals(probe, expected) ck_assert_str_eq(weir_probe_signals(probe), expected)

#define assert_contains(text, part)                                                      \
    do {                                                                                 \
        const char *whole_ = (text), *part_ = (part);                                    \
        ck_assert_msg(strstr(whole_, part_), "'%s' is not in '%.2000s'", part_, whole_); \
    } while (0)

/* `call` returns a weir_error *. */
#define assert_ok(call)                                              \
    do {                                                             \
        weir_error *error_ = (call);                                 \
        ck_assert_msg(!error_, "%s", error_ ? error_->message : ""); \
    } while (0)
