add_library(test_protos STATIC)
target_link_libraries(test_protos PUBLIC weir::weir)
weir_generate(test_protos PROTOS protos/modern.proto protos/legacy.proto protos/awkward.proto)
target_include_directories(test_protos PUBLIC ${PROJECT_SOURCE_DIR}/services/include)
