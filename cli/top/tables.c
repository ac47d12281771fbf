#include "top/views.h"
#include "top/words.h"

#include <math.h>
#include <string.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

/* The room that the figures take, and the least and most that is left for names. */
enum {
    FIGURES = 58,
    NARROWEST_NAMES = 22,
    WIDEST_NAMES = 48
};

struct page {
    weir_buffer *out;
    const weir_top_picture *picture;
    int name_width;
    bool has_colour;
};

/* ---- Cells. A style may be NULL. ---- */

static void put(const struct page *page, const char *style, int width, const char *text)
{
    bool is_styled = style && page->has_colour;
    weir_buffer_printf(page->out, "%s%*s%s", is_styled ? style : "", width, text,
                       is_styled ? PLAIN : "");
}

static void put_figure(const struct page *page, const char *style, int width,
                       weir_top_figure figure)
{
    put(page, strcmp(figure.text, "-") == 0 ? DIM : style, width, figure.text);
}

/* The bytes of the first `*count` characters. It lowers the count if the text is shorter. */
static int measure(const char *text, int *count)
{
    int bytes = 0, characters = 0;
    for (; text[bytes]; bytes++) {
        if ((text[bytes] & 0xc0) != 0x80 && characters++ == *count)
            return bytes;
    }
    *count = characters;
    return bytes;
}

/* A name that is too long loses its middle, as either end may tell it from the others. */
static void put_name(const struct page *page, const char *style, const char *name)
{
    int length = INT32_MAX;
    measure(name, &length);
    if (length >= page->name_width) {
        int head = page->name_width / 2 - 1;
        int skipped = length - (page->name_width - head - 2);
        name = weir_scope_format(page->picture->scope, "%.*s~%s", measure(name, &head), name,
                                 name + measure(name, &skipped));
        length = page->name_width - 1;
    }
    put(page, style, 0, name);
    put(page, NULL, page->name_width - length, "");
}

static void end_line(const struct page *page)
{
    while (page->out->size > 0 && page->out->data[page->out->size - 1] == ' ')
        page->out->size--;
    weir_buffer_append(page->out, "\n", 1);
}

static void put_paragraph(const struct page *page, const char *style, int columns, const char *text)
{
    while (*text) {
        int characters = columns;
        int length = measure(text, &characters);
        const char *space = text[length] ? memrchr(text, ' ', (size_t)length + 1) : NULL;

        length = space && space > text ? (int)(space - text) : length;
        put(page, style, 0, weir_scope_format(page->picture->scope, "%.*s", length, text));
        end_line(page);
        text += length + (text[length] == ' ');
    }
}

static const char *style_of(const struct page *page, const weir_top_service *service)
{
    const weir_top_verdict *verdict = &page->picture->verdict;
    bool is_accused = verdict->cause && strcmp(verdict->cause, "consumer") != 0 &&
                      strcmp(verdict->service, service->name) == 0;
    return is_accused ? BOLD RED : BOLD;
}

/* ---- Processes ---- */

static void put_process(const struct page *page, const weir_top_service *service,
                        const weir_top_process *process)
{
    const char *name = service->name;
    bool is_well = !strcmp(process->state, "ready") || !strcmp(process->state, "finished");
    bool is_first = !service->processes || process == service->processes;

    if (service->processes && service->processes->next)
        name = weir_scope_format(page->picture->scope, "%s.%u", name, process->replica);
    put_name(page, style_of(page, service), name);
    put(page, is_well ? NULL : RED, -15, process->state);
    put(page, NULL, 8,
        process->pid ? weir_scope_format(page->picture->scope, "%d", process->pid) : "-");
    put_figure(page, NULL, 8, weir_top_percent(process->cpu));
    put_figure(page, process->busy > 0.8 ? YELLOW : NULL, 8, weir_top_percent(process->busy));
    put_figure(page, NULL, 9, weir_top_bytes(process->resident_bytes));
    if (is_first)
        put_figure(page, service->restarts > 0 ? YELLOW : NULL, 10,
                   weir_top_count(service->restarts));
    end_line(page);
}

static void put_processes(const struct page *page)
{
    put_name(page, DIM, "PROCESS");
    put(page, DIM, 0, "STATE               PID     CPU    BUSY   MEMORY  RESTARTS");
    end_line(page);
    for (const weir_top_service *service = page->picture->services; service;
         service = service->next) {
        if (!service->processes)
            put_process(
                page, service,
                &(weir_top_process){
                    .state = service->state, .cpu = NAN, .busy = NAN, .resident_bytes = NAN});
        for (const weir_top_process *each = service->processes; each; each = each->next)
            put_process(page, service, each);
    }
}

/* ---- Methods and edges ---- */

static void put_traffic(const struct page *page, const char *name, const weir_top_traffic *traffic)
{
    const weir_top_flow *flow = weir_top_main_flow(traffic);
    double held = weir_top_backpressure(flow);

    put_name(page, NULL, name);
    put_figure(page, NULL, 6, weir_top_count(weir_top_rate(traffic)));
    put_figure(page, traffic->errors_per_second > 0 ? RED : NULL, 6,
               weir_top_count(traffic->errors_per_second));
    put_figure(page, NULL, 6, weir_top_seconds(weir_top_latency(traffic, 0.5)));
    put_figure(page, NULL, 6, weir_top_seconds(weir_top_latency(traffic, 0.99)));
    put_figure(page, NULL, 5, weir_top_count((double)traffic->in_progress));
    put_figure(page, NULL, 7,
               weir_top_count(traffic->replies.exists ? (double)traffic->replies.credit : NAN));
    put_figure(page, NULL, 6, weir_top_bytes((double)traffic->buffered_bytes));
    put_figure(page, held > 0.5 ? YELLOW : NULL, 7, weir_top_percent(held));
    put_figure(page, NULL, 9, weir_top_percent(1 - held));
    end_line(page);
}

/* Methods that have never been called are left out. */
static void put_service(const struct page *page, const weir_top_service *service)
{
    weir_scope *scope = page->picture->scope;
    const weir_top_traffic *method = service->methods;

    while (method && method->calls == 0)
        method = method->next;
    if (!method && !service->edges)
        return;
    put_name(page, style_of(page, service), service->name);
    end_line(page);
    for (; method; method = method->next) {
        const char *name = weir_top_short_name(method->method);
        if (method->calls > 0)
            put_traffic(page, weir_scope_format(scope, "  %s", name), method);
    }
    for (const weir_top_traffic *edge = service->edges; edge; edge = edge->next) {
        const char *name = weir_top_short_name(edge->method);
        put_traffic(page, weir_scope_format(scope, "  -> %s.%s", weir_top_callee_name(edge), name),
                    edge);
    }
}

static void put_calls(const struct page *page)
{
    put(page, DIM, page->name_width + FIGURES - 2, "WAITING FOR");
    end_line(page);
    put_name(page, DIM, "METHOD, or -> EDGE");
    put(page, DIM, 0, "RATE/S ERR/S   P50   P99 OPEN CREDIT BYTES CREDIT PRODUCER");
    end_line(page);
    for (const weir_top_service *each = page->picture->services; each; each = each->next)
        put_service(page, each);
}

static void put_problems(const struct page *page, int columns)
{
    for (const weir_top_service *service = page->picture->services; service;
         service = service->next) {
        for (const weir_top_process *each = service->processes; each; each = each->next) {
            if (each->problem)
                put_paragraph(page, RED, columns,
                              weir_scope_format(page->picture->scope, "%s: %s", service->name,
                                                each->problem));
        }
    }
}

void weir_top_write_tables(weir_buffer *out, const weir_top_picture *picture, int columns,
                           bool has_colour)
{
    int name_width = (int)fmin(fmax(columns - FIGURES, NARROWEST_NAMES), WIDEST_NAMES);
    struct page page = {out, picture, name_width, has_colour};

    put_paragraph(&page, BOLD, columns, picture->verdict.sentence);
    if (strlen(picture->verdict.sentence) <= (size_t)columns)
        end_line(&page); /* so that the tables stay still when it grows to two lines */
    end_line(&page);
    put_processes(&page);
    put_problems(&page, columns);
    end_line(&page);
    put_calls(&page);
}
