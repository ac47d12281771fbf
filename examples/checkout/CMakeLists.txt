add_library(shop_protos STATIC)
target_link_libraries(shop_protos PUBLIC weir::weir)
weir_generate(shop_protos PROTOS shop.proto)

foreach(program carts catalog payments shipping checkout buy)
    example_program(${program} USES shop_protos)
endforeach()
