/* What `weir new` and `weir add` write, and what they refuse. install_test.c builds it. */
#include "support/process.h"

#define WEIR BIN_DIR "/weir "

static void assert_has(const char *path, const char *part)
{
    assert_contains(read_file(scratch(path)), part);
}

TEST(the_name_is_spelt_as_each_language_needs)
{
    run(0, WEIR "new apps/Web-shop2/");
    assert_has("apps/Web-shop2/protos/web_shop2.proto", "package web_shop2;");
    assert_has("apps/Web-shop2/services/Web-shop2/service.c", "WebShop2__Greeting");
    assert_has("apps/Web-shop2/services/Web-shop2/service.c", "WEB_SHOP2_GREETER_ENDPOINTS");
    assert_has("apps/Web-shop2/weir.yaml",
               "services:\n  Web-shop2:\n    run: build/bin/Web-shop2\n");
}

TEST(new_and_add_work_from_inside_a_folder)
{
    assert_contains(run(0, WEIR "new \"Jo's apps/till\""), "cd 'Jo'\\''s apps/till' && weir up");
    run(0, "mkdir shop && cd shop && " WEIR "new . && cd services && " WEIR "add cart");
    assert_has("shop/weir.yaml", "  shop:\n    run: build/bin/shop\n  cart:\n");
    run(0, "test -e shop/services/cart/service.c");
}

TEST(a_mistake_is_named_and_writes_nothing)
{
    assert_contains(run(2, WEIR "new 'a;b'"), "cannot be a name");
    assert_contains(run(2, WEIR "new shop --template actr"), "did you mean \"actor\"");
    assert_contains(run(2, WEIR "new shop actor"), "needs --template");
    assert_contains(run(2, WEIR "new shop --proto absent.proto"), "absent.proto: No such file");
    assert_contains(run(2, WEIR "add shop"), "not a project");
    run(1, "test -e shop");
}

TEST(a_users_files_are_never_overwritten)
{
    run(0, WEIR "new shop && mkdir shop/services/cart && echo mine >shop/services/cart/main.c");
    const char *manifest = read_file(scratch("shop/weir.yaml"));

    assert_contains(run(4, WEIR "new shop"), "has files in it already");
    assert_contains(run(4, "cd shop && " WEIR "add shop"), "has a service \"shop\" already");
    assert_contains(run(4, "cd shop && " WEIR "add cart"), "cart/main.c is there already");
    ck_assert_str_eq(read_file(scratch("shop/services/cart/main.c")), "mine\n");
    ck_assert_str_eq(read_file(scratch("shop/weir.yaml")), manifest);
    run(1, "test -e shop/protos/cart.proto");
}

static const struct {
    const char *before, *after;
} manifests[] = {
    {"services:\n    a: {run: x}  # mine\ngrace: 1s\n",
     "services:\n    a: {run: x}  # mine\n    b:\n      run: build/bin/b\ngrace: 1s\n"},
    {"\xef\xbb\xbf\"services\":\r\n  a:\r\n    run: x\r\n",
     "\xef\xbb\xbf\"services\":\r\n  a:\r\n    run: x\r\n  b:\r\n    run: build/bin/b\r\n"},
    {"services:\n  a:\n    run: x", "services:\n  a:\n    run: x\n  b:\n    run: build/bin/b\n"},
    {"services:\ngrace: 1s\n", "services:\n  b:\n    run: build/bin/b\ngrace: 1s\n"},
};

TEST_EACH(add_keeps_the_manifests_own_layout, WEIR_COUNT(manifests))
{
    run(0, WEIR "new a");
    write_file(scratch("a/weir.yaml"), manifests[round].before);
    run(0, "cd a && " WEIR "add b");
    ck_assert_str_eq(read_file(scratch("a/weir.yaml")), manifests[round].after);
}

TEST(add_says_why_it_cannot_edit_a_manifest)
{
    run(0, WEIR "new a");
    write_file(scratch("a/weir.yaml"), "services: {a: {run: x}}\n");
    assert_contains(run(2, "cd a && " WEIR "add b"), "not in braces");
}

TEST(existing_protos_are_copied_with_their_imports)
{
    run(0, "mkdir -p api/shop api/common");
    write_file(scratch("api/common/money.proto"),
               "syntax = 'proto3'; package common; message Money { int64 cents = 1; }");
    write_file(scratch("api/shop/till.proto"),
               "\xef\xbb\xbfsyntax = 'proto3';\r\npackage shop;\r\nimport 'common/money.proto';\r\n"
               "import 'google/protobuf/empty.proto';\r\n"
               "service Till { rpc Open(google.protobuf.Empty) returns (stream common.Money); }");

    assert_contains(run(2, WEIR "new till --proto api/shop/till.proto -I api/shop"), "with -I");
    run(0, WEIR "new till --proto api/shop/till.proto -I api && diff -r api till/protos");
    assert_has("till/services/till/service.c", "SHOP_TILL_ENDPOINTS");

    run(0, WEIR "new guessed --proto api/common/money.proto api/shop/till.proto");
    run(0, "diff -r api guessed/protos");
    run(0, WEIR "new whole --proto api && diff -r api whole/protos");
    run(0, WEIR "new part --proto api/shop && diff -r api part/protos");
    assert_contains(run(2, "mkdir none && " WEIR "new no --proto none"), "holds no .proto file");
}

TEST(an_editions_file_gets_the_way_round)
{
    write_file(scratch("new.proto"), "// Made today.\nedition = \"2023\";\nmessage A {}\n");
    assert_contains(run(2, WEIR "new shop --proto new.proto"), "uses protobuf editions");
}
