#pragma once

#include <weir/weir.h>

/* What main.c runs, and service_test.c tests. */
extern const weir_service service;
