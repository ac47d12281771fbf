add_library(lab_service STATIC lab.c)
target_link_libraries(lab_service PUBLIC weir_internals)
weir_generate(lab_service PROTOS lab.proto)

add_executable(lab lab_main.c)
target_link_libraries(lab PRIVATE lab_service)

add_library(lab_support STATIC support.c)
target_link_libraries(lab_support PUBLIC lab_service test_support)

foreach(name service_call service_kit service_pool embedding serve drain finish service_metrics tracing)
    weir_test(${name} USES lab_support NEEDS lab)
endforeach()
