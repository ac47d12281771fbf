add_library(memcached_client STATIC memcached.c)
target_include_directories(memcached_client PUBLIC .)
target_link_libraries(memcached_client PUBLIC weir::weir)

example_program(cache-client USES memcached_client)
