/* Weir: reactive microservices in C. This header brings in all the others. */
#pragma once

#include <weir/actor.h>
#include <weir/blocking.h>
#include <weir/client.h>
#include <weir/codecs.h>
#include <weir/emitter.h>
#include <weir/files.h>
#include <weir/flux.h>
#include <weir/host.h>
#include <weir/hot.h>
#include <weir/log.h>
#include <weir/loop.h>
#include <weir/message_codecs.h>
#include <weir/metrics.h>
#include <weir/net.h>
#include <weir/operators.h>
#include <weir/policy.h>
#include <weir/pool.h>
#include <weir/reactive.h>
#include <weir/service.h>
#include <weir/service_test.h>
#include <weir/steps.h>
#include <weir/test.h>
#include <weir/threads.h>
#include <weir/topic.h>
#include <weir/watchdog.h>
