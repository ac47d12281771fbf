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

# Makes the library that programs link, weir::weir, which shows only the public headers, and
# weir_internals, which is the same with every header, for the command and the tests.
function(weir_combine)
    add_library(weir_static STATIC)
    add_library(weir::weir ALIAS weir_static)
    set_target_properties(weir_static PROPERTIES OUTPUT_NAME weir)
    target_link_libraries(weir_static PRIVATE ${ARGN})

    add_library(weir_internals INTERFACE)
    target_link_libraries(weir_internals INTERFACE weir_static ${ARGN})
    foreach(layer ${ARGN})
        get_target_property(folder ${layer} SOURCE_DIR)
        target_include_directories(weir_static PUBLIC $<BUILD_INTERFACE:${folder}/include>)
    endforeach()
endfunction()
