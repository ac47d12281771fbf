add_executable(site site.c site_routes.c)
target_link_libraries(site PRIVATE weir::weir)
weir_generate(site PROTOS site.proto)

add_library(site_fixture STATIC fixture.c ../transport/certificates.c)
target_link_libraries(site_fixture PUBLIC test_support)
weir_generate(site_fixture PROTOS site.proto)
add_dependencies(site_fixture site)

foreach(name http_routes http_refusals http_methods http_backpressure websocket)
    weir_test(${name} USES site_fixture PROGRAMS curl)
endforeach()
