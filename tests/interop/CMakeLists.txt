# npm fetches rsocket-js into the build folder, once, as the first of these tests.
configure_file(package.json . COPYONLY)
configure_file(package-lock.json . COPYONLY)
weir_add_test(interop.install npm
    sh -c "test node_modules -nt package-lock.json || npm ci --ignore-scripts --no-audit --no-fund")
set_tests_properties(interop.install PROPERTIES FIXTURES_SETUP rsocket_js)

weir_test(rsocket_js USES trial NEEDS bench-server PROGRAMS npm)
target_compile_definitions(rsocket_js_test PRIVATE
    NODE_MODULES="${CMAKE_CURRENT_BINARY_DIR}/node_modules")
set_tests_properties(interop.rsocket_js PROPERTIES FIXTURES_REQUIRED rsocket_js)

weir_test(browser USES site_fixture PROGRAMS npm chromium)
target_compile_definitions(browser_test PRIVATE
    NODE_MODULES="${CMAKE_CURRENT_BINARY_DIR}/node_modules")
set_tests_properties(interop.browser PROPERTIES FIXTURES_REQUIRED rsocket_js)
