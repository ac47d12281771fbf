#include "http/library.h"

#include <dlfcn.h>
#include <pthread.h>

struct weir_mhd weir_mhd;

static weir_error *failure;

#define FIND(name) &&(*(void **)&weir_mhd.name = dlsym(library, "MHD_" #name))

static void load(void)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_LAZY);

    if (!(library WEIR_MHD_FUNCTIONS(FIND)))
        failure =
            weir_error_new(WEIR_FAILED_PRECONDITION, "HTTP needs libmicrohttpd: %s", dlerror());
}

weir_error *weir_mhd_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return failure ? weir_error_ref(failure) : NULL;
}
