#include "process/home.h"

#include "manifest/check.h"
#include "process/spawn.h"

#include <weir/memory.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Always in /tmp: TMPDIR and XDG_RUNTIME_DIR differ between a shell, cron and a
 * systemd unit, which must all agree on it, and a socket's path must be short. */
static char *path_of(const char *manifest_path)
{
    char *absolute = weir_manifest_absolute_path(manifest_path);
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *next = absolute; *next; next++)
        hash = (hash ^ (unsigned char)*next) * 0x100000001b3;
    weir_free(absolute);
    return weir_format("/tmp/weir-%u-%012" PRIx64, geteuid(), hash >> 16);
}

static char *url_in(const char *path)
{
    return weir_format("ipc://%s/supervisor", path);
}

static void close_home(weir_home *home)
{
    if (home->lock >= 0)
        close(home->lock);
    if (home->directory >= 0)
        close(home->directory);
    home->lock = home->directory = -1;
}

/* Anyone can make a directory in /tmp, so one that is not ours alone is refused.
 * Where there is none, `lock` is -1. */
static weir_error *open_home(weir_home *home, int lock_flags)
{
    struct stat status = {0};
    home->lock = -1;
    home->directory = open(home->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (home->directory >= 0) {
        fstat(home->directory, &status);
        if (status.st_uid != geteuid() || (status.st_mode & 077) != 0)
            return weir_error_new(WEIR_PERMISSION_DENIED,
                                  "%s is not private to this user; remove it", home->path);
        home->lock = openat(home->directory, "lock", O_RDWR | O_CLOEXEC | lock_flags, 0600);
    }
    if (home->lock < 0 && errno != ENOENT)
        return weir_error_new(WEIR_INTERNAL, "cannot open %s: %s", home->path, strerror(errno));
    return NULL;
}

/* Gives -1 if there is no supervisor, and 0 if it is in another PID namespace. */
static pid_t supervisor_of(const weir_home *home)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(home->lock, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : -1;
}

static void empty(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (strcmp(entry->d_name, "lock") != 0)
            unlinkat(dirfd(directory), entry->d_name, 0);
    }
    closedir(directory);
}

/* Leaves `lock` at -1 if an earlier sweeper removed the directory meanwhile. */
static weir_error *try_to_claim(weir_home *home, const char *manifest_path)
{
    if (mkdir(home->path, 0700) != 0 && errno != EEXIST)
        return weir_error_new(WEIR_INTERNAL, "cannot make %s: %s", home->path, strerror(errno));
    weir_error *error = open_home(home, O_CREAT);
    if (error)
        return error;

    if (home->lock >= 0 && fcntl(home->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0)
        return weir_error_new(WEIR_ALREADY_EXISTS,
                              "%s is already running, as pid %d; `weir down` stops it",
                              manifest_path, supervisor_of(home));
    if (flock(home->directory, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        (void)fprintf(stderr, "weir: waiting for the processes of the last run to end\n");
        flock(home->directory, LOCK_EX);
    }
    struct stat status;
    if (fstat(home->lock, &status) != 0 || status.st_nlink == 0)
        close_home(home);
    return NULL;
}

/* Its input is the tether, and its output the locked directory. It is given the home's path, and
 * those of the fixed addresses, since a service that was killed leaves its socket behind. */
void weir_sweeper_run(char **paths)
{
    const char *home = *paths++;

    prctl(PR_SET_NAME, WEIR_SWEEPER_NAME);
    closefrom(STDERR_FILENO + 1);
    for (char unused = 0; read(STDIN_FILENO, &unused, 1) > 0;)
        continue;
    for (; *paths; paths++) {
        if (weir_inspect_socket(*paths) == WEIR_SOCKET_DEAD)
            unlink(*paths);
    }
    empty(home);
    unlinkat(STDOUT_FILENO, "lock", 0);
    rmdir(home);
    _exit(0);
}

static weir_words sweeper_arguments(const weir_home *home, const weir_manifest *manifest)
{
    weir_words arguments = {0};

    weir_words_add(&arguments, WEIR_SWEEPER_NAME);
    weir_words_add(&arguments, "%s", home->path);
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        for (size_t j = 0; j < service->listen_count; j++) {
            if (!service->listen[j].url->host)
                weir_words_add(&arguments, "%s", service->listen[j].url->path);
        }
    }
    return arguments;
}

static weir_error *start_sweeper(weir_home *home, const weir_manifest *manifest)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return weir_error_new(WEIR_INTERNAL, "cannot make a pipe: %s", strerror(errno));

    weir_words arguments = sweeper_arguments(home, manifest);
    int error =
        weir_spawn_self(arguments.items, (int[]){ends[0], home->directory, -1}, 3, &home->sweeper);
    weir_words_clear(&arguments);
    close(ends[0]);
    home->tether = ends[1];
    if (!error)
        return NULL;
    close(ends[1]);
    return weir_error_new(WEIR_INTERNAL, "cannot start a process: %s", strerror(error));
}

weir_error *weir_home_claim(const weir_manifest *manifest, weir_home *home)
{
    *home = (weir_home){.path = path_of(manifest->path), .directory = -1, .lock = -1};
    weir_error *error = NULL;

    while (!error && home->lock < 0)
        error = try_to_claim(home, manifest->path);
    if (!error) {
        empty(home->path); /* in case the last sweeper was killed */
        error = start_sweeper(home, manifest);
    }
    if (error) {
        close_home(home);
        weir_free(home->path);
        return error;
    }
    home->url = url_in(home->path);
    return NULL;
}

void weir_home_release(weir_home *home)
{
    close(home->tether);
    while (waitpid(home->sweeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    close_home(home);
    weir_free(home->path);
    weir_free(home->url);
}

static weir_error *not_running(const char *manifest_path)
{
    if (access(manifest_path, F_OK) != 0)
        return weir_error_new(WEIR_UNAVAILABLE,
                              "there is no manifest at %s, so nothing is running from it",
                              manifest_path);
    return weir_error_new(WEIR_UNAVAILABLE, "%s is not running; `weir up` starts it",
                          manifest_path);
}

weir_error *weir_home_find_supervisor(const char *manifest_path, char **url)
{
    weir_home home = {.path = path_of(manifest_path)};
    weir_error *error = open_home(&home, 0);

    if (!error && supervisor_of(&home) < 0)
        error = not_running(manifest_path);
    if (!error && url)
        *url = url_in(home.path);
    close_home(&home);
    weir_free(home.path);
    return error;
}

weir_error *weir_home_stop_supervisor(const char *manifest_path)
{
    weir_home home = {.path = path_of(manifest_path)};
    weir_error *error = open_home(&home, 0);
    pid_t supervisor = supervisor_of(&home);

    if (!error && supervisor < 0)
        error = not_running(manifest_path);
    else if (!error && (supervisor == 0 || kill(supervisor, SIGTERM) != 0))
        error = weir_error_new(WEIR_PERMISSION_DENIED,
                               "the supervisor of %s cannot be signalled from here", manifest_path);
    if (supervisor < 0 || !error)
        flock(home.directory, LOCK_SH);
    close_home(&home);
    weir_free(home.path);
    return error;
}
