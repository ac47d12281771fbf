/* From what a user names to the addresses of replicas: the environment, the supervisor, and DNS. */
#pragma once

#include "client/balancer.h"

typedef struct weir_target weir_target;

/* Sets `balancer->target`, and keeps the balancer's addresses current until it ends. */
void weir_target_follow(weir_balancer *balancer);

/* An address has failed, so host names are worth looking up again soon. */
void weir_target_doubt(weir_target *target);
