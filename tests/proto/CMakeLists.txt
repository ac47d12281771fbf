add_library(test_protos STATIC)
target_link_libraries(test_protos PUBLIC weir::weir)
weir_generate(test_protos PROTOS protos/modern.proto protos/legacy.proto protos/awkward.proto)

# Debian's python3-protobuf is for Debian's Python, which need not be the first on the PATH.
find_program(WEIR_PROTOBUF_PYTHON python3 HINTS /usr/bin REQUIRED)
add_executable(convert convert.c)
target_link_libraries(convert PRIVATE test_protos weir_internals)
add_test(NAME proto.agreement COMMAND ${WEIR_PROTOBUF_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/agreement.py
    $<TARGET_FILE:convert> --protoc ${WEIR_PROTOC})

foreach(name wire json generated)
    weir_test(${name} USES test_protos)
endforeach()

weir_test(generator NEEDS test_protos)
set(includes "$<TARGET_PROPERTY:test_protos,INCLUDE_DIRECTORIES>;${protobuf-c_INCLUDE_DIRS}")
target_compile_definitions(generator_test PRIVATE PROTOC="${WEIR_PROTOC}" CMAKE="${CMAKE_COMMAND}"
    "INCLUDES=\"-I$<JOIN:${includes}, -I>\"")
