/* Answers from two other services and a database together. */
#include "database.h"
#include "report.weir.h"

/* Customer 1 has 100,000 orders, customer 2 has three, and customer 3 none. */
static const char schema[] =
    "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER);"
    "CREATE INDEX IF NOT EXISTS by_customer ON orders (customer);"
    "WITH RECURSIVE n(id) AS (VALUES (1) UNION ALL SELECT id + 1 FROM n WHERE id < 100003) "
    "INSERT INTO orders SELECT id, 1 + (id <= 3), 400 * (1 + id % 10) FROM n "
    "WHERE NOT EXISTS (SELECT * FROM orders)";

struct aggregator {
    report_customers *customers;
    report_rates *rates;
    struct database database;
};

/* What one call has learnt. */
struct lookup {
    struct aggregator *self;
    const Report__Query *query;
    const char *customer;
    double per_euro;
};

static double convert(weir_value cents, double per_euro)
{
    return (double)weir_as_int(cents) * per_euro / 100;
}

/* ---- Summarize: all three at once ---- */

static void to_summary(void *context, weir_value answers, weir_sink *out)
{
    double per_euro = report_as_rate(weir_list_at(answers, 1))->per_euro;
    weir_value row = weir_list_at(answers, 2);

    weir_emit(
        out,
        weir_message(&REPORT_SUMMARY(.customer = report_as_customer(weir_list_at(answers, 0))->name,
                                     .orders = (int32_t)weir_as_int(weir_list_at(row, 0)),
                                     .total = convert(weir_list_at(row, 1), per_euro))));
}

static weir_mono *summarize(void *state, weir_call *call, const Report__Query *query)
{
    struct aggregator *self = state;
    weir_flux *totals = database_query(
        &self->database, "SELECT count(*), sum(cents) FROM orders WHERE customer = ?1",
        query->customer_id);
    weir_mono *answers =
        weir_mono_zip(report_customers_get(self->customers, query),
                      report_rates_get(self->rates, query), weir_flux_single(totals));
    return weir_mono_map(answers, to_summary, NULL);
}

/* ---- Orders: the services first, and then the rows at the caller's pace ---- */

static void to_order(void *context, weir_value row, weir_sink *out)
{
    const struct lookup *lookup = context;

    weir_emit(out, weir_message(
                       &REPORT_ORDER(.customer = lookup->customer,
                                     .id = (int32_t)weir_as_int(weir_list_at(row, 0)),
                                     .amount = convert(weir_list_at(row, 1), lookup->per_euro))));
}

static weir_flux *read_orders(void *context, weir_value answers, weir_scope *scope)
{
    struct lookup *lookup = context;
    weir_flux *rows = database_query(&lookup->self->database,
                                     "SELECT id, cents FROM orders WHERE customer = ?1 ORDER BY id",
                                     lookup->query->customer_id);

    lookup->customer = report_as_customer(weir_list_at(answers, 0))->name;
    lookup->per_euro = report_as_rate(weir_list_at(answers, 1))->per_euro;
    return weir_flux_map(rows, to_order, lookup);
}

static weir_flux *orders(void *state, weir_call *call, const Report__Query *query)
{
    struct aggregator *self = state;
    struct lookup *lookup = weir_scope_alloc(weir_call_scope(call), sizeof *lookup);
    weir_mono *answers = weir_mono_zip(report_customers_get(self->customers, query),
                                       report_rates_get(self->rates, query));

    *lookup = (struct lookup){self, query};
    return weir_mono_flat_map_many(answers, read_orders, lookup);
}

/* ---- The service ---- */

static weir_mono *start(void *state, weir_scope *scope)
{
    struct aggregator *self = state;

    self->customers = report_customers_connect(scope, "customers");
    self->rates = report_rates_connect(scope, "rates");
    self->database.path = weir_config("database", "orders.db");
    self->database.pool = weir_pool_new("database", 20, 1000);
    return database_execute(&self->database, schema);
}

static void stop(void *state)
{
    weir_pool_unref(((struct aggregator *)state)->database.pool);
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct aggregator),
        .start = start,
        .stop = stop,
        .endpoints = {REPORT_AGGREGATOR_ENDPOINTS(.summarize = summarize, .orders = orders)},
    };
    return weir_serve(argc, argv, &service);
}
