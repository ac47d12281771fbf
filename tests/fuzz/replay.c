/* Stands in for libFuzzer: runs a target once on each file named. */
#include "fuzz.h"

#include <weir/memory.h>

static void replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    uint8_t *data = weir_alloc(size);

    REQUIRE(fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, size, file) == size);
    (void)fclose(file);
    (void)fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    weir_free(data);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}
