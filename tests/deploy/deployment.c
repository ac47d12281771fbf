#include "deployment.h"

#include <glob.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

static json_t *latest_status;
static char *home; /* the deployment's private folder, once a status has shown it */

__attribute__((constructor)) static void prepare_environment(void)
{
    setenv("PATH", text("%s:%s", BIN_DIR, getenv("PATH")), 1);
    unsetenv("WEIR_MANIFEST");
}

void write_manifest(const char *manifest)
{
    write_file(scratch("weir.yaml"), manifest);
}

process *begin_up(const char *manifest)
{
    write_manifest(manifest);
    return start("weir up");
}

process *up(const char *manifest)
{
    process *supervisor = begin_up(manifest);
    await_output(supervisor, "all services are ready");
    return supervisor;
}

static int processes_in_scratch(void)
{
    const char *folder = scratch("");
    size_t length = strlen(folder) - 1;
    int count = 0;
    glob_t links;

    ck_assert_int_eq(glob("/proc/[0-9]*/cwd", GLOB_NOSORT, NULL, &links), 0);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[256] = "";
        count += readlink(links.gl_pathv[i], target, sizeof target - 1) > 0 &&
                 strncmp(target, folder, length) == 0;
    }
    globfree(&links);
    return count;
}

void await_nothing_left(void)
{
    wait_until(processes_in_scratch() == 0);
    ck_assert_msg(!home || access(home, F_OK) != 0, "%s is left", home);
    ck_assert_str_eq(run(0, "find . -type s"), "");
}

void down(process *supervisor)
{
    run(0, "weir down");
    ck_assert_msg(await_exit(supervisor) == 0, "%.3000s", output_of(supervisor));
    ck_assert_int_eq(processes_in_scratch(), 0);
    await_nothing_left();
}

static json_t *deployment_status(void)
{
    json_decref(latest_status);
    latest_status = json_loads(run(0, "weir status --json"), 0, NULL);
    ck_assert_ptr_nonnull(latest_status);

    home = text("%s", json_string_value(json_object_get(latest_status, "address")));
    home += strlen("ipc://");
    *strrchr(home, '/') = '\0';
    return latest_status;
}

const char *supervisor_address(void)
{
    return json_string_value(json_object_get(deployment_status(), "address"));
}

static bool has_text(const json_t *object, const char *key, const char *value)
{
    return strcmp(json_string_value(json_object_get(object, key)), value) == 0;
}

json_t *status_of(const char *service)
{
    json_t *services = json_object_get(deployment_status(), "services");
    for (size_t i = 0; i < json_array_size(services); i++) {
        if (has_text(json_array_get(services, i), "name", service))
            return json_array_get(services, i);
    }
    ck_abort_msg("the status has no %s", service);
}

const char *state_of(const char *service)
{
    return json_string_value(json_object_get(status_of(service), "state"));
}

int count_of(const char *service, const char *key)
{
    const json_t *value = json_object_get(status_of(service), key);
    return json_is_array(value) ? (int)json_array_size(value) : (int)json_integer_value(value);
}

pid_t pid_of(const char *service)
{
    const json_t *processes = json_object_get(status_of(service), "processes");
    for (size_t i = json_array_size(processes); i-- > 0;) {
        if (has_text(json_array_get(processes, i), "state", "ready"))
            return (pid_t)json_integer_value(json_object_get(json_array_get(processes, i), "pid"));
    }
    return 0;
}

pid_t await_pid_in(const char *file)
{
    wait_until(strchr(read_file(scratch(file)), '\n'));
    return (pid_t)strtol(read_file(scratch(file)), NULL, 10);
}

bool is_running(pid_t pid)
{
    const char *status = read_file(text("/proc/%d/stat", pid));
    return *status && !strstr(status, ") Z ");
}

int occurrences(const char *whole, const char *part)
{
    int count = 0;
    for (; (whole = strstr(whole, part)); whole++)
        count++;
    return count;
}

int descriptors_of(pid_t pid)
{
    glob_t found;
    ck_assert_int_eq(glob(text("/proc/%d/fd/*", pid), GLOB_NOSORT, NULL, &found), 0);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

/* The socket stays bound until the case ends. It does not listen, so a service still can. */
int reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    ck_assert_int_eq(bind(holder, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(holder, (struct sockaddr *)&address, &size), 0);
    return ntohs(address.sin_port);
}

void assert_answers(const char *target)
{
    run(0, "bench-client --connect '%s' --workload latency --seconds 0.01", target);
}
