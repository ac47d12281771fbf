add_library(demo_protos STATIC)
target_link_libraries(demo_protos PUBLIC weir::weir)
weir_generate(demo_protos PROTOS demo.proto)

foreach(service sensor calibrate classify)
    example_program(${service} USES demo_protos)
endforeach()
example_program(consumer SOURCES display.c USES demo_protos)
add_dependencies(demo weir)
