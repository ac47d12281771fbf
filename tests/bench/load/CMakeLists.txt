# A client of any shape and size, and a server that relays, which loads.py runs.
add_library(load_messages STATIC)
target_link_libraries(load_messages PUBLIC weir::weir)
weir_generate(load_messages PROTOS traces.proto notices.proto IMPORT_DIRS . ..)

add_executable(bench-load client.c shapes.c load.c ../orders.c ../peers/workload.c)
add_executable(bench-hop hop.c)
foreach(name load hop)
    target_link_libraries(bench-${name} PRIVATE load_messages)
endforeach()
