/* Logs, and the trace ids that they carry from service to service. */
#include "support.h"

#include "core/trace.h"

#define ID "4bf92f3577b34da6a3ce929d0e0e4736"
#define PARENT "00f067aa0ba902b7"

static const struct {
    const char *text;
    bool valid;
} traceparents[] = {
    {"00-" ID "-" PARENT "-01", true},
    {"7f-" ID "-" PARENT "-01-more", true},
    {"00-" ID "-" PARENT "-01-more", false},
    {"7f-" ID "-" PARENT "-01more", false},
    {"ff-" ID "-" PARENT "-01", false},
    {"00-" ID "-" PARENT "-0", false},
    {"00-" ID "-" PARENT "-0g", false},
    {"00-" ID "_" PARENT "-01", false},
    {"00-" ID "-0000000000000000-01", false},
    {"00-" ID "-00F067AA0BA902B7-01", false},
    {"00-00000000000000000000000000000000-" PARENT "-01", false},
};

TEST_EACH(a_traceparent_is_read_as_the_w3c_says, WEIR_COUNT(traceparents))
{
    const char *given = traceparents[round].text;
    char written[WEIR_TRACEPARENT_SIZE + 1] = "";
    weir_trace trace;

    ck_assert(weir_traceparent_read(given, strlen(given), &trace) == traceparents[round].valid);
    if (traceparents[round].valid) {
        weir_traceparent_write(&trace, written);
        ck_assert_str_eq(written, traceparents[0].text);
    }
}

/* The trace id on the only line that has `part`. */
static char *trace_beside(process *service, const char *part)
{
    const char *line = strstr(output_of(service), part);

    ck_assert_msg(line, "no '%s' in %s", part, output_of(service));
    return text("%.32s", line + strlen(part));
}

TEST_EACH(one_trace_id_appears_in_the_logs_of_three_services, 2)
{
    use_real_clock();
    process *last = start_lab("last", "WEIR_LOG=debug", "");
    process *middle =
        start_lab("middle", "WEIR_LOG_FORMAT=json", text("--config next=%s", lab_url("last")));
    process *first = start_lab("first", "", text("--config next=%s", lab_url("middle")));
    weir_flux *call =
        weir_mono_as_flux(lab_lab_pass(connect_to(lab_url("first")), &LAB_NOTE(.text = "add")));
    weir_trace trace;

    weir_traceparent_read(traceparents[0].text, WEIR_TRACEPARENT_SIZE, &trace);
    note_from(round ? weir_flux_with_trace(call, &trace) : call);

    const char *id = trace_beside(first, "info: passing trace=");
    ck_assert_uint_eq(strspn(id, "0123456789abcdef"), 32);
    ck_assert((strcmp(id, ID) == 0) == round);
    ck_assert_str_eq(trace_beside(middle, "\"message\":\"passing\",\"trace_id\":\""), id);
    await_output(last, text("ms: ok trace=%s", id));
    assert_contains(output_of(last), "debug: lab.Lab.Pass from pid");
}

TEST(any_message_stays_one_line_of_text)
{
    use_real_clock();
    process *lab = start_lab("lab", "", "");

    note_from(lab_do(connect_to(lab_url("lab")), "log", 0));
    assert_contains(output_of(lab), "warning: a \"quote\", a \\, a\\x0aline,");
}

TEST(any_message_stays_one_line_of_json)
{
    use_real_clock();
    process *lab = start_lab("lab", "WEIR_LOG_FORMAT=JSON WEIR_SERVICE=orders", "");

    note_from(lab_do(connect_to(lab_url("lab")), "log", 0));
    write_file(scratch("read.py"),
               "import datetime, json, sys\n"
               "line = [json.loads(each) for each in open(sys.argv[1], encoding='utf-8')][-1]\n"
               "datetime.datetime.strptime(line['time'], '%Y-%m-%dT%H:%M:%S.%fZ')\n"
               "print(line['level'], line['service'], ascii(line['message']))\n");
    ck_assert_str_eq(run(0, "python3 read.py %s", lab->log),
                     "warning orders 'a \"quote\", a \\\\, a\\nline, \\xe9 and \\ufffd'\n");
}

TEST(the_level_hides_lesser_lines_and_a_mistake_in_it_is_named)
{
    const char *failing = LAB " --listen ipc://$PWD/a --config start_fails=oops";

    ck_assert_str_eq(run(1, "WEIR_LOG=error %s", failing),
                     "error: the service failed: not_found: cannot start: oops\n");
    assert_contains(run(1, "WEIR_LOG=loud %s", failing),
                    "WEIR_LOG must be debug, info, warning or error");
}
