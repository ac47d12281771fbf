set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# These use Weir as any program does.
add_library(bench_messages STATIC)
target_link_libraries(bench_messages PUBLIC weir::weir)
weir_generate(bench_messages PROTOS bench.proto)
add_library(bench_orders STATIC orders.c peers/workload.c)
target_link_libraries(bench_orders PUBLIC bench_messages)

add_executable(bench-server server.c)
target_link_libraries(bench-server PRIVATE bench_messages)
foreach(name client sharing)
    add_executable(bench-${name} ${name}.c)
    target_link_libraries(bench-${name} PRIVATE bench_orders)
endforeach()
add_executable(bench-actors actors.c peers/workload.c)
target_link_libraries(bench-actors PRIVATE weir::weir)

add_subdirectory(trials)
if(WEIR_BENCH_PEERS)
    add_subdirectory(peers)
endif()
