/* Tells systemd how this process is, when it runs as a unit of Type=notify. */
#pragma once

#include <weir/base.h>

typedef struct weir_systemd {
    char *socket;       /* NULL outside systemd */
    weir_time watchdog; /* how often to send WATCHDOG=1; 0 if never */
} weir_systemd;

/* Takes systemd's variables out of the environment, so that no child answers in
 * its name. Call it before there is a second thread. */
void weir_systemd_open(weir_systemd *systemd);
void weir_systemd_close(weir_systemd *systemd);

/* Sends lines such as "READY=1". It never blocks, and does nothing outside systemd. */
void weir_systemd_notify(const weir_systemd *systemd, const char *state);
