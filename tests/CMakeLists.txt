pkg_check_modules(check REQUIRED IMPORTED_TARGET check)

add_compile_options(-Wno-shadow) # every case has a global `loop`

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC weir_internals PkgConfig::check)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    TESTS_DIR="${CMAKE_CURRENT_BINARY_DIR}/bin" EXAMPLES_DIR="${PROJECT_BINARY_DIR}/examples")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# Adds a test that is skipped unless the outside `programs`, with spaces between, are installed.
function(weir_add_test name programs)
    add_test(NAME ${name}
        COMMAND ${PROJECT_SOURCE_DIR}/tests/support/with-programs "${programs}" ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

# weir_test(NAME [SOURCES file...] [USES target...] [NEEDS program-target...] [PROGRAMS name...])
#
# Makes NAME_test.c in the current folder the program NAME_test, and the test FOLDER.NAME.
function(weir_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;NEEDS;PROGRAMS")
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    add_executable(${name}_test ${name}_test.c ${arg_SOURCES})
    target_link_libraries(${name}_test PRIVATE test_support ${arg_USES})
    if(arg_NEEDS)
        add_dependencies(${name}_test ${arg_NEEDS})
    endif()
    list(JOIN arg_PROGRAMS " " programs)
    weir_add_test(${folder}.${name} "${programs}" $<TARGET_FILE:${name}_test>)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
