pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)

# Only the command and the tests link this, so a service never loads libyaml.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(weir_deploy STATIC ${sources})
target_include_directories(weir_deploy PUBLIC .)
target_link_libraries(weir_deploy PUBLIC weir_internals PkgConfig::yaml)
weir_generate(weir_deploy PROTOS protos/weir/supervisor.proto IMPORT_DIRS protos)
