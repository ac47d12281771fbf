#include "streams.h"

#include <weir/codecs.h>
#include <weir/files.h>

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static char *write_to(const char *name, weir_flux *source, weir_write_options options)
{
    return outcome_of(weir_mono_as_flux(weir_file_write(source, scratch(name), &options)));
}

static weir_flux *just(const char *contents)
{
    return weir_flux_just(weir_string(contents));
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* WEIR_TEST_COPY_MIB=2048 runs it at full length. */
TEST(a_large_file_is_copied_exactly_in_little_memory)
{
    const char *knob = getenv("WEIR_TEST_COPY_MIB");
    int64_t mebibytes = knob ? strtol(knob, NULL, 10) : 48, made = 0;
    const char *size = text("%lld complete", (long long)mebibytes << 20);

    ck_assert_str_eq(write_to("first", blocks(16 * mebibytes, &made), (weir_write_options){0}),
                     size);
    ck_assert_str_eq(write_to("second", weir_file_read(scratch("first")), (weir_write_options){0}),
                     size);
    ck_assert_str_eq(outcome_of(check_blocks(weir_file_read(scratch("second")))), size);
    long peak = peak_kib();
#ifdef WEIR_SANITIZED
    peak = 0; /* a sanitizer holds on to freed memory */
#endif
    ck_assert_int_lt(peak, 16 * 1024);
}

TEST(a_file_is_read_whole_in_part_or_not_at_all)
{
    write_file(scratch("a"), "0123456789");
    write_file(scratch("empty"), "");
    ck_assert_str_eq(outcome_of(weir_file_read(scratch("a"))), "b\"0123456789\" complete");
    ck_assert_str_eq(outcome_of(weir_file_read_part(scratch("a"), 2, 3)), "b\"234\" complete");
    ck_assert_str_eq(outcome_of(weir_file_read_part(scratch("a"), 20, 3)), "complete");
    ck_assert_str_eq(outcome_of(weir_file_read(scratch("empty"))), "complete");
    ck_assert_str_eq(
        outcome_of(weir_file_read(scratch("b"))),
        text("error(not_found) cannot read %s: No such file or directory", scratch("b")));
    assert_contains(outcome_of(weir_file_read(scratch("."))), "Is a directory");
}

TEST(writing_replaces_a_file_through_its_link_and_keeps_its_mode_or_appends)
{
    run(0, "echo old > real && chmod 640 real && ln -s real link");
    ck_assert_str_eq(write_to("link", just("new"), (weir_write_options){.durable = true}),
                     "3 complete");
    ck_assert_str_eq(write_to("link", just("er"), (weir_write_options){.append = true}),
                     "2 complete");
    ck_assert_str_eq(write_to("real", weir_file_read(scratch("real")), (weir_write_options){0}),
                     "5 complete");
    ck_assert_str_eq(run(0, "cat real; test -L link && stat -c ' %%a' real"), "newer 640\n");

    ck_assert_str_eq(write_to("real", weir_flux_empty(), (weir_write_options){0}), "0 complete");
    ck_assert_str_eq(read_file(scratch("real")), "");
}

TEST(a_write_that_fails_or_is_cancelled_leaves_what_was_there)
{
    run(0, "mkdir folder && printf old > folder/a");
    weir_flux *failing = weir_flux_concat(just("new"), weir_flux_error(WEIR_ABORTED, "no"));
    ck_assert_str_eq(write_to("folder/a", failing, (weir_write_options){0}), "error(aborted) no");
    assert_contains(write_to("folder/a", weir_flux_range(0, 1), (weir_write_options){0}),
                    "expected a value of type bytes");

    weir_flux *endless = weir_flux_concat(just("new"), weir_flux_never());
    weir_probe *probe =
        probe_all(weir_mono_as_flux(weir_file_write(endless, scratch("folder/a"), NULL)));
    wait_until(strstr(run(0, "cat folder/.weir-* 2>&1; true"), "new"));
    weir_probe_free(probe);
    use_real_clock();
    ck_assert_str_eq(run(0, "ls -A folder; cat folder/a"), "a\nold");
}

TEST(a_write_error_names_the_path_and_the_cause)
{
    ck_assert_str_eq(
        write_to("no/a", weir_flux_never(), (weir_write_options){0}),
        text("error(not_found) cannot write %s: No such file or directory", scratch("no/a")));
    ck_assert_str_eq(outcome_of(weir_mono_as_flux(weir_file_write(just("a"), "/dev/full", NULL))),
                     "error(resource_exhausted) cannot write /dev/full: No space left on device");
}

TEST(a_stalled_reader_stalls_the_writer_of_a_pipe_and_one_that_leaves_fails_it)
{
    int64_t made = 0;
    run(0, "mkfifo pipe");
    weir_probe *writer = probe_all(
        weir_mono_as_flux(weir_file_write(blocks(INT64_MAX, &made), scratch("pipe"), NULL)));
    weir_probe *reader =
        weir_probe_subscribe_in(weir_loop_scope(loop), weir_file_read(scratch("pipe")), 40);

    ck_assert(weir_probe_await(reader, 40));
    ck_assert_int_le(made, 40 + 70);
    (void)signal(SIGPIPE, SIG_DFL);
    weir_probe_free(reader);
    ck_assert(weir_probe_await(writer, SIZE_MAX));
    assert_contains(weir_probe_error(writer)->message, "Broken pipe");
    weir_probe_free(writer);
}

TEST(waiting_for_the_other_end_of_a_pipe_can_be_cancelled)
{
    run(0, "mkfifo unread unwritten");
    weir_probe *copy = probe_all(weir_mono_as_flux(
        weir_file_write(weir_file_read(scratch("unwritten")), scratch("unread"), NULL)));

    assert_signals(copy, "");
    weir_probe_free(copy);
}

TEST_EACH(quiet_and_stalled_pipes_hold_up_no_other_file, 3)
{
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    int64_t made = 0;

    run(0, "mkfifo pipe && echo hello > file");
    int deaf_reader = round == 2 ? open(scratch("pipe"), O_RDONLY | O_NONBLOCK) : -1;
    for (int i = 0; i < 20; i++) {
        weir_flux *stuck =
            round == 0
                ? weir_file_read(scratch("pipe"))
                : weir_mono_as_flux(weir_file_write(blocks(4, &made), scratch("pipe"), NULL));
        weir_flux_subscribe(stuck, scope, NULL);
    }
    for (int i = 0; i < 3; i++)
        assert_contains(outcome_of(weir_file_read(scratch("file"))), "hello");
    weir_scope_end(scope);
    if (deaf_reader >= 0)
        close(deaf_reader);
}

static void grow_suddenly(void *large, weir_value number, weir_sink *out)
{
    static const char megabyte[1 << 20];
    bool is_large = weir_as_int(number) >= 10000;

    *(int *)large += is_large;
    weir_emit(out, WEIR_BYTES(megabyte, is_large ? sizeof megabyte : 1));
}

TEST(a_source_whose_items_suddenly_grow_is_not_read_far_ahead)
{
    int large = 0;
    run(0, "mkfifo pipe");
    int deaf_reader = open(scratch("pipe"), O_RDONLY | O_NONBLOCK);
    weir_flux *source = weir_flux_map(weir_flux_range(0, 10100), grow_suddenly, &large);
    weir_probe *writer =
        probe_all(weir_mono_as_flux(weir_file_write(source, scratch("pipe"), NULL)));

    wait_until(large > 1);
    weir_clock_advance(loop, 0);
    ck_assert_int_le(large, 10);
    weir_probe_free(writer);
    close(deaf_reader);
}

TEST(writing_follows_a_link_to_a_file_that_is_not_there_yet)
{
    run(0, "mkdir sub && ln -s sub/hop link && ln -s file sub/hop && ln -s circle circle");
    ck_assert_str_eq(write_to("link", just("new"), (weir_write_options){0}), "3 complete");
    ck_assert_str_eq(run(0, "test -L link && cat sub/file"), "new");
    assert_contains(write_to("circle", just("new"), (weir_write_options){0}), "symbolic links");
}

TEST(a_file_of_several_chunks_splits_into_its_lines)
{
    run(0, "seq 200000 > numbers");
    weir_flux *lines = weir_flux_split_lines(weir_file_read(scratch("numbers")), 0);
    ck_assert_str_eq(outcome_of(weir_flux_skip(lines, 199999)), "b\"200000\" complete");
}
