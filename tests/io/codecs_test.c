#include "streams.h"

#include <google/protobuf/wrappers.weir.h>
#include <weir/message_codecs.h>

#define PIECES(literal) in_pieces(literal, sizeof(literal) - 1, (size_t)round + 1)

/* Asking for one at a time leaves the splitter holding the rest of a piece. */
static char *slowly(weir_flux *flux)
{
    weir_probe *probe = weir_probe_subscribe(loop, flux);
    for (int i = 0; i < 10; i++)
        weir_probe_request(probe, 1);
    char *signals = text("%s", weir_probe_signals(probe));
    weir_probe_free(probe);
    return signals;
}

static void expect(weir_flux *flux, const char *signals)
{
    ck_assert_str_eq(slowly(weir_flux_ref(flux)), signals);
    ck_assert_str_eq(outcome_of(flux), signals);
}

TEST_EACH(lines_are_the_same_however_they_are_cut_and_saved, 20)
{
    weir_flux *lines = weir_flux_split_lines(PIECES("\xEF\xBB\xBFone\r\n\nthree\nend"), 6);
    expect(weir_flux_to_strings(lines), "\"one\" \"\" \"three\" \"end\" complete");
}

TEST_EACH(frames_are_the_same_however_they_are_cut, 20)
{
    expect(weir_flux_split_length_prefixed(PIECES("\0\0\0\3one\0\0\0\0\0\0\0\1x"), NULL),
           "b\"one\" b\"\" b\"x\" complete");

    weir_length_prefix odd = {2, 1, 4, .little_endian = true, .keeps_header = true};
    weir_flux *frames = weir_flux_of(weir_string("A..Bhi"), weir_string("C..D"));
    expect(weir_flux_split_length_prefixed(weir_flux_join_length_prefixed(frames, &odd), &odd),
           "b\"A\\x02\\x00Bhi\" b\"C\\x00\\x00D\" complete");
}

TEST_EACH(a_frame_over_the_limit_fails_without_waiting_for_its_end, 12)
{
    weir_flux *endless = weir_flux_concat(PIECES("four\r\nlonger"), weir_flux_never());
    ck_assert_str_eq(
        outcome_of(weir_flux_split_lines(endless, 4)),
        "b\"four\" error(resource_exhausted) line 2 is longer than the limit of 4 bytes");

    endless = weir_flux_concat(PIECES("\xff\xff\xff\xff\xff\xff\xff\xff"), weir_flux_never());
    assert_contains(outcome_of(weir_flux_split_length_prefixed(endless, &(weir_length_prefix){8})),
                    "frame 1 is longer than the limit of 33554432 bytes");
}

TEST(bad_input_is_an_error_that_names_the_cause)
{
    ck_assert_str_eq(outcome_of(weir_flux_split_length_prefixed(PIECES("\0\0\0\3ab"), NULL)),
                     "error(data_loss) the stream ended 6 bytes into frame 1");
    assert_contains(outcome_of(weir_flux_split_lines(PIECES("\xFF\xFEh\0\n\0"), 0)), "UTF-16");
    assert_contains(outcome_of(weir_flux_join_lines(weir_flux_just(weir_string("a\nb")))),
                    "line break");
    assert_contains(outcome_of(weir_flux_to_strings(PIECES("\0"))), "NUL");
    assert_contains(
        outcome_of(weir_flux_split_length_prefixed(PIECES("a"), &(weir_length_prefix){9})),
        "1 to 8 bytes");

    weir_flux *wide = weir_flux_just(weir_string(text("%256s", "")));
    assert_contains(outcome_of(weir_flux_join_length_prefixed(wide, &(weir_length_prefix){1})),
                    "too long");
}

static void note_address(void *address, weir_value item)
{
    *(const uint8_t **)address = weir_as_bytes(item).data;
}

TEST(splitting_does_not_copy_and_asks_only_for_what_it_needs)
{
    const uint8_t *chunk = NULL, *line = NULL;
    weir_flux *source = weir_flux_of(WEIR_BYTES("ab\ncd\n", 6), WEIR_BYTES("ef\n", 3));
    weir_flux *lines = weir_flux_split_lines(weir_flux_do_on_next(source, note_address, &chunk), 0);
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_flux_do_on_next(lines, note_address, &line));

    ck_assert_ptr_null(chunk);
    weir_probe_request(probe, 1);
    ck_assert_ptr_eq(line, chunk);
    weir_probe_request(probe, 1);
    ck_assert_ptr_eq(line, chunk + 3);
    weir_probe_free(probe);
}

#define TEXT_TYPE (&google__protobuf__string_value__descriptor)

TEST_EACH(messages_go_from_json_lines_to_delimited_protobuf_and_back, 14)
{
    expect(weir_flux_encode_delimited(
               weir_flux_decode_json_lines(PIECES("\"hi\"\r\n \r\n\"\""), TEXT_TYPE, 0)),
           "b\"\\x04\\x0a\\x02hi\" b\"\\x00\" complete");
    expect(
        weir_flux_encode_json_lines(weir_flux_decode_delimited(PIECES("\4\n\2hi\0"), TEXT_TYPE, 0)),
        "b\"\\x22hi\\x22\\x0a\" b\"\\x22\\x22\\x0a\" complete");

    char *long_one = text("\x83\x01\n\x80\x01%128s", "");
    assert_contains(outcome_of(weir_flux_decode_delimited(
                        in_pieces(long_one, 133, (size_t)round + 1), TEXT_TYPE, 0)),
                    " \" complete");
}

TEST(a_message_that_does_not_decode_is_named)
{
    assert_contains(outcome_of(weir_flux_decode_json_lines(PIECES("\"a\"\n\n7\n"), TEXT_TYPE, 0)),
                    "error(invalid_argument) line 3: ");
    assert_contains(outcome_of(weir_flux_decode_delimited(PIECES("\0\1\n"), TEXT_TYPE, 0)),
                    "error(invalid_argument) message 2: ");
    assert_contains(outcome_of(weir_flux_decode_delimited(
                        PIECES("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80"), TEXT_TYPE, 0)),
                    "varint");
}
