/* SQLite as streams. Its calls block, so they run on a pool. */
#pragma once

#include <weir/weir.h>

struct database {
    const char *path;
    weir_pool *pool;
};

/* Runs statements that give no rows, and creates the file if need be. */
weir_mono *database_execute(struct database *database, const char *sql);

/* The rows of `sql`, with `parameter` as its ?1, each as a list of integers. They are read as they
 * are requested; meanwhile a query has a connection, but no thread. */
weir_flux *database_query(struct database *database, const char *sql, int64_t parameter);
