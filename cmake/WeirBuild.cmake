# How Weir itself is compiled.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE)
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wstrict-prototypes
    -Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers)
if(top_level)
    list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>" -fno-semantic-interposition)

if(WEIR_SANITIZE STREQUAL "address")
    set(WEIR_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(WEIR_SANITIZE STREQUAL "thread")
    set(WEIR_SANITIZER_FLAGS -fsanitize=thread)
elseif(WEIR_SANITIZE)
    message(FATAL_ERROR "WEIR_SANITIZE must be address or thread, not '${WEIR_SANITIZE}'")
endif()
if(WEIR_SANITIZE)
    add_compile_options(${WEIR_SANITIZER_FLAGS} -O1 -fno-omit-frame-pointer)
    add_link_options(${WEIR_SANITIZER_FLAGS})
    add_compile_definitions(WEIR_SANITIZED)
endif()

# weir_library(NAME DIRS subfolder... [USES target...])
#
# Makes the object library weir_NAME from every .c file in the subfolders. It sees the headers of
# the layers and packages that it USES, and of no other, which keeps the layers apart.
function(weir_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DIRS;USES")
    list(TRANSFORM arg_DIRS APPEND /*.c)
    file(GLOB sources CONFIGURE_DEPENDS ${arg_DIRS})
    add_library(weir_${name} OBJECT ${sources})
    target_include_directories(weir_${name} PUBLIC . include)
    target_link_libraries(weir_${name} PUBLIC ${arg_USES})
endfunction()

# Finds a library that has no pkg-config file, as the target System::NAME.
function(weir_system_library name header)
    string(TOUPPER ${name} upper)
    find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${upper}_LIBRARY ${name} REQUIRED)
    add_library(System::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(System::${name} PROPERTIES
        IMPORTED_LOCATION ${${upper}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIR})
endfunction()

# Makes the libraries that programs link, weir::weir and weir::shared, which show only the public
# headers, and weir_internals, which is the first with every header, for the command and the tests.
function(weir_combine)
    add_library(weir_static STATIC)
    add_library(weir::weir ALIAS weir_static)
    add_library(weir_shared SHARED)
    add_library(weir::shared ALIAS weir_shared)
    set_target_properties(weir_static weir_shared PROPERTIES
        OUTPUT_NAME weir
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set_target_properties(weir_shared PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_link_options(weir_shared PRIVATE LINKER:-Bsymbolic-functions)

    set(includes ${PROJECT_BINARY_DIR}/proto/include
        ${PROJECT_BINARY_DIR}/services/generated/weir_services)
    foreach(layer ${ARGN})
        get_target_property(folder ${layer} SOURCE_DIR)
        if(IS_DIRECTORY ${folder}/include)
            list(APPEND includes ${folder}/include)
        endif()
    endforeach()
    list(REMOVE_DUPLICATES includes)
    foreach(library weir_static weir_shared)
        target_include_directories(${library} PUBLIC ${includes})
        target_link_libraries(${library} PRIVATE ${ARGN} PUBLIC PkgConfig::protobuf-c)
    endforeach()

    add_library(weir_internals INTERFACE)
    target_link_libraries(weir_internals INTERFACE weir_static ${ARGN})
endfunction()
