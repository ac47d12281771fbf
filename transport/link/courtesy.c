#include "link/courtesy.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POLLERS = 16
};

static struct {
    pthread_mutex_t lock;
    size_t askers;
    pid_t pollers[MOST_POLLERS];
    size_t poller_count;
} courtesy = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_poller(pid_t thread)
{
    char path[64];
    char name[sizeof "nng:poll"] = "";

    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread);
    FILE *file = fopen(path, "re");
    bool named_so = file && fgets(name, sizeof name, file) && strcmp(name, "nng:poll") == 0;
    if (file)
        (void)fclose(file);
    return named_so;
}

/* A thread that the user has given another policy keeps it. */
static void find_pollers(void)
{
    DIR *threads = opendir("/proc/self/task");

    if (!threads)
        return;
    for (struct dirent *entry;
         courtesy.poller_count < MOST_POLLERS && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (is_poller(thread) && sched_getscheduler(thread) == SCHED_OTHER)
            courtesy.pollers[courtesy.poller_count++] = thread;
    }
    closedir(threads);
}

static void schedule_pollers(int policy)
{
    for (size_t i = 0; i < courtesy.poller_count; i++)
        sched_setscheduler(courtesy.pollers[i], policy, &(struct sched_param){0});
}

void weir_courtesy_begin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_pollers);
    pthread_mutex_lock(&courtesy.lock);
    if (courtesy.askers++ == 0)
        schedule_pollers(SCHED_BATCH);
    pthread_mutex_unlock(&courtesy.lock);
}

void weir_courtesy_end(void)
{
    pthread_mutex_lock(&courtesy.lock);
    if (--courtesy.askers == 0)
        schedule_pollers(SCHED_OTHER);
    pthread_mutex_unlock(&courtesy.lock);
}
