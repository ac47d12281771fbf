# weir_generate(TARGET PROTOS file... [IMPORT_DIRS folder...])
#
# Compiles .proto files, and all that they import, into TARGET. A file is named by its path under
# the first of IMPORT_DIRS that holds it, or else by its own name: protos/shop/orders.proto, with
# IMPORT_DIRS protos, is #include "shop/orders.weir.h". The code goes in the build folder, and is
# made again when a file or an import changes. Call it in the folder that declares TARGET.
include_guard(GLOBAL)

find_program(WEIR_PROTOC protoc REQUIRED)

# The files whose code is in the library. proto/plugin/model.c has the same list.
set(WEIR_LIBRARY_PROTOS weir/options.proto
    google/protobuf/any.proto google/protobuf/api.proto google/protobuf/descriptor.proto
    google/protobuf/duration.proto google/protobuf/empty.proto google/protobuf/field_mask.proto
    google/protobuf/source_context.proto google/protobuf/struct.proto
    google/protobuf/timestamp.proto google/protobuf/type.proto google/protobuf/wrappers.proto
    CACHE INTERNAL "")

function(weir_generate target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROTOS;IMPORT_DIRS")
    if(NOT arg_PROTOS OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: weir_generate(TARGET PROTOS file... [IMPORT_DIRS folder...])")
    endif()
    set(out ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
    get_target_property(weir_imports weir::protoc-gen-weir WEIR_IMPORT_DIR)
    get_target_property(weir_includes weir::protoc-gen-weir WEIR_INCLUDE_DIR)

    set(roots "")
    foreach(folder IN LISTS arg_IMPORT_DIRS)
        get_filename_component(folder "${folder}" ABSOLUTE)
        list(APPEND roots "${folder}")
    endforeach()
    set(files "")
    foreach(file IN LISTS arg_PROTOS)
        get_filename_component(file "${file}" ABSOLUTE)
        weir_proto_name(name "${file}" ${roots})
        if(NOT name)
            get_filename_component(folder "${file}" DIRECTORY)
            list(APPEND roots "${folder}")
        endif()
        list(APPEND files "${file}")
    endforeach()
    list(APPEND roots "${weir_imports}")
    weir_add_imports(files "${out}" ${roots})

    get_property(done TARGET ${target} PROPERTY WEIR_PROTOS)
    get_filename_component(protoc_includes "${WEIR_PROTOC}/../../include" ABSOLUTE)
    set(names "")
    foreach(file IN LISTS files)
        weir_proto_name(name "${file}" ${roots} "${protoc_includes}")
        if(name AND NOT name IN_LIST WEIR_LIBRARY_PROTOS AND NOT name IN_LIST done)
            list(APPEND names "${name}")
        endif()
    endforeach()
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${weir_includes}>")
    if(names)
        set_property(TARGET ${target} APPEND PROPERTY WEIR_PROTOS ${names})
        weir_run_generator(${target} "${out}" NAMES ${names} IMPORT_DIRS ${roots} DEPENDS ${files})
    endif()
endfunction()

# The rest is private.

# Sets `result` to the path of `file` under the first of the folders that holds it, or to "".
function(weir_proto_name result file)
    set(${result} "" PARENT_SCOPE)
    foreach(root IN LISTS ARGN)
        file(RELATIVE_PATH name "${root}" "${file}")
        if(NOT name MATCHES "^\\.\\./")
            set(${result} "${name}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

# Adds to the list `variable` all that its files import. An edit to any of them runs CMake again,
# since it may have added an import.
function(weir_add_imports variable scratch)
    list(TRANSFORM ARGN PREPEND "--proto_path=" OUTPUT_VARIABLE paths)
    file(MAKE_DIRECTORY "${scratch}")
    set(all "")
    foreach(file IN LISTS ${variable})
        if(file IN_LIST all)
            continue()
        endif()
        execute_process(
            COMMAND "${WEIR_PROTOC}" ${paths} --descriptor_set_out=imports.bin
                    --dependency_out=imports.d "${file}"
            WORKING_DIRECTORY "${scratch}" RESULT_VARIABLE failed ERROR_VARIABLE complaint)
        if(failed)
            weir_explain_failure("${complaint}" ${ARGN})
        endif()
        file(READ "${scratch}/imports.d" rule)
        string(REGEX REPLACE "^[^:]*: +" "" rule "${rule}")
        string(REGEX REPLACE "\\\\\n +" ";" imports "${rule}")
        foreach(import IN LISTS imports)
            get_filename_component(import "${import}" ABSOLUTE)
            list(APPEND all "${import}")
        endforeach()
    endforeach()
    list(REMOVE_DUPLICATES all)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${all})
    set(${variable} "${all}" PARENT_SCOPE)
endfunction()

# A protoc that is older than editions reports only a syntax error.
function(weir_explain_failure complaint)
    string(REGEX MATCH "([^\n]+):[0-9]+:[0-9]+: Expected top-level" found "${complaint}")
    set(name "${CMAKE_MATCH_1}")
    list(TRANSFORM ARGN APPEND "/${name}" OUTPUT_VARIABLE candidates)
    foreach(file IN LISTS name candidates)
        if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
            file(READ "${file}" text)
            if(text MATCHES "(^|[^A-Za-z_ ]) *edition[ \t]*=[ \t]*[\"']")
                message(FATAL_ERROR "${name} uses protobuf editions, which protobuf-c's messages "
                    "cannot express; replace its `edition` line with `syntax = \"proto3\";` and "
                    "remove any `features` options")
            endif()
        endif()
    endforeach()
    if(complaint MATCHES "Option \"[a-z_]+\" unknown")
        string(APPEND complaint "If the option is newer than ${WEIR_PROTOC}, as debug_redact may "
            "be, remove it or configure with -DWEIR_PROTOC=/path/to/a/newer/protoc")
    endif()
    string(REPLACE "\n" "\n " complaint "${complaint}") # CMake leaves indented lines unwrapped
    message(FATAL_ERROR "protoc failed:\n ${complaint}")
endfunction()

function(weir_run_generator target out)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NAMES;IMPORT_DIRS;DEPENDS")
    list(TRANSFORM arg_IMPORT_DIRS PREPEND "--proto_path=")
    set(outputs "")
    foreach(name IN LISTS arg_NAMES)
        string(REGEX REPLACE "\\.proto$" "" stem "${name}")
        list(APPEND outputs "${out}/${stem}.weir.c" "${out}/${stem}.weir.h")
    endforeach()
    file(MAKE_DIRECTORY "${out}")
    add_custom_command(
        OUTPUT ${outputs}
        COMMAND "${WEIR_PROTOC}" "--plugin=protoc-gen-weir=$<TARGET_FILE:weir::protoc-gen-weir>"
                --weir_out=. ${arg_IMPORT_DIRS} ${arg_NAMES}
        WORKING_DIRECTORY "${out}"
        DEPENDS weir::protoc-gen-weir ${arg_DEPENDS}
        COMMENT "Generating C from the .proto files of ${target}"
        VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${out}>")
endfunction()
