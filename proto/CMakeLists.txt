pkg_check_modules(protobuf-c REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c>=1.4)
find_program(WEIR_PROTOC_GEN_C protoc-gen-c REQUIRED)

# The codec is a library of its own because the generator stands on it, and the rest of this layer
# on the generator.
set(bootstrap ${CMAKE_CURRENT_BINARY_DIR}/bootstrap)
file(MAKE_DIRECTORY ${bootstrap})
add_custom_command(
    OUTPUT ${bootstrap}/schema/descriptor.pb-c.c ${bootstrap}/schema/descriptor.pb-c.h
    COMMAND ${WEIR_PROTOC} --plugin=${WEIR_PROTOC_GEN_C} --c_out=${bootstrap} schema/descriptor.proto
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS schema/descriptor.proto
    VERBATIM)
weir_library(codec DIRS message codec json schema USES weir_framework PkgConfig::protobuf-c)
target_sources(weir_codec PRIVATE ${bootstrap}/schema/descriptor.pb-c.c)
target_include_directories(weir_codec SYSTEM PUBLIC ${bootstrap})

file(GLOB plugin CONFIGURE_DEPENDS plugin/*.c)
add_executable(protoc-gen-weir ${plugin})
add_executable(weir::protoc-gen-weir ALIAS protoc-gen-weir)
target_link_libraries(protoc-gen-weir PRIVATE weir_codec weir_framework)

weir_library(proto DIRS streams framing USES weir_codec)

# The well-known types are built once, here.
get_filename_component(protoc_folder ${WEIR_PROTOC} DIRECTORY)
find_path(WEIR_GOOGLE_PROTOS google/protobuf/any.proto HINTS ${protoc_folder}/../include REQUIRED)
set(well_known ${CMAKE_CURRENT_BINARY_DIR}/include)
weir_run_generator(weir_proto ${well_known} NAMES ${WEIR_LIBRARY_PROTOS}
    IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR}/include ${WEIR_GOOGLE_PROTOS}
    DEPENDS include/weir/options.proto)

# These link together or not at all, so that an Any can hold any of them.
foreach(name any duration empty field_mask struct timestamp wrappers)
    set_source_files_properties(${well_known}/google/protobuf/${name}.weir.c PROPERTIES UNITY_GROUP any)
endforeach()
set_target_properties(weir_proto PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# What weir_generate() reads. An installed package sets both to its one include folder.
set_target_properties(protoc-gen-weir PROPERTIES
    WEIR_IMPORT_DIR ${CMAKE_CURRENT_SOURCE_DIR}/include
    WEIR_INCLUDE_DIR ${well_known})
