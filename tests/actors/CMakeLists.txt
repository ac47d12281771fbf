add_library(test_cast OBJECT cast.c)
target_link_libraries(test_cast PRIVATE test_support)

foreach(test actor ask notice supervisor actor_threads)
    weir_test(${test} USES test_cast)
endforeach()
weir_test(policy)
weir_test(watchdog)
