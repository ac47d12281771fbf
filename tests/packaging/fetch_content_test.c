#include "support/process.h"

#include <signal.h>

/* The repository is a copy of the working tree, so that uncommitted changes are tested too. */
TEST(a_project_builds_weir_from_a_git_url)
{
    run(0, "mkdir weir && cd weir && for part in CMakeLists.txt cmake framework proto transport "
           "services deploy cli; do cp -r " SOURCE_DIR "/$part .; done && git init -q -b main && "
           "git add . && git -c user.name=test -c user.email=test@localhost commit -qm Weir");
    run(0,
        BIN_DIR
        "/weir new shop && cd shop && sed -i 's|^find_package(weir.*|"
        "include(FetchContent)\\nFetchContent_Declare(weir GIT_REPOSITORY file://%s GIT_TAG main)"
        "\\nFetchContent_MakeAvailable(weir)|' CMakeLists.txt && "
        "cmake -B build -DCMAKE_BUILD_TYPE=None",
        scratch("weir"));

    static const char *const targets[] = {"weir_framework", "weir_transport", "weir_services",
                                          "shop.program shop.test"};
    for (size_t i = 0; i < WEIR_COUNT(targets); i++) /* each within a wait's limit */
        run(0, "cmake --build shop/build --parallel 2 --target %s", targets[i]);
    assert_contains(run(0, "ctest --test-dir shop/build"), "0 tests failed out of 1");

    process *shop = start("shop/build/bin/shop --listen ipc://%s", scratch("socket"));
    await_output(shop, "listening");
    assert_contains(run(0, BIN_DIR "/weir call ipc://%s shop.Greeter.Greet '{\"name\": \"git\"}'",
                        scratch("socket")),
                    "Hello, git!");
    ck_assert_int_eq(stop(shop, SIGTERM), 0);
}
