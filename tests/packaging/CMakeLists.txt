# The templates are real code, so they are also held to the project's own warnings and lint.
set(templates ${PROJECT_SOURCE_DIR}/services/templates)
foreach(template service source processor actor deployment proto each-service)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${templates}/${template}/*.c)
    add_library(template_${template} OBJECT ${sources})
    target_include_directories(template_${template} PRIVATE ${templates}/each-service)
    target_link_libraries(template_${template} PRIVATE weir::weir PkgConfig::check)
    if(EXISTS ${templates}/${template}/protos)
        weir_generate(template_${template} PROTOS ${templates}/${template}/protos/my_app.proto)
    endif()
endforeach()

weir_test(scaffold NEEDS weir protoc-gen-weir)

# These build other projects, which takes long and which sanitizers would add little to.
if(NOT WEIR_SANITIZE)
    foreach(name install fetch_content)
        weir_test(${name} NEEDS weir protoc-gen-weir weir_shared weir_http_client)
        target_compile_definitions(${name}_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
    endforeach()
endif()
