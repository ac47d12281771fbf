/* The insides of a test service. */
#pragma once

#include "host/instance.h"

#include <weir/service_test.h>

struct weir_test_service {
    weir_instance instance;
    weir_service service;
    weir_loop *loop;
    const char *name;
    struct weir_test_service *earlier;
    struct weir_test_call *waiting; /* for it to start */
};

/* The newest on this thread's list with that name, or NULL. */
weir_test_service *weir_test_service_find(const weir_loop *loop, const char *name);

/* A weir_local_fn, whose context is the name of a test service. */
weir_flux *weir_test_dispatch(void *name, const weir_method *method, weir_value request,
                              weir_flux *requests);

/* The service has started, or never will. */
void weir_test_wake_calls(weir_test_service *service);
