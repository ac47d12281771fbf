# The programs that Weir is measured against. They use nothing of Weir's.
enable_language(CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
pkg_check_modules(PEER_GRPC REQUIRED IMPORTED_TARGET grpc++ protobuf libtcmalloc_minimal)
pkg_check_modules(PEER_PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH proto_dir)
add_custom_command(
    OUTPUT bench.pb-c.c bench.pb-c.h
    COMMAND protoc -I ${proto_dir} --c_out=. bench.proto
    DEPENDS ${proto_dir}/bench.proto)
add_custom_command(
    OUTPUT bench.pb.cc bench.pb.h bench.grpc.pb.cc bench.grpc.pb.h
    COMMAND protoc -I ${proto_dir} --cpp_out=. --grpc_out=.
            --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} bench.proto
    DEPENDS ${proto_dir}/bench.proto)
set_source_files_properties(bench.pb-c.c bench.pb.cc bench.grpc.pb.cc PROPERTIES COMPILE_OPTIONS -w)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR})

add_executable(bench-floor floor.c workload.c bench.pb-c.c)
target_link_libraries(bench-floor PRIVATE PkgConfig::PEER_PROTOBUF_C)

add_executable(bench-grpc grpc.cc workload.c bench.pb.cc bench.grpc.pb.cc)
set_target_properties(bench-grpc PROPERTIES CXX_STANDARD 17)
target_link_libraries(bench-grpc PRIVATE PkgConfig::PEER_GRPC)

find_library(CAF_CORE caf_core REQUIRED)
add_executable(bench-caf caf.cc)
target_compile_features(bench-caf PRIVATE cxx_std_17)
target_link_libraries(bench-caf PRIVATE ${CAF_CORE} -Wl,--no-as-needed tcmalloc_minimal Threads::Threads)

add_custom_command(
    OUTPUT traces.pb.cc traces.pb.h traces.grpc.pb.cc traces.grpc.pb.h
    COMMAND protoc -I ${proto_dir}/load --cpp_out=. --grpc_out=.
            --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} traces.proto
    DEPENDS ${proto_dir}/load/traces.proto)
set_source_files_properties(traces.pb.cc traces.grpc.pb.cc PROPERTIES COMPILE_OPTIONS -w)
add_executable(bench-grpc-load ../load/grpc.cc ../load/load.c workload.c
    bench.pb.cc bench.grpc.pb.cc traces.pb.cc traces.grpc.pb.cc)
set_target_properties(bench-grpc-load PROPERTIES CXX_STANDARD 17)
target_link_libraries(bench-grpc-load PRIVATE PkgConfig::PEER_GRPC)
