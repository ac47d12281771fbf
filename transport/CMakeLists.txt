pkg_check_modules(openssl REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)

# nng has no pkg-config file, and its CMake package asks for its own TLS library's headers.
weir_system_library(nng nng/nng.h)

weir_library(transport DIRS link net rsocket USES weir_framework System::nng PkgConfig::openssl)
