# Each NAME_fuzz.c is a libFuzzer target, which ./run builds and runs. In any other build it is a
# test that replays corpus/NAME.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
list(TRANSFORM targets REPLACE "_fuzz.c$" "")
foreach(name ${targets})
    add_executable(${name}_fuzz ${name}_fuzz.c)
    target_link_libraries(${name}_fuzz PRIVATE weir_internals)
    if(WEIR_LIBFUZZER)
        target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${name}_fuzz PRIVATE replay.c)
    endif()
    file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
    add_test(NAME fuzz.${name} COMMAND ${name}_fuzz ${corpus})
endforeach()

target_link_libraries(decoder_fuzz PRIVATE test_protos)
target_link_libraries(json_fuzz PRIVATE test_protos)
