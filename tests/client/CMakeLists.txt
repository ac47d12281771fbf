add_library(test_pool STATIC pool.c ../transport/certificates.c)
target_link_libraries(test_pool PUBLIC test_support)
weir_generate(test_pool PROTOS pool.proto)

weir_test(balance USES test_pool)
weir_test(fire_and_forget USES test_pool)
weir_test(connect USES test_pool)
weir_test(client_call USES test_pool)
set_target_properties(connect_test PROPERTIES ENABLE_EXPORTS ON) # its own getaddrinfo
