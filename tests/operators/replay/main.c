/* replay-vectors FILE: exits with 0 if every case passes, 1 if not, and 2 if there is none to run.
 */
#include "replay.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool passes(const char *line, size_t size, size_t number)
{
    json_error_t error;
    json_t *spec = json_loadb(line, size, 0, &error);
    char *fault = spec ? run_case(spec) : weir_format("this is not JSON in UTF-8: %s", error.text);
    const char *name = json_string_value(json_object_get(spec, "name"));
    bool passed = !fault;

    if (fault)
        printf("line %zu (%s): %s\n", number, name ? name : "unnamed", fault);
    weir_free(fault);
    json_decref(spec);
    return passed;
}

static int replay_file(FILE *file, const char *path)
{
    size_t passed = 0, failed = 0, capacity = 0, number = 0;
    char *line = NULL;

    for (ssize_t size; (size = getline(&line, &capacity, file)) >= 0;) {
        size_t skip = strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        skip += strspn(line + skip, " \t\r\n");
        number++;
        if (skip < (size_t)size)
            *(passes(line + skip, (size_t)size - skip, number) ? &passed : &failed) += 1;
    }
    bool unusable = ferror(file) || passed + failed == 0;
    if (unusable)
        fprintf(stderr, "replay-vectors: %s: %s\n", path,
                ferror(file) ? strerror(errno) : "it has no cases");
    free(line);
    printf("%zu passed, %zu failed\n", passed, failed);
    return unusable ? 2 : failed > 0;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        fprintf(stderr,
                "usage: replay-vectors FILE\n\n"
                "Runs operator cases in the format of tests/operators/vectors/README.md.\n");
        return 2;
    }
    FILE *file = fopen(argv[1], "r");
    if (!file) {
        fprintf(stderr, "replay-vectors: %s: %s\n", argv[1], strerror(errno));
        return 2;
    }
    int status = replay_file(file, argv[1]);
    fclose(file);
    return status;
}
