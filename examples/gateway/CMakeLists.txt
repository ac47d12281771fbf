pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)

example_program(market)
example_program(gateway SOURCES quote_xml.c USES weir::http_client PkgConfig::expat)
weir_generate(gateway_gateway PROTOS gateway.proto)
