/* A restart takes up the edits to its service's part of the manifest. Those that other services or
 * the running processes rely on cannot be taken up, so they stop the restart. */
#include "supervisor/supervisor.h"

#include "manifest/check.h"

#include <string.h>

static bool differ(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") != 0;
}

static const char *fixed_key_that_differs(const weir_manifest_service *a,
                                          const weir_manifest_service *b)
{
    for (size_t i = 0; i < a->listen_count || i < b->listen_count; i++) {
        if (a->listen_count != b->listen_count || differ(a->listen[i].text, b->listen[i].text))
            return "listen";
    }
    for (size_t i = 0; i < a->need_count || i < b->need_count; i++) {
        if (a->need_count != b->need_count || differ(a->needs[i].name, b->needs[i].name))
            return "needs";
    }
    if (a->readiness != b->readiness || differ(a->ready_address.text, b->ready_address.text))
        return "ready";
    if (a->is_main != b->is_main)
        return "main";
    return a->settings.hang_timeout != b->settings.hang_timeout ? "hang_timeout" : NULL;
}

static weir_error *check(const weir_group *group, const weir_manifest *revision,
                         const weir_manifest_service *service)
{
    const char *key = fixed_key_that_differs(group->service, service);
    if (!key)
        return weir_manifest_check_programs(revision, service);
    return weir_manifest_mistake(
        revision, service->line,
        "\"%s\" of \"%s\" has changed, which takes `weir down` and `weir up`", key, service->name);
}

static void adopt(weir_group *group, weir_manifest *revision, weir_manifest_service *service)
{
    bool is_resized = service->replicas != group->service->replicas;

    for (size_t i = 0; i < service->need_count; i++)
        service->needs[i].index = group->service->needs[i].index;
    weir_manifest_free(group->revision);
    group->revision = revision;
    group->service = service;
    if (is_resized)
        weir_group_scale(group, service->replicas);
}

weir_error *weir_group_revise(weir_group *group)
{
    weir_manifest *revision = NULL;
    size_t index = 0;

    weir_error *error = weir_manifest_load(group->supervisor->manifest->path, &revision);
    if (!error)
        error = weir_manifest_find(revision, group->service->name, &index);
    if (!error)
        error = check(group, revision, &revision->services[index]);
    if (error)
        weir_manifest_free(revision);
    else
        adopt(group, revision, &revision->services[index]);
    return error;
}
