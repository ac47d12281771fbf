weir_test(command NEEDS weir)

add_executable(garden garden.c)
target_link_libraries(garden PRIVATE test_protos)
weir_test(call USES link_support test_deployment NEEDS weir garden)
