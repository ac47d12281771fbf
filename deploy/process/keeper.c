/* The keeper is a subreaper, so every orphan in the program's tree becomes its
 * child, even one that has left the process group and the session. */
#include "process/keeper.h"

#include <weir/memory.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 127
};

struct orders {
    long grace_ms;
    const char *directory;
    const char *path;
    char **arguments;
    char **environment;
};

enum {
    LEASH,
    SIGNALS,
    OUTPUT,
    WATCHED
};

struct keeper {
    struct orders orders;
    struct pollfd watched[WATCHED];
    pid_t program; /* also its process group */
    bool has_ended;
    bool is_stopping; /* the rest of the tree may finish after the program has */
    bool is_done;
};

static _Noreturn void give_up(const char *action, const char *object, const char *cause)
{
    dprintf(STDERR_FILENO, "cannot %s %s: %s\n", action, object, cause);
    _exit(EXIT_CANNOT_RUN);
}

static char *take(char **next)
{
    char *text = *next;
    *next += strlen(text) + 1;
    return text;
}

static struct orders read_orders(void)
{
    off_t size = lseek(WEIR_KEEPER_ORDERS, 0, SEEK_END);
    char *next = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, WEIR_KEEPER_ORDERS, 0);
    if (next == MAP_FAILED)
        give_up("read", "the keeper's orders", strerror(errno));

    const char *end = next + size;
    struct orders orders = {.grace_ms = strtol(take(&next), NULL, 10)};
    orders.directory = take(&next);
    orders.path = take(&next);
    long count = strtol(take(&next), NULL, 10);

    char **slot = orders.arguments = weir_alloc((size_t)size * sizeof *slot);
    while (count-- > 0)
        *slot++ = take(&next);
    orders.environment = ++slot;
    while (next < end)
        *slot++ = take(&next);
    return orders;
}

static _Noreturn void become_program(const struct orders *orders, pid_t keeper)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper)
        _exit(EXIT_CANNOT_RUN);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    closefrom(WEIR_KEEPER_LIFELINE + 1);
    if (chdir(orders->directory) != 0)
        give_up("enter", orders->directory, strerror(errno));

    execvpe(orders->path, orders->arguments, orders->environment);
    if (errno == ENOENT && access(orders->path, F_OK) == 0)
        give_up("run", orders->path, "its interpreter is missing");
    give_up("run", orders->path, strerror(errno));
}

static void report(weir_keeper_report report)
{
    send(WEIR_KEEPER_LEASH, &report, sizeof report, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Signals every child outside the process group `spared`, and counts them. */
static int signal_children(int signal, pid_t spared)
{
    int count = 0;
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;

    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t unused;
        bool is_child = pid > 0 && !waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT);
        if (is_child && getpgid(pid) != spared)
            count += kill(pid, signal) == 0;
    }
    closedir(processes);
    return count;
}

/* Collects whatever has ended. False if no child is left. */
static bool reap(struct keeper *self)
{
    int status = 0;
    pid_t pid = 0;

    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
        if (pid != self->program)
            continue;
        if (WIFSTOPPED(status)) {
            report((weir_keeper_report){.event = WEIR_KEEPER_SUSPENDED});
        } else if (WIFCONTINUED(status)) {
            report((weir_keeper_report){.event = WEIR_KEEPER_RESUMED});
        } else {
            report((weir_keeper_report){WEIR_KEEPER_ENDED, status});
            self->has_ended = true;
        }
    }
    return pid == 0;
}

static void kill_tree(struct keeper *self)
{
    while (reap(self)) {
        kill(-self->program, SIGKILL);
        if (signal_children(SIGKILL, -1) == 0 && self->has_ended)
            return; /* what is left is beyond our permissions */
        siginfo_t unused;
        waitid(P_ALL, 0, &unused, WEXITED | WNOWAIT);
    }
}

static void stop(struct keeper *self, int signal)
{
    self->is_stopping = true;
    self->is_done = signal == SIGKILL;
    kill(-self->program, signal);
    kill(-self->program, SIGCONT);
}

/* The supervisor has died, so the keeper times the grace period, and reads the
 * program's output lest SIGPIPE cut its last work short. */
static void take_over(struct keeper *self)
{
    self->watched[LEASH].fd = -1;
    self->watched[OUTPUT].fd = WEIR_KEEPER_OUTPUT;
    if (!self->is_stopping)
        stop(self, SIGTERM);

    long limit = self->orders.grace_ms + 1;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {limit / 1000, limit % 1000 * 1000}},
              NULL);
}

static void read_leash(struct keeper *self)
{
    unsigned char signal = 0;
    if (read(WEIR_KEEPER_LEASH, &signal, 1) == 1)
        stop(self, signal);
    else
        take_over(self);
}

static void read_signal(struct keeper *self)
{
    struct signalfd_siginfo signal = {0};
    if (read(self->watched[SIGNALS].fd, &signal, sizeof signal) < 0)
        return;

    bool had_ended = self->has_ended;
    if (!reap(self) || signal.ssi_signo == SIGALRM || (self->has_ended && !self->is_stopping))
        self->is_done = true;
    else if (self->has_ended && !had_ended)
        signal_children(SIGTERM, self->program);
}

static void discard_output(struct keeper *self)
{
    char bytes[16384];
    if (read(WEIR_KEEPER_OUTPUT, bytes, sizeof bytes) == 0)
        self->watched[OUTPUT].fd = -1;
}

static void start_program(struct keeper *self)
{
    pid_t keeper = getpid();
    self->program = fork();
    if (self->program < 0)
        give_up("start", self->orders.path, strerror(errno));
    if (self->program == 0)
        become_program(&self->orders, keeper);

    setpgid(self->program, 0); /* here too, so that the group exists whichever runs first */
    close(WEIR_KEEPER_LIFELINE);
    report((weir_keeper_report){WEIR_KEEPER_STARTED, self->program});
}

void weir_keeper_run(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, WEIR_KEEPER_NAME);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    closefrom(WEIR_KEEPER_DESCRIPTORS);

    struct keeper self = {
        .orders = read_orders(),
        .watched = {[LEASH] = {WEIR_KEEPER_LEASH, POLLIN, 0},
                    [SIGNALS] = {signalfd(-1, &all, 0), POLLIN, 0},
                    [OUTPUT] = {-1, POLLIN, 0}},
    };
    start_program(&self);
    while (!self.is_done && poll(self.watched, WATCHED, -1) > 0) {
        if (self.watched[LEASH].revents)
            read_leash(&self);
        if (self.watched[SIGNALS].revents)
            read_signal(&self);
        if (self.watched[OUTPUT].revents)
            discard_output(&self);
    }
    kill_tree(&self);
    _exit(0);
}
