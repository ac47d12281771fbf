#include "display.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const Weir__FlowMetrics *replies_of_watch(const Weir__MetricsReport *report)
{
    static const Weir__FlowMetrics none = WEIR__FLOW_METRICS__INIT;
    for (size_t i = 0; i < report->n_methods; i++)
        if (strstr(report->methods[i]->method, ".Watch"))
            return weir_method_metrics_get_replies(report->methods[i]);
    return &none;
}

static void take_report(void *context, weir_value item)
{
    struct stage *stage = context;
    const Weir__MetricsReport *report = weir_as_metrics_report(item);
    const Weir__FlowMetrics *flow = replies_of_watch(report);

    if (report->pid != stage->pid) /* a new process counts from zero */
        *stage = (struct stage){stage->name, stage->link, stage->metrics, (int)report->pid};
    stage->credit = flow->credit;
    stage->resident_bytes = report->resident_bytes;

    double seconds = report->uptime_seconds - stage->uptime;
    if (seconds < 0.05)
        return;
    stage->rate = (double)(flow->items - stage->items) / seconds;
    stage->starved = (flow->waiting_for_credit_seconds - stage->credit_seconds) / seconds;
    stage->uptime = report->uptime_seconds;
    stage->items = flow->items;
    stage->credit_seconds = flow->waiting_for_credit_seconds;
}

static weir_flux *refresh_stage(void *context, weir_value index, weir_scope *scope)
{
    struct stage *stage = &((struct display *)context)->stages[weir_as_int(index)];
    weir_mono *report = weir_metrics_get(stage->metrics, &WEIR_METRICS_QUERY());
    return weir_mono_as_flux(weir_mono_do_on_next(report, take_report, stage));
}

weir_mono *display_refresh(struct display *self)
{
    return weir_flux_then(weir_flux_flat_map(weir_flux_range(0, STAGES), refresh_stage, self));
}

void display_draw(struct display *self)
{
    if (self->is_drawn)
        printf("\033[%dF\033[J", STAGES + 1);
    printf("    %-10s %-4s %12s %8s %18s %10s\n", "stage", "out", "items/s", "credit",
           "waits for credit", "memory");
    for (const struct stage *stage = self->stages; stage < self->stages + STAGES; stage++)
        printf("    %-10s %-4s %12.0f %8" PRIu64 " %17.0f%% %6.1f MiB\n", stage->name, stage->link,
               stage->rate, stage->credit, 100 * stage->starved,
               (double)stage->resident_bytes / (1 << 20));
    fflush(stdout);
    self->is_drawn = self->is_live;
}

void display_say(struct display *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    self->is_drawn = false;
}

static void redraw(void *context)
{
    struct display *self = context;
    if (self->is_drawn)
        display_draw(self);
}

static weir_flux *tick(void *context, weir_scope *scope)
{
    weir_mono *refreshed = weir_mono_delay_subscription(display_refresh(context), WEIR_MS(200));
    return weir_mono_as_flux(weir_mono_do_on_complete(refreshed, redraw, context));
}

void display_start(struct display *self, weir_scope *scope)
{
    *self = (struct display){
        .stages = {{"sensor", "ipc"}, {"calibrate", "tcp"}, {"classify", "ipc"}},
        .is_live = isatty(STDOUT_FILENO),
    };
    for (struct stage *stage = self->stages; stage < self->stages + STAGES; stage++)
        stage->metrics = weir_metrics_connect(scope, stage->name);
    weir_flux_subscribe(weir_flux_repeat(weir_flux_defer(tick, self), WEIR_UNBOUNDED), scope, NULL);
}
