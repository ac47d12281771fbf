/* A dependant learns of a group in two ways. Its environment has the fixed address,
 * or the ports that were picked, or else a link that follows a ready replica's private
 * socket. A Weir client goes on to watch the whole list. */
#include "supervisor/supervisor.h"

#include "process/keeper.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *link_path(const weir_group *group)
{
    return weir_format("%s/%s.sock", group->supervisor->home.path, group->service->name);
}

static void point_link_at(weir_group *group, const weir_process *process)
{
    char *path = link_path(group);
    char *draft = weir_format("%s.new", path);

    if (symlink(process->socket, draft) == 0 && rename(draft, path) == 0)
        group->linked = process->serial;
    weir_free(draft);
    weir_free(path);
}

static bool are_equal(const weir_words *a, const weir_words *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; i < a->count && equal; i++)
        equal = strcmp(a->items[i], b->items[i]) == 0;
    return equal;
}

void weir_group_publish(weir_group *group)
{
    weir_words addresses = {0};
    const weir_process *newest = NULL;

    for (const weir_process *process = group->processes; process; process = process->next) {
        if (!process->is_published || !process->address)
            continue;
        weir_words_add(&addresses, "%s", process->address);
        newest = process;
    }
    if (newest && newest->socket && newest->serial != group->linked)
        point_link_at(group, newest);

    group->edition += !are_equal(&addresses, &group->addresses);
    weir_words_clear(&group->addresses);
    group->addresses = addresses;
}

/* ---- The environment ---- */

static char *address_of(const weir_group *need)
{
    const weir_manifest_address *advertised = weir_manifest_advertised(need->service);

    if (advertised && weir_manifest_address_is_fixed(advertised))
        return weir_strdup(advertised->text);
    if (advertised && need->addresses.count)
        return weir_words_join(&need->addresses, ",");
    if (!weir_group_is_native(need))
        return NULL;
    char *link = link_path(need);
    char *url = weir_format("ipc://%s", link);
    weir_free(link);
    return url;
}

static void add_addresses(weir_words *variables, const weir_group *group)
{
    for (size_t i = 0; i < group->service->need_count; i++) {
        const weir_group *need = weir_group_need(group, i);
        char *address = address_of(need);
        if (address)
            weir_add_variable(variables, WEIR_ENV_ADDRESS, need->service->name, address);
        weir_free(address);
    }
}

weir_words weir_process_variables(const weir_process *process)
{
    const weir_group *group = process->group;
    weir_time heartbeat = group->service->settings.hang_timeout / WEIR_BEATS_TO_HANG;
    char *manifest = weir_manifest_absolute_path(group->supervisor->manifest->path);
    weir_words variables = {0};

    weir_words_add(&variables, WEIR_ENV_MANIFEST "=%s", manifest);
    weir_words_add(&variables, WEIR_ENV_SUPERVISOR "=%s", group->supervisor->home.url);
    weir_words_add(&variables, WEIR_ENV_REPLICA "=%u", process->replica);
    weir_words_add(&variables, WEIR_ENV_LIFELINE "=%d", WEIR_KEEPER_LIFELINE);
    if (heartbeat)
        weir_words_add(&variables, WEIR_ENV_HEARTBEAT_MS "=%" PRId64, heartbeat / WEIR_MS(1));
    if (process->socket)
        weir_words_add(&variables, WEIR_ENV_LISTEN "=ipc://%s", process->socket);
    weir_manifest_add_settings(group->service, &variables);
    add_addresses(&variables, group);
    weir_free(manifest);
    return variables;
}
