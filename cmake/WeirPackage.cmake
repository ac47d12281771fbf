# What is installed, and the .deb. The build folder is laid out like an installed prefix too, so
# that build/bin/weir can make projects, and they can find the library beside it.

include(CMakePackageConfigHelpers)

# The pkg-config modules and plain libraries that the static library needs.
set(modules "")
set(libraries "")
foreach(layer IN LISTS layers)
    get_target_property(uses ${layer} LINK_LIBRARIES)
    foreach(use IN LISTS uses)
        if(use MATCHES "^PkgConfig::(.*)")
            list(APPEND modules ${${CMAKE_MATCH_1}_MODULE_NAME})
        elseif(use MATCHES "^System::(.*)")
            list(APPEND libraries ${CMAKE_MATCH_1})
        endif()
    endforeach()
endforeach()
list(REMOVE_DUPLICATES modules)

# Writes weir-config.cmake and its companions. Relative paths start at the prefix.
function(write_package folder lib_dir include_dirs)
    file(RELATIVE_PATH to_prefix /${lib_dir}/cmake/weir /)
    configure_file(cmake/weir-config.cmake.in ${folder}/weir-config.cmake @ONLY)
    configure_file(cmake/WeirGenerate.cmake ${folder}/WeirGenerate.cmake COPYONLY)
    write_basic_package_version_file(${folder}/weir-config-version.cmake
        COMPATIBILITY SameMinorVersion)
endfunction()

get_target_property(build_includes weir_static INTERFACE_INCLUDE_DIRECTORIES)
write_package(${PROJECT_BINARY_DIR}/lib/cmake/weir lib "${build_includes}")
configure_file(proto/include/weir/options.proto include/weir/options.proto COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weir)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/services/templates ${PROJECT_BINARY_DIR}/share/weir/templates
    SYMBOLIC)

if(NOT top_level)
    return()
endif()

set(staged ${PROJECT_BINARY_DIR}/package)
write_package(${staged}/cmake/weir ${CMAKE_INSTALL_LIBDIR} include)

file(RELATIVE_PATH to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(JOIN modules " " private_modules)
list(TRANSFORM libraries PREPEND -l OUTPUT_VARIABLE private_libraries)
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/weir.pc.in ${staged}/pkgconfig/weir.pc @ONLY)

install(TARGETS weir_static weir_shared weir_http_client weir protoc-gen-weir)
install(DIRECTORY ${staged}/ DESTINATION ${CMAKE_INSTALL_LIBDIR})
list(TRANSFORM build_includes APPEND /)
install(DIRECTORY ${build_includes} services/protos/ DESTINATION include
    FILES_MATCHING PATTERN *.h PATTERN *.proto)
install(DIRECTORY services/templates DESTINATION share/weir)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# `cpack` in the build folder. The package holds all that it takes to build and test a new project.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Weir maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "gcc | c-compiler, libc6-dev, make, cmake (>= 3.20), pkg-config, check, protobuf-compiler, \
libprotobuf-dev, libprotobuf-c-dev, libnng-dev, libuv1-dev, libssl-dev, libmicrohttpd12, libwslay-dev, \
 libcurl4-openssl-dev | libcurl-dev")
include(CPack)
