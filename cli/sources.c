#include "sources.h"

#include <weir/value.h>

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const source_names[] = {
    "*.[chS]", "*.cc",        "*.cpp",   "*.cxx",          "*.hh",    "*.hpp",       "*.inc",
    "*.def",   "*.in",        "*.proto", "CMakeLists.txt", "*.cmake", "[Mm]akefile", "GNUmakefile",
    "*.mk",    "meson.build", "*.sh",    "*.py",           "*.js",    "*.mjs",       "*.ts",
    "*.go",    "*.rs",        "*.java",  "weir.yaml",
};

static const char *const output_folders[] = {"build", "build-*", "node_modules", "__pycache__"};

static bool matches(const char *name, const char *const *patterns, size_t count)
{
    while (count > 0 && fnmatch(patterns[count - 1], name, 0) != 0)
        count--;
    return count > 0;
}

static bool holds(const char *directory, const char *folder, const char *name)
{
    char *path = weir_format("%s/%s/%s", directory, folder, name);
    bool exists = access(path, F_OK) == 0;
    weir_free(path);
    return exists;
}

bool weir_is_not_source(void *directory, const char *path, bool is_directory)
{
    const char *name = basename(path);

    if (name[0] == '.')
        return true;
    if (!is_directory)
        return !matches(name, source_names, WEIR_COUNT(source_names));
    return matches(name, output_folders, WEIR_COUNT(output_folders)) ||
           strcmp(name, "CMakeFiles") == 0 || holds(directory, path, "CMakeCache.txt") ||
           holds(directory, path, "CACHEDIR.TAG");
}

static uint64_t mix(uint64_t first, uint64_t second)
{
    return weir_hash_bytes((uint64_t[]){first, second}, 2 * sizeof first);
}

uint64_t weir_file_fingerprint(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return 0;

    uint64_t hash = 1;
    char block[64 * 1024];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        hash = mix(hash, weir_hash_bytes(block, size));
    (void)fclose(file);
    return hash;
}

static uint64_t fingerprint_in(const char *directory, const char *word)
{
    char *path = word[0] == '/' ? weir_strdup(word) : weir_format("%s/%s", directory, word);
    uint64_t hash = weir_file_fingerprint(path);
    weir_free(path);
    return hash;
}

uint64_t weir_service_fingerprint(const weir_manifest_service *service)
{
    const weir_manifest_command *run = &service->run;
    uint64_t hash = run->program ? fingerprint_in(service->directory, run->program) : 0;

    for (size_t i = 1; i < run->words.count; i++)
        if (matches(basename(run->words.items[i]), source_names, WEIR_COUNT(source_names)))
            hash = mix(hash, fingerprint_in(service->directory, run->words.items[i]));
    return hash;
}
