pkg_check_modules(replay_json REQUIRED IMPORTED_TARGET jansson)

add_executable(replay-vectors replay/main.c replay/case.c replay/nodes.c replay/functions.c)
target_link_libraries(replay-vectors PRIVATE weir::weir PkgConfig::replay_json)
set_target_properties(replay-vectors PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_test(NAME operators.vectors
    COMMAND replay-vectors ${CMAKE_CURRENT_SOURCE_DIR}/vectors/operators.jsonl)

add_library(operator_subjects STATIC subjects.c hot_subjects.c witness.c)
target_link_libraries(operator_subjects PUBLIC test_support)
weir_generate(operator_subjects PROTOS parcel.proto)

foreach(name rules endurance demand timing splitting sources recovery values)
    weir_test(operator_${name} USES operator_subjects)
endforeach()
weir_test(replay NEEDS replay-vectors)
