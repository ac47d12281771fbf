pkg_check_modules(openssl REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)

# nng has no pkg-config file, and its CMake package asks for its own TLS library's headers.
weir_system_library(nng nng/nng.h)
weir_system_library(wslay wslay/wslay.h)

# Only its header: transport/http/library.c loads it when it is first needed.
pkg_check_modules(microhttpd REQUIRED libmicrohttpd>=0.9.75)

weir_library(transport DIRS link net rsocket http websocket
    USES weir_framework weir_proto System::nng System::wslay PkgConfig::openssl ${CMAKE_DL_LIBS})
target_include_directories(weir_transport PUBLIC ${microhttpd_INCLUDE_DIRS})
