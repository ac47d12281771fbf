#include "database.h"

#include <sqlite3.h>

enum {
    MOST_COLUMNS = 16,
    MS_TO_WAIT_FOR_A_LOCK = 5000,
    STEPS_BETWEEN_LOOKS_AT_CANCELLATION = 10000,
};

static bool check(sqlite3 *connection, int status)
{
    if (status != SQLITE_OK)
        weir_fail(status == SQLITE_BUSY ? WEIR_UNAVAILABLE : WEIR_INTERNAL, "SQLite says: %s",
                  sqlite3_errmsg(connection));
    return status == SQLITE_OK;
}

static int is_cancelled(void *context)
{
    return weir_work_is_cancelled();
}

/* The caller closes the connection, even if this fails. */
static bool open_connection(const struct database *database, int flags, sqlite3 **connection)
{
    int status = sqlite3_open_v2(database->path, connection, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (!check(*connection, status))
        return false;
    sqlite3_busy_timeout(*connection, MS_TO_WAIT_FOR_A_LOCK);
    sqlite3_progress_handler(*connection, STEPS_BETWEEN_LOOKS_AT_CANCELLATION, is_cancelled, NULL);
    return true;
}

static void execute(void *database, weir_value sql, weir_sink *out)
{
    sqlite3 *connection;

    if (open_connection(database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &connection))
        check(connection, sqlite3_exec(connection, weir_as_string(sql), NULL, NULL, NULL));
    sqlite3_close(connection);
}

weir_mono *database_execute(struct database *database, const char *sql)
{
    return weir_pool_call(database->pool, execute, database, weir_string(sql));
}

/* ---- Queries ---- */

struct query {
    sqlite3 *connection;
    sqlite3_stmt *statement;
    long rows;
};

static void open_query(void *state, void *database, weir_value arguments)
{
    struct query *self = state;
    const char *sql = weir_as_string(weir_list_at(arguments, 0));

    if (open_connection(database, SQLITE_OPEN_READONLY, &self->connection) &&
        check(self->connection,
              sqlite3_prepare_v2(self->connection, sql, -1, &self->statement, NULL)))
        sqlite3_bind_int64(self->statement, 1, weir_as_int(weir_list_at(arguments, 1)));
}

static void next_row(void *state, weir_sink *out)
{
    struct query *self = state;
    int status = sqlite3_step(self->statement);

    if (status != SQLITE_ROW) {
        if (status == SQLITE_DONE || check(self->connection, status))
            weir_complete(out);
        return;
    }
    weir_value columns[MOST_COLUMNS];
    weir_list row = {columns, 0};
    for (int i = 0; i < sqlite3_column_count(self->statement) && i < MOST_COLUMNS; i++)
        columns[row.count++] = weir_int(sqlite3_column_int64(self->statement, i));
    self->rows++;
    weir_emit(out, weir_list_value(&row));
}

static void close_query(void *state)
{
    struct query *self = state;

    weir_log(NULL, WEIR_DEBUG, "a query has read %ld rows", self->rows);
    sqlite3_finalize(self->statement);
    sqlite3_close(self->connection);
}

weir_flux *database_query(struct database *database, const char *sql, int64_t parameter)
{
    static const weir_cursor cursor = {sizeof(struct query), open_query, next_row, close_query};
    return weir_pool_generate(database->pool, &cursor, database,
                              WEIR_LIST(weir_string(sql), weir_int(parameter)));
}
