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
foreach(proto bench load/traces)
    cmake_path(GET proto FILENAME name)
    add_custom_command(
        OUTPUT ${name}.pb.cc ${name}.pb.h ${name}.grpc.pb.cc ${name}.grpc.pb.h
        COMMAND protoc -I ${proto_dir}/load -I ${proto_dir} --cpp_out=. --grpc_out=.
                --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${name}.proto
        DEPENDS ${proto_dir}/${proto}.proto)
    list(APPEND grpc_sources ${name}.pb.cc ${name}.grpc.pb.cc)
endforeach()
set_source_files_properties(bench.pb-c.c ${grpc_sources} PROPERTIES COMPILE_OPTIONS -w)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR})

add_executable(bench-floor floor.c workload.c bench.pb-c.c)
target_link_libraries(bench-floor PRIVATE PkgConfig::PEER_PROTOBUF_C)

set(CMAKE_CXX_STANDARD 17)
add_library(grpc_peer STATIC workload.c ${grpc_sources})
target_link_libraries(grpc_peer PUBLIC PkgConfig::PEER_GRPC)
add_executable(bench-grpc grpc.cc)
add_executable(bench-grpc-load ../load/grpc.cc ../load/load.c)
target_link_libraries(bench-grpc PRIVATE grpc_peer)
target_link_libraries(bench-grpc-load PRIVATE grpc_peer)

find_library(CAF_CORE caf_core REQUIRED)
add_executable(bench-caf caf.cc)
target_compile_features(bench-caf PRIVATE cxx_std_17)
target_link_libraries(bench-caf PRIVATE ${CAF_CORE} -Wl,--no-as-needed tcmalloc_minimal Threads::Threads)
