pkg_check_modules(openssl REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)

# nng has no pkg-config file, and its CMake package asks for its own TLS library's headers.
find_path(NNG_INCLUDE_DIR nng/nng.h REQUIRED)
find_library(NNG_LIBRARY nng REQUIRED)
add_library(nng UNKNOWN IMPORTED GLOBAL)
set_target_properties(nng PROPERTIES
    IMPORTED_LOCATION ${NNG_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${NNG_INCLUDE_DIR})

weir_library(transport DIRS link rsocket USES weir_framework nng PkgConfig::openssl)
