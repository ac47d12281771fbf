#include "streams.h"

#include <weir/files.h>

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static weir_probe *probe;

static bool is_junk(void *context, const char *path, bool is_directory)
{
    return strstr(path, "junk");
}

/* With no demand, so that all of a script's changes are there when the tree is looked at. */
static void watch(const char *script)
{
    run(0, "mkdir tree && cd tree && %s", script);
    probe = weir_probe_subscribe(loop, weir_file_watch(scratch("tree"), is_junk, NULL));
}

static void expect(const char *script, size_t count, const char *events)
{
    size_t before = weir_probe_items(probe).count;

    run(0, "cd tree && %s", script);
    weir_probe_request(probe, (int64_t)count);
    ck_assert(weir_probe_await(probe, before + count));
    assert_signals(probe, events);
}

TEST(files_are_seen_to_be_created_changed_and_deleted_at_any_depth)
{
    watch("mkdir -p old/deep && echo 1 > old/deep/a");
    expect("echo 2 > old/deep/a", 1, "changed(old/deep/a)");
    expect("mkdir -p new/er && echo 1 > new/er/b", 3,
           "created(new/) created(new/er/) created(new/er/b)");
    expect("echo 2 >> new/er/b", 1, "changed(new/er/b)");
    expect("mkdir junk && touch junk/c old/junk && rm old/deep/a", 1, "deleted(old/deep/a)");
    expect("ln -s .. old/cycle", 1, "created(old/cycle)");
    weir_probe_free(probe);
}

TEST(a_file_that_an_editor_replaces_has_changed)
{
    watch("echo 1 > a");
    expect("echo 2 > a.tmp && mv a.tmp a", 1, "changed(a)");
    weir_probe_free(probe);
}

TEST(a_renamed_directory_is_watched_under_its_new_name_and_one_moved_away_is_not)
{
    watch("mkdir one && touch one/a");
    expect("mv one two", 4, "deleted(one/a) deleted(one/) created(two/) created(two/a)");
    expect("touch two/b", 1, "created(two/b)");
    expect("mv two ../away && touch ../away/c d", 4,
           "deleted(two/a) deleted(two/b) deleted(two/) created(d)");
    weir_probe_free(probe);
}

TEST(a_directory_that_is_made_afresh_is_still_watched)
{
    watch("mkdir one && touch one/a");
    expect("rm -r one && mkdir one", 1, "deleted(one/a)");
    expect("touch one/b", 1, "created(one/b)");
    weir_probe_free(probe);
}

TEST(changes_that_the_kernel_drops_are_found)
{
    watch("touch doomed edited junk1 junk2");
    long limit = strtol(read_file("/proc/sys/fs/inotify/max_queued_events"), NULL, 10);
    int files[] = {open(scratch("tree/junk1"), O_WRONLY), open(scratch("tree/junk2"), O_WRONLY)};

    for (long i = 0; i <= limit; i++) /* in turn, as the kernel merges equal events */
        if (pwrite(files[i % 2], "x", 1, 0) != 1)
            ck_abort();
    close(files[0]);
    close(files[1]);
    expect("rm doomed && echo 1 > edited && touch born", 3,
           "created(born) changed(edited) deleted(doomed)");
    weir_probe_free(probe);
}

struct gate {
    atomic_bool is_open;
    int looks_on_the_loop;
};

static bool hold_up_the_pool(void *context, const char *path, bool is_directory)
{
    struct gate *gate = context;

    if (weir_loop_current())
        gate->looks_on_the_loop++;
    while (!weir_loop_current() && !gate->is_open)
        usleep(1000);
    return false;
}

TEST(a_large_tree_is_walked_off_the_loop_and_changes_meanwhile_are_found)
{
    static struct gate gate;

    run(0, "mkdir tree && cd tree && mkdir a b c d && (cd a && seq 600 | xargs touch) && "
           "touch b/same b/edited d/doomed && sleep 0.05"); /* for time stamps to move on */
    probe = weir_probe_subscribe(loop, weir_file_watch(scratch("tree"), hold_up_the_pool, &gate));
    run(0, "cd tree && echo 1 > b/edited && touch c/born && rm d/doomed");
    ck_assert_int_eq(gate.looks_on_the_loop, 604);
    gate.is_open = true;

    weir_probe_request(probe, 4);
    ck_assert(weir_probe_await(probe, 4));
    char *events = text("%s", weir_probe_signals(probe));
    assert_contains(events, "changed(b/edited) changed(c/) ");
    assert_contains(events, "(c/born) changed(d/)"); /* created, where birth times are kept */
    expect("rm b/same", 1, "deleted(b/same)");
    weir_probe_free(probe);
}

TEST(the_stream_fails_if_the_directory_is_missing_or_goes)
{
    assert_contains(outcome_of(weir_file_watch(scratch("none"), NULL, NULL)),
                    "error(not_found) cannot watch");
    watch("touch a");
    expect("rm -r ../tree", 2, "deleted(a) error(not_found)");
    weir_probe_free(probe);
}
