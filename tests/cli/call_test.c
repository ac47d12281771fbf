/* `weir list` and `weir call`, against a real service. */
#include "deploy/deployment.h"
#include "transport/certificates.h"

#include <stdlib.h>

#define WEIR BIN_DIR "/weir"
#define GARDEN TESTS_DIR "/garden"

static const char *url;

static process *serve(const char *environment, const char *address)
{
    process *garden = start("%s " GARDEN " --listen '%s'", environment, address);
    wait_until(strchr(output_of(garden), '\n'));
    assert_contains(output_of(garden), "listening on ");
    const char *bound = strstr(output_of(garden), "listening on ") + strlen("listening on ");
    url = text("%.*s", (int)strcspn(bound, "?\n"), bound);
    return garden;
}

static process *serve_locally(void)
{
    return serve("", text("ipc://%s", scratch("garden")));
}

static char *call(int status, const char *arguments)
{
    return run(status, WEIR " call %s %s", url, arguments);
}

static long trees_grown(void)
{
    const char *count = strchr(call(0, "Plant"), ':');
    return count ? strtol(count + 1, NULL, 10) : 0;
}

TEST(list_shows_methods_and_message_shapes)
{
    serve_locally();
    char *all = run(0, WEIR " list %s", url);
    assert_contains(all, "Clock.Read(Record) returns (Record)  // not implemented\n");
    assert_contains(all, "modern.Garden.Graft(stream modern.Tree) returns (stream modern.Tree)\n");
    assert_contains(all, "modern.Garden.Water(modern.Tree) fire-and-forget\n");
    assert_contains(all, "  map<uint32, modern.Scalars> rows = 4;\n");
    assert_contains(all, "  oneof {\n    int64 number = 6;\n");
    assert_contains(all, "enum modern.Colour {\n  INFRARED = -2;\n");
    assert_contains(all, "message google.protobuf.Duration  // in JSON, \"1.5s\"\n");
    ck_assert_ptr_null(strstr(all, "weir.Health"));

    assert_contains(run(0, WEIR " list %s --all", url), "weir.Health.Check");
    ck_assert_ptr_null(strstr(run(0, WEIR " list %s Clock", url), "modern."));
    assert_contains(run(0, WEIR " list %s modern.Tree", url), "message modern.Tree {");
    assert_contains(run(2, WEIR " list %s Nothing", url), "has no method \"Nothing\"");
}

TEST(every_shape_is_called_with_json)
{
    serve_locally();
    ck_assert_str_eq(call(0, "modern.Garden.Plant '{}' -H 'season: spring'"),
                     "{\"text\":\"spring\"}\n");
    ck_assert_str_eq(call(0, "modern.Garden/Watch '{\"weight\": 2}'"),
                     "{\"weight\":1}\n{\"weight\":2}\n");
    ck_assert_str_eq(call(0, "Garden.Gather '{\"weight\":1} {}'"),
                     "{\"children\":[{\"weight\":1},{}]}\n");
    ck_assert_str_eq(call(0, "Gather </dev/null"), "{}\n");
    ck_assert_str_eq(call(0, "Water '{\"weight\": 40}'"), "");
    wait_until(trees_grown() == 42);
}

TEST(requests_on_standard_input_may_be_laid_out_in_any_way)
{
    serve_locally();
    write_file(scratch("in"),
               "\xef\xbb\xbf{\"weight\":1}\r\n\r\n{\r\n  \"note\": \"}\\\"\"\r\n}{}");
    ck_assert_str_eq(call(0, "Graft <in"), "{\"weight\":1}\n{\"note\":\"}\\\"\"}\n{}\n");
    assert_contains(call(2, "Plant - <in"), "takes one request, not several");

    run(0, "seq 20000 | sed 's/.*/{\"weight\":&}/' >many");
    call(0, "Graft <many | cmp - many");
}

TEST(an_array_is_a_stream_of_requests)
{
    serve_locally();
    write_file(scratch("in"), "\xef\xbb\xbf\r\n[\r\n  {\"weight\":1},\r\n  {}\r\n]\r\n");
    ck_assert_str_eq(call(0, "Graft @in"), "{\"weight\":1}\n{}\n");
    ck_assert_str_eq(call(0, "Graft []"), "");
    assert_contains(call(1, "Gather '[{},'"), "has no closing ]");
    assert_contains(call(2, "Graft @absent"), "cannot read absent: No such file");
}

TEST(one_request_may_be_piped_in_and_other_input_is_left_alone)
{
    serve_locally();
    write_file(scratch("in"), "{\"weight\":-1}");
    assert_contains(call(1, "Plant <in"), "no such tree");
    assert_contains(run(1, "(sleep 0.05; cat in) | " WEIR " call %s Plant", url), "no such tree");
    ck_assert_str_eq(run(0, "echo rest | (" WEIR " call %s Plant; cat)", url), "{}\nrest\n");
}

TEST(a_reply_is_printed_while_input_is_still_open)
{
    serve_locally();
    run(0, "mkfifo in");
    process *caller = start(WEIR " call %s Graft 0<>in", url);
    run(0, "echo '{\"weight\":5}' >in");
    await_output(caller, "{\"weight\":5}\n");
    run(0, "echo '{\"wait\":5}' >in");
    ck_assert_int_eq(await_exit(caller), 1);
    assert_contains(output_of(caller), "request 2: cannot decode modern.Tree: wait:");
}

/* The first reply, and the exit status of `weir call`. */
static char *head_of(const char *json)
{
    return run(0, "(" WEIR " call %s Watch '%s'; echo $? >status) | head -1; cat status", url,
               json);
}

TEST(head_ends_a_silent_stream_and_an_endless_one)
{
    serve_locally();
    ck_assert_str_eq(head_of("{\"weight\":1,\"note\":\"\"}"), "{\"weight\":1}\n0\n");
    ck_assert_str_eq(head_of("{}"), "{\"weight\":2}\n0\n");
}

TEST(a_reader_that_stalls_stalls_the_source)
{
    serve_locally();
    run(0, "mkfifo out");
    process *caller = start(WEIR " call %s Watch 1<>out", url);
    long grown = 0;
    for (long before = 0; grown == 0 || grown != before; grown = trees_grown())
        before = grown;
    ck_assert_int_lt(trees_grown(), 100000); /* a pipe holds about 4,000 */
    run(0, "head -n %ld out >/dev/null", 2 * grown);
    ck_assert_int_ge(trees_grown(), 2 * grown);
    ck_assert(!has_ended(caller));
}

TEST(each_kind_of_failure_has_its_message_and_status)
{
    process *garden = serve_locally();
    assert_contains(call(1, "Plant '{\"weight\":-1}'"), "not_found: no such tree");
    assert_contains(call(1, "Read '{\"id\":1}'"), "unimplemented");
    assert_contains(call(1, "Watch '{\"weight\":0,\"note\":\"\"}' -t 0.2"), "deadline_exceeded");
    assert_contains(call(2, "Plnt"), "did you mean \"Plant\"?");
    assert_contains(call(2, "Plant '{\"label\":{\"text\":1}}'"), "label.text: expected a string");
    assert_contains(call(2, "Plant --timeout soon"), "--timeout needs seconds");
    assert_contains(call(2, "Plant --ca ca.pem"), "--ca is for TLS");
    stop(garden, SIGTERM);
    assert_contains(call(3, "Plant"), "cannot connect");
}

TEST(tls_and_a_token_reach_a_guarded_service)
{
    ck_assert_int_eq(chdir(scratch("")), 0);
    make_certificate((struct certificate){"ca"});
    make_certificate((struct certificate){"server", "ca", "IP:127.0.0.1"});
    make_certificate((struct certificate){"client", "ca", "DNS:gardener"});
    serve("GARDEN_TOKEN=sesame", "tls://127.0.0.1:0?cert=server.pem&key=server.key&ca=ca.pem");

    const char *tls = "--ca ca.pem --cert client.pem --key client.key";
    assert_contains(run(1, WEIR " list %s %s", url, tls), "unauthenticated: the gate is locked");
    ck_assert_str_eq(call(0, text("Plant %s --token sesame", tls)), "{}\n");
    assert_contains(run(0, "WEIR_TOKEN=sesame " WEIR " list %s %s", url, tls), "Garden.Plant");
}

TEST(a_service_of_the_deployment_is_called_by_name)
{
    process *supervisor = up("services:\n  trees: {run: '" GARDEN "'}\n");
    url = "trees";
    ck_assert_str_eq(call(0, "Watch '{\"weight\":1}'"), "{\"weight\":1}\n");
    assert_contains(run(2, WEIR " list tres"), "trees");
    run(0, "mkdir -p a/b && cd a/b && env -u WEIR_MANIFEST " WEIR " list trees");

    run(0, WEIR " scale trees 0");
    assert_contains(call(3, "Plant"), "trees is stopped");
    down(supervisor);
}

TEST(a_call_waits_for_a_service_that_is_starting)
{
    run(0, "mkfifo gate");
    process *supervisor = begin_up("services:\n  trees: {run: 'cat gate; exec " GARDEN "'}\n");
    wait_until(strstr(run(0, WEIR " status || true"), "starting"));
    process *caller = start(WEIR " call trees Plant {}");

    await_output(caller, "waiting for trees");
    run(0, "echo >gate");
    ck_assert_int_eq(await_exit(caller), 0);
    down(supervisor);
}

TEST(a_call_may_follow_weir_up_with_no_pause)
{
    write_manifest("services:\n  trees: {run: '" GARDEN "'}\n");
    run(0, WEIR " up & " WEIR " call trees Plant {} && " WEIR " down && wait $!");
}
