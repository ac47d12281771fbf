pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(weir ${sources})
target_include_directories(weir PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir PRIVATE weir_deploy PkgConfig::jansson)
include(top/page.cmake)
