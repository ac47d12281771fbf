/* Sources and operators, with Reactor's names and behaviour. docs/operators.md has a marble and
 * the demand rule for each. Unless its comment says otherwise, an operator:
 *
 * - consumes each Flux or Mono that it is given, and copies each value, array, struct and text;
 * - borrows a `void *context`, which must outlive the subscriptions (see weir/scope.h);
 * - may be built on any thread, and calls its callbacks on the subscription's loop;
 * - passes an error on at once, and cancels its inputs and timers when it ends;
 * - never returns NULL: given a bad count or time, its stream fails with WEIR_INVALID_ARGUMENT. */
#pragma once

#include <weir/aggregate.h>
#include <weir/backpressure.h>
#include <weir/batch.h>
#include <weir/combine.h>
#include <weir/mono.h>
#include <weir/observe.h>
#include <weir/recover.h>
#include <weir/sources.h>
#include <weir/timing.h>
#include <weir/transform.h>
