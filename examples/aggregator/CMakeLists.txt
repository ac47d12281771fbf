pkg_check_modules(sqlite IMPORTED_TARGET sqlite3)
if(NOT sqlite_FOUND)
    message(STATUS "The aggregator example is left out: it needs SQLite (libsqlite3-dev)")
    return()
endif()

add_library(report_protos STATIC)
target_link_libraries(report_protos PUBLIC weir::weir)
weir_generate(report_protos PROTOS report.proto)

example_program(customers USES report_protos)
example_program(rates USES report_protos)
example_program(aggregator SOURCES database.c USES report_protos PkgConfig::sqlite)
