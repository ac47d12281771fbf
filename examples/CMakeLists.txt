# example_program(NAME [SOURCES file...] [USES target...])
#
# Makes NAME.c the program build/examples/FOLDER/NAME, whose target is FOLDER_NAME. The target
# FOLDER builds all of the folder's programs.
function(example_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    add_executable(${folder}_${name} ${name}.c ${arg_SOURCES})
    target_link_libraries(${folder}_${name} PRIVATE weir::weir ${arg_USES})
    set_target_properties(${folder}_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(${folder} ${folder}_${name})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_custom_target(${folder})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/weir.yaml)
        configure_file(${folder}/weir.yaml ${folder}/weir.yaml COPYONLY)
    endif()
    add_subdirectory(${folder})
endforeach()
