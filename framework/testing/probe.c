#include "flux/operator.h"

#include <weir/test.h>

#define AWAIT_LIMIT WEIR_SECONDS(30)

struct weir_probe {
    weir_loop *loop;
    weir_subscription *subscription; /* NULL once released */
    int64_t requested;
    weir_buffer items; /* of kept values */
    bool terminated;
    weir_error *error;
    size_t awaited;
    bool abandoned; /* freed by its user before the subscription was released */

    size_t items_shown;
    bool end_shown;
    size_t first_unrequested; /* counted from 1, or 0 */
    weir_buffer signals;
};

weir_list weir_probe_items(const weir_probe *probe)
{
    return (weir_list){(const void *)probe->items.data, probe->items.size / sizeof(weir_value)};
}

const weir_error *weir_probe_error(const weir_probe *probe)
{
    return probe->error;
}

static void destroy(weir_probe *probe)
{
    weir_list items = weir_probe_items(probe);
    for (size_t i = 0; i < items.count; i++)
        weir_drop(items.items[i]);
    weir_buffer_free(&probe->items);
    weir_buffer_free(&probe->signals);
    weir_error_unref(probe->error);
    weir_free(probe);
}

static void on_subscribe(void *context, weir_subscription *subscription)
{
    weir_probe *probe = context;
    probe->subscription = subscription;
    if (probe->requested > 0)
        weir_request(subscription, probe->requested);
}

static void on_next(void *context, weir_value item)
{
    weir_probe *probe = context;
    weir_value kept = weir_keep(item);

    weir_buffer_append(&probe->items, &kept, sizeof kept);
    size_t count = weir_probe_items(probe).count;
    if (count > (uint64_t)probe->requested && !probe->first_unrequested)
        probe->first_unrequested = count;
}

static void on_complete(void *context)
{
    weir_probe *probe = context;
    probe->terminated = true;
}

static void on_error(void *context, const weir_error *error)
{
    weir_probe *probe = context;
    probe->terminated = true;
    probe->error = weir_error_ref(error);
}

static void on_release(void *context)
{
    weir_probe *probe = context;
    probe->subscription = NULL;
    if (probe->abandoned)
        destroy(probe);
}

weir_probe *weir_probe_subscribe_in(weir_scope *scope, weir_flux *flux, int64_t demand)
{
    weir_probe *probe = weir_alloc(sizeof *probe);
    weir_subscriber subscriber = {probe, on_subscribe, on_next, on_complete, on_error, on_release};

    probe->loop = weir_scope_loop(scope);
    probe->requested = demand;
    weir_flux_subscribe(flux, scope, &subscriber);
    weir_clock_advance(probe->loop, 0);
    return probe;
}

weir_probe *weir_probe_subscribe(weir_loop *loop, weir_flux *flux)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, 0);
}

void weir_probe_request(weir_probe *probe, int64_t count)
{
    if (count > 0)
        probe->requested = weir_demand_add(probe->requested, count);
    if (probe->subscription)
        weir_request(probe->subscription, count);
    weir_clock_advance(probe->loop, 0);
}

void weir_probe_cancel(weir_probe *probe)
{
    if (probe->subscription)
        weir_cancel(probe->subscription);
    weir_clock_advance(probe->loop, 0);
}

void weir_probe_free(weir_probe *probe)
{
    weir_probe_cancel(probe);
    if (probe->subscription)
        probe->abandoned = true;
    else
        destroy(probe);
}

static bool has_arrived(void *context)
{
    const weir_probe *probe = context;
    return probe->terminated || weir_probe_items(probe).count >= probe->awaited;
}

bool weir_probe_await(weir_probe *probe, size_t count)
{
    probe->awaited = count;
    return weir_loop_run_until(probe->loop, has_arrived, probe, AWAIT_LIMIT);
}

const char *weir_probe_signals(weir_probe *probe)
{
    weir_list items = weir_probe_items(probe);
    weir_buffer *text = &probe->signals;

    text->size = 0;
    while (probe->items_shown < items.count) {
        bool unrequested = ++probe->items_shown == probe->first_unrequested;
        weir_buffer_printf(text, "%s", unrequested ? "unrequested(" : "");
        weir_value_format(text, items.items[probe->items_shown - 1]);
        weir_buffer_printf(text, "%s", unrequested ? ") " : " ");
    }
    if (probe->terminated && !probe->end_shown) {
        probe->end_shown = true;
        if (probe->error)
            weir_buffer_printf(text, "error(%s) ", weir_code_name(probe->error->code));
        else
            weir_buffer_printf(text, "complete ");
    }
    if (text->size > 0)
        text->size--;
    return weir_buffer_text(text);
}
