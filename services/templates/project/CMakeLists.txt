cmake_minimum_required(VERSION 3.20)
project(my_app C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(weir REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(check REQUIRED IMPORTED_TARGET check)
add_compile_options(-Wall -Wextra -Wno-unused-parameter)
enable_testing()

# Every service can call every other, so the code of all the .proto files is one library.
file(GLOB_RECURSE protos CONFIGURE_DEPENDS protos/*.proto)
add_library(protos STATIC)
target_link_libraries(protos PUBLIC weir::weir)
weir_generate(protos PROTOS ${protos} IMPORT_DIRS protos)

# services/NAME becomes the program bin/NAME, and its service_test.c the test NAME. A folder with
# only a main.c is a plain program, such as a client.
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/services services/*/main.c)
list(TRANSFORM names REPLACE "/main.c$" "")
foreach(name IN LISTS names)
    file(GLOB sources CONFIGURE_DEPENDS services/${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/(main|service_test)\\.c$")
    if(sources)
        add_library(${name}.code OBJECT ${sources})
        target_link_libraries(${name}.code PUBLIC protos)
    else()
        add_library(${name}.code ALIAS protos)
    endif()

    add_executable(${name}.program services/${name}/main.c)
    target_link_libraries(${name}.program PRIVATE ${name}.code)
    set_target_properties(${name}.program PROPERTIES OUTPUT_NAME ${name})

    if(EXISTS ${PROJECT_SOURCE_DIR}/services/${name}/service_test.c)
        add_executable(${name}.test services/${name}/service_test.c)
        target_link_libraries(${name}.test PRIVATE ${name}.code PkgConfig::check)
        add_test(NAME ${name} COMMAND ${name}.test)
    endif()
endforeach()
