cmake_minimum_required(VERSION 3.20)
project(weir VERSION 0.1.0 DESCRIPTION "Reactive microservices in C" LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(top_level ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_C_FLAGS_RELEASE "-O2 -g") # assertions stay on
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for dependencies outside the system's folders
else()
    set(top_level OFF)
endif()

option(WEIR_TESTS "Build the tests, examples and benchmark programs" ${top_level})
option(WEIR_BENCH_PEERS "Build the programs that the benchmarks compare Weir with" OFF)
set(WEIR_SANITIZE "" CACHE STRING "address (with UBSan), thread, or nothing")

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(GNUInstallDirs)
include(WeirBuild)
include(WeirGenerate)

# Each folder uses only those before it.
add_subdirectory(framework)
add_subdirectory(proto)
add_subdirectory(transport)
add_subdirectory(services)
set(layers weir_framework weir_codec weir_proto weir_transport weir_services)
weir_combine(${layers})
add_subdirectory(transport/fetch)
add_subdirectory(deploy)
add_subdirectory(cli)
include(WeirPackage)

if(WEIR_TESTS)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
