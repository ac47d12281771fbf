/* Programs outside the checkout, against an installed Weir. */
#include "packaging/project.h"

#include <signal.h>

static void install(void)
{
    run(0, "cmake --install " BUILD_DIR " --prefix first && mv first 'the prefix'");
    use_prefix("the prefix");
}

TEST(every_template_builds_passes_its_tests_and_does_what_its_readme_says)
{
    install();
    write_file(
        scratch("echo.proto"),
        "syntax = 'proto3'; message Text { string text = 1; }\n"
        "service Echo { rpc One(Text) returns (Text); rpc Many(Text) returns (stream Text);\n"
        "rpc Up(stream Text) returns (Text); rpc Both(stream Text) returns (stream Text); }");
    run(0, "weir new test && cd test && weir add ticks -t source && weir add mean -t processor && "
           "weir add score-board -t actor && weir add till -t deployment && "
           "weir add echo --proto ../echo.proto");
    run(0, "mkdir test/services/plain");
    write_file(scratch("test/services/plain/main.c"),
               "#include <weir/weir.h>\n#include \"echo.weir.h\"\nint main(void) {\n"
               "    proto_echo *echo = proto_echo_connect(NULL, \"echo\");\n"
               "    return !!weir_mono_block(proto_echo_one(echo, &PROTO_TEXT()), WEIR_FOREVER, "
               "NULL);\n}\n");
    process *up = bring_up("test", "echo");
    run(0, "cd test && weir run build/bin/plain");
    ck_assert_msg(!strstr(output_of(up), "warning"), "%.3000s", output_of(up));
    assert_contains(run(0, "ctest --test-dir test/build"), "0 tests failed out of 7");

    const char *output =
        run(0, "cd test && sed -n '/^## /,$p' README.md | grep -E '^(printf|weir) ' | sh -e");
    static const char *const answers[] = {
        "\"Hello, world!\"", "\"number\":\"13\"", "\"value\":3",
        "\"points\":\"3\"",  "\"cents\":\"900\"", "Echo.Both",
    };
    for (size_t i = 0; i < WEIR_COUNT(answers); i++)
        assert_contains(output, answers[i]);
    ck_assert_int_eq(stop(up, SIGINT), 0);
}

static const char program[] =
    "#include <weir/weir.h>\n#include <google/protobuf/duration.weir.h>\n#include <stdio.h>\n"
    "int main(void) {\n"
    "    weir_value kept;\n"
    "    weir_mono *mono = weir_mono_just(weir_message(&GOOGLE_PROTOBUF_DURATION(.seconds = 7)));\n"
    "    if (weir_mono_block(mono, WEIR_FOREVER, &kept)) return 1;\n"
    "    weir_client_close(weir_client_connect(NULL, \"absent\"));\n"
    "    printf(\"%d\", (int)google_protobuf_as_duration(kept)->seconds);\n"
    "}\n";

TEST(pkg_config_links_either_library)
{
    run(0, "cmake --install " BUILD_DIR " --prefix prefix");
    write_file(scratch("main.c"), program);
    const char *search = "PKG_CONFIG_PATH=$(echo $PWD/prefix/lib*/pkgconfig):$PKG_CONFIG_PATH";

    ck_assert_str_eq(run(0, "cc main.c $(%s pkg-config --cflags --libs weir) && ./a.out", search),
                     "7");
    assert_contains(run(0, "ldd a.out"), "libweir.so");
    ck_assert_ptr_null(strstr(run(0, "ldd a.out"), "libcurl"));

    run(0, "rm prefix/lib*/libweir.so* && cc main.c $(%s pkg-config --cflags --static --libs weir)",
        search);
    ck_assert_str_eq(run(0, "./a.out"), "7");
}

TEST(the_cmake_package_has_a_shared_library_and_the_http_client)
{
    install();
    write_file(scratch("main.c"), program);
    write_file(
        scratch("CMakeLists.txt"),
        "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nfind_package(weir 0.1 REQUIRED)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app weir::shared)\n");
    write_file(scratch("fetch.c"),
               "#include <weir/http_client.h>\n"
               "int main(void) { weir_http_client_free(weir_http_client_new(0, 0)); }");
    run(0, "echo 'add_executable(fetch fetch.c)\ntarget_link_libraries(fetch weir::http_client)' "
           ">>CMakeLists.txt && cmake -B build && cmake --build build && build/fetch");
    ck_assert_str_eq(run(0, "build/app"), "7");
}

TEST(the_libraries_export_only_weirs_names)
{
    const char *names = run(0, "cd " BUILD_DIR "/lib && nm -DP --defined-only *.so && "
                               "nm -gP --defined-only *.a | grep -v ':$'");
    assert_contains(names, "weir_serve T");
    for (const char *line = names; *line; line = strchr(line, '\n') + 1)
        ck_assert_msg(strncmp(line, "weir_", 5) == 0, "%.*s", (int)strcspn(line, "\n"), line);
}

TEST(a_project_runs_from_the_deb)
{
    run(0, "cpack --config " BUILD_DIR "/CPackConfig.cmake -B . && dpkg-deb -x weir_*.deb root");
    const char *needs = run(0, "dpkg-deb -f weir_*.deb Depends");
    assert_contains(needs, "libnng-dev");
    assert_contains(needs, "libuv1 (");

    use_prefix("root/usr");
    run(0, "weir new shop");
    process *up = bring_up("shop", "shop");
    assert_contains(run(0, "cd shop && weir call shop shop.Greeter.Greet '{\"name\": \"deb\"}'"),
                    "Hello, deb!");
    ck_assert_int_eq(stop(up, SIGINT), 0);
}
