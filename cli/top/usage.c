#include "top/watcher.h"

#include <uv.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STATE = 3,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    RESIDENT_PAGES = 24
};

weir_top_usage weir_top_read_usage(int pid)
{
    char path[32];
    char line[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return (weir_top_usage){0};
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);

    char *rest = memrchr(line, ')', length); /* the program's name may hold anything */
    if (!rest)
        return (weir_top_usage){0};
    rest += strlen(") ");
    uint64_t fields[RESIDENT_PAGES + 1] = {0};
    for (int i = STATE; rest && i <= RESIDENT_PAGES; i++)
        fields[i] = strtoull(strsep(&rest, " "), NULL, 10);
    return (weir_top_usage){
        .at = (double)uv_hrtime() / WEIR_SECONDS(1),
        .cpu_seconds =
            (double)(fields[USER_TICKS] + fields[SYSTEM_TICKS]) / (double)sysconf(_SC_CLK_TCK),
        .resident_bytes = fields[RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE),
    };
}
