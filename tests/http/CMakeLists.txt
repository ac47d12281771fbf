add_executable(site site.c site_routes.c)
target_link_libraries(site PRIVATE weir::weir)
weir_generate(site PROTOS site.proto)
