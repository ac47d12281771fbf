add_library(stage_protos STATIC)
target_link_libraries(stage_protos PUBLIC weir_internals)
weir_generate(stage_protos PROTOS stage.proto)

add_executable(stage stage.c)
target_link_libraries(stage PRIVATE stage_protos)

add_library(test_chain STATIC chain.c)
target_link_libraries(test_chain PUBLIC stage_protos test_deployment)
add_dependencies(test_chain stage)

weir_test(bottleneck USES test_chain)
weir_test(views USES test_chain PROGRAMS tmux)

# These spend their time in Chromium and Prometheus, so one build is enough.
if(NOT WEIR_SANITIZE)
    weir_test(prometheus USES test_chain PROGRAMS prometheus promtool)

    weir_test(page USES test_chain PROGRAMS npm chromium)
    target_compile_definitions(page_test PRIVATE
        NODE_MODULES="${CMAKE_CURRENT_BINARY_DIR}/../interop/node_modules")
    set_tests_properties(top.page PROPERTIES FIXTURES_REQUIRED rsocket_js)
endif()
