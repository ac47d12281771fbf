/* Sorts services so that each follows those it needs, by a depth-first walk. */
#include "manifest/keys.h"

#include <weir/memory.h>

#include <string.h>

enum mark {
    UNSEEN,
    ON_PATH,
    PLACED
};

struct walk {
    weir_document *document;
    weir_manifest *manifest;
    weir_manifest_service *sorted;
    size_t sorted_count;
    size_t path[WEIR_MANIFEST_SERVICES_MAX];
    size_t depth;
    size_t place[WEIR_MANIFEST_SERVICES_MAX];
    enum mark marks[WEIR_MANIFEST_SERVICES_MAX];
};

static void refuse_cycle(const struct walk *walk, const weir_manifest_need *need)
{
    weir_words names = {0};
    for (size_t i = 0; i < walk->depth; i++) {
        if (names.count || walk->path[i] == need->index)
            weir_words_add(&names, "%s", walk->manifest->services[walk->path[i]].name);
    }
    char *cycle = weir_words_join(&names, " needs ");
    weir_document_fail(walk->document, need->line, "a cycle: %s needs %s", cycle, need->name);
    weir_free(cycle);
    weir_words_clear(&names);
}

static void visit(struct walk *walk, size_t index);

static void follow(struct walk *walk, weir_manifest_need *need)
{
    weir_error *error = weir_manifest_find(walk->manifest, need->name, &need->index);
    if (error) {
        weir_document_fail(walk->document, need->line, "%s",
                           strchr(need->name, ',') ? "\"needs\" is a list; write `needs: [a, b]`"
                                                   : error->message);
        weir_error_unref(error);
    } else if (walk->marks[need->index] == ON_PATH) {
        refuse_cycle(walk, need);
    } else if (walk->manifest->services[need->index].is_main) {
        weir_document_fail(walk->document, need->line,
                           "\"%s\" is the main program, which nothing can need", need->name);
    } else {
        visit(walk, need->index);
        need->index = walk->place[need->index];
    }
}

static void visit(struct walk *walk, size_t index)
{
    weir_manifest_service *service = &walk->manifest->services[index];
    if (walk->marks[index] == PLACED)
        return;

    walk->marks[index] = ON_PATH;
    walk->path[walk->depth++] = index;
    for (size_t i = 0; i < service->need_count && !walk->document->error; i++)
        follow(walk, &service->needs[i]);
    walk->depth--;
    walk->marks[index] = PLACED;
    walk->place[index] = walk->sorted_count;
    walk->sorted[walk->sorted_count++] = *service;
}

void weir_manifest_order(weir_document *document, weir_manifest *manifest)
{
    struct walk walk = {.document = document, .manifest = manifest};
    walk.sorted = weir_alloc(manifest->service_count * sizeof *walk.sorted);

    for (size_t i = 0; i < manifest->service_count; i++)
        visit(&walk, i);
    weir_free(manifest->services);
    manifest->services = walk.sorted;
}
