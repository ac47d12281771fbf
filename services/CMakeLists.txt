weir_library(services
    DIRS metrics endpoint builtin rsocket http host client testing
    USES weir_proto weir_transport)

file(GLOB protos CONFIGURE_DEPENDS protos/weir/*.proto)
weir_generate(weir_services PROTOS ${protos} IMPORT_DIRS protos)
