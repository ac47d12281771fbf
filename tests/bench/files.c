/* bench-files copy FROM TO | lines FILE: prints what it took, as a line of JSON. */
#include "peers/workload.h"

#include <weir/weir.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* getrusage() would count what the parent had before it ran this program. */
static long peak_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[128] = "";

    require(status, "cannot read /proc");
    while (fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", 6) != 0)
        continue;
    (void)fclose(status);
    return strtol(line + 6, NULL, 10);
}

int main(int argc, char **argv)
{
    bool copies = argc == 4 && strcmp(argv[1], "copy") == 0;
    require(copies || (argc == 3 && strcmp(argv[1], "lines") == 0),
            "usage: bench-files copy FROM TO | lines FILE");

    weir_flux *bytes = weir_file_read(argv[2]);
    weir_mono *work = copies ? weir_file_write(bytes, argv[3], NULL)
                             : weir_flux_count(weir_flux_split_lines(bytes, 0));
    weir_value count;
    weir_error *error = weir_mono_block(work, WEIR_FOREVER, &count);

    require(!error, error ? error->message : "");
    printf("{\"count\": %lld, \"peak_mib\": %.1f}\n", (long long)weir_as_int(count),
           (double)peak_kib() / 1024);
}
