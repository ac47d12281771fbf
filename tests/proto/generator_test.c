/* protoc-gen-weir and weir_generate(), run as a user would. */
#include "support/process.h"

#define PROTOS SOURCE_DIR "/tests/proto/protos"
#define GENERATE                                                     \
    PROTOC " --plugin=" BIN_DIR "/protoc-gen-weir -I. -I" PROTOS " " \
           "-I" SOURCE_DIR "/proto/include "
#define STRICTLY " -fsyntax-only -Wall -Wextra -Wpedantic -Werror " INCLUDES

TEST(headers_compile_as_cpp_without_warnings)
{
    write_file(scratch("user.cc"), "#include <awkward.weir.h>\n"
                                   "#include <legacy.weir.h>\n"
                                   "#include <modern.weir.h>\n"
                                   "Modern__Tree tree = MODERN__TREE__INIT;\n"
                                   "Record record = RECORD__INIT;\n"
                                   "weir_value value = weir_message(&tree);\n");
    run(0, "c++ -std=c++11" STRICTLY " user.cc");
}

TEST(comments_reach_the_header)
{
    write_file(scratch("notes.proto"), "\xef\xbb\xbfsyntax = \"proto3\";\r\n"
                                       "// About a note.\r\n"
                                       "message Note {\r\n"
                                       "  string text = 1; // ends */ early?\r\n"
                                       "}\r\n");
    run(0, GENERATE "--weir_out=. notes.proto && cc -I." STRICTLY " notes.weir.c");
    assert_contains(read_file(scratch("notes.weir.h")), "/* About a note. */\nstruct Note {");
    assert_contains(read_file(scratch("notes.weir.h")),
                    "/* ends * / early? */\n    const char *text;");
}

TEST(a_skeleton_has_a_handler_for_each_method_and_compiles)
{
    write_file(scratch("service.h"), "#include <weir/weir.h>\n");
    run(0, GENERATE "--weir_out=skeleton:. modern.proto legacy.proto awkward.proto");
    run(0, "cc" STRICTLY " -Wno-unused-parameter service.c");
    assert_contains(read_file(scratch("service.c")), ".graft = serve_garden_graft");
    assert_contains(run(1, GENERATE "--weir_out=skeleton:. kinds/common.proto"), "no service");
}

/* A project that has just what weir_generate() needs of an installed package. */
static void write_project(void)
{
    write_file(
        scratch("CMakeLists.txt"),
        "cmake_minimum_required(VERSION 3.20)\n"
        "project(user C)\n"
        "add_executable(weir::protoc-gen-weir IMPORTED)\n"
        "set_target_properties(weir::protoc-gen-weir PROPERTIES\n"
        "    IMPORTED_LOCATION " BIN_DIR "/protoc-gen-weir\n"
        "    WEIR_IMPORT_DIR " SOURCE_DIR "/proto/include WEIR_INCLUDE_DIR /)\n"
        "include(" SOURCE_DIR "/cmake/WeirGenerate.cmake)\n"
        "add_library(user OBJECT)\n"
        "weir_generate(user PROTOS \"my protos/shop/cart.proto\" IMPORT_DIRS \"my protos\")\n");
    run(0, "mkdir -p 'my protos/shop'");
}

static void write_proto(const char *name, const char *body)
{
    write_file(scratch(text("my protos/%s", name)), text("syntax = \"proto3\";\n%s\n", body));
}

#define CONFIGURE                                                            \
    CMAKE " -B build -DCMAKE_C_COMPILER_WORKS=ON '-DCMAKE_C_FLAGS=" INCLUDES \
          "' -DWEIR_PROTOC=" PROTOC
#define BUILD CMAKE " --build build"

TEST(a_changed_import_is_generated_again_with_its_new_imports)
{
    write_project();
    write_proto("shop/cart.proto", "import \"item.proto\"; message Cart { Item item = 1; }");
    write_proto("item.proto", "message Item {}");
    run(0, CONFIGURE " && " BUILD);
    assert_contains(read_file(scratch("build/generated/user/item.weir.h")), "struct Item {");

    write_proto("tax.proto", "message Tax {}");
    write_proto("item.proto", "import \"tax.proto\"; message Item { Tax tax = 1; }");
    run(0, BUILD);
    assert_contains(read_file(scratch("build/generated/user/item.weir.h")), "const Tax *tax;");
    assert_contains(read_file(scratch("build/generated/user/tax.weir.h")), "struct Tax {");
    ck_assert_str_eq(run(0, "find 'my protos' -type f ! -name '*.proto'"), "");
}

TEST(an_editions_file_gets_the_cause_and_the_way_round)
{
    write_project();
    write_proto("shop/cart.proto", "import \"item.proto\";");
    write_file(scratch("my protos/item.proto"), "// New.\nedition = \"2023\";\nmessage Item {}\n");
    /* An old protoc stops the configuration, and a new one the build. */
    char *complaint = run(0, "(" CONFIGURE " && " BUILD ") 2>&1 | tr -s ' \\n' ' '");
    assert_contains(complaint, "item.proto uses protobuf editions");
    assert_contains(complaint, "syntax = \"proto3\";");
}

TEST(a_mistake_in_a_file_is_reported_with_its_line)
{
    write_project();
    write_proto("shop/cart.proto", "message Cart { Item item = 1; }");
    assert_contains(run(1, CONFIGURE), "shop/cart.proto:2:16: \"Item\" is not defined");
}
