# A library of its own, so that only the programs that use it load libcurl.
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.87)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weir_http_client STATIC ${sources})
add_library(weir::http_client ALIAS weir_http_client)
target_link_libraries(weir_http_client PUBLIC weir::weir PRIVATE weir_internals PkgConfig::libcurl)
set_target_properties(weir_http_client PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
