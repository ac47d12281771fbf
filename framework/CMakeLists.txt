pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)

weir_library(framework
    DIRS core loop flux operators threads hot io files codecs actors supervision testing
    USES PkgConfig::libuv Threads::Threads m)
