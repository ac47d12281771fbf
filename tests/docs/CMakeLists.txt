find_program(PYTHON python3 REQUIRED)
set(check_docs ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
execute_process(COMMAND ${check_docs} extract ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}
    OUTPUT_VARIABLE programs COMMAND_ERROR_IS_FATAL ANY)

add_custom_target(docs)
foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    add_executable(${name} ${program})
    target_link_libraries(${name} PRIVATE weir::weir)
    add_dependencies(docs ${name})
endforeach()

add_test(NAME docs COMMAND ${check_docs} check ${PROJECT_SOURCE_DIR} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

if(NOT WEIR_SANITIZE) # it builds a project of its own
    add_test(NAME docs.tutorial COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run_tutorial.py
        ${PROJECT_SOURCE_DIR}/docs/tutorial.md ${PROJECT_BINARY_DIR}/bin)
endif()
