/* replay-vectors itself: it must fail what is wrong, and say why. */
#include "support/process.h"

#define CASE(pipeline, expect)               \
    "{\"name\":\"a\",\"pipeline\":" pipeline \
    ",\"script\":[[\"request\",1],[\"request\",1]],\"expect\":" expect "}"
#define RIGHT CASE("[\"just\",1]", "[[[\"next\",1,0],[\"complete\",0]],[]]")

static char *replay(int status, const char *contents)
{
    write_file(scratch("cases"), contents);
    return run(status, BIN_DIR "/replay-vectors cases");
}

TEST(a_file_may_have_a_byte_order_mark_crlf_and_blank_lines)
{
    ck_assert_str_eq(replay(0, "\xef\xbb\xbf" RIGHT "\r\n\r\n" RIGHT), "2 passed, 0 failed\n");
}

TEST(each_kind_of_fault_fails_its_case_alone)
{
    static const char *const cases[][2] = {
        {CASE("[\"just\",2]", "[[[\"next\",1,0],[\"complete\"]],[]]"), "but got [[\"next\",2,0]]"},
        {CASE("[\"just\",1]", "[[[\"next\",1,5],[\"complete\"]],[]]"), "but got [[\"next\",1,0]]"},
        {CASE("[\"empty\"]", "[[],[]]"), "expected no end"},
        {CASE("[\"never\"]", "[[[\"complete\"]],[]]"), "but got no end"},
        {CASE("[\"empty\"]", "[[],[[\"complete\",0]]]"), "came in step 1, not step 2"},
        {CASE("[\"error\",\"boom\"]", "[[[\"error\",\"bang\"]],[]]"),
         "but got [\"error\",\"boom\"]"},
        {CASE("[\"count\",[\"twirl\"]]", "[[],[]]"), "there is no node \"twirl\""},
        {CASE("[\"take\",[\"never\"]]", "[[],[]]"), "\"take\" are malformed"},
        {CASE("[\"never\"]", "[[]]"), "a list for each step"},
        {"{\"name\":", "not JSON"},
    };
    for (size_t i = 0; i < WEIR_COUNT(cases); i++) {
        char *output = replay(1, text("%s\n%s\n", cases[i][0], RIGHT));
        assert_contains(output, cases[i][1]);
        assert_contains(output, "1 passed, 1 failed\n");
    }
}

TEST(a_missing_or_empty_file_is_no_success)
{
    assert_contains(run(2, BIN_DIR "/replay-vectors nowhere"), "nowhere: No such file");
    assert_contains(replay(2, ""), "it has no cases");
}
