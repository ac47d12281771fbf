#include "prefix.h"

#include <weir/memory.h>

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <uv.h>

char *weir_cli_installed(const char *relative)
{
    char program[PATH_MAX] = "";
    uv_exepath(program, &(size_t){sizeof program});
    return weir_format("%s/%s", dirname(dirname(program)), relative);
}

void weir_cli_export_prefix(void)
{
    const char *others = getenv("CMAKE_PREFIX_PATH");
    char *prefix = weir_cli_installed("");
    char *list = weir_format("%s%s%s", others ? others : "", others ? ":" : "", prefix);

    setenv("CMAKE_PREFIX_PATH", list, 1);
    weir_free(list);
    weir_free(prefix);
}
