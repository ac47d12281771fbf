/* Merges the journals of several groups into one stream, in the order they were written. */
#include "supervisor/supervisor.h"

#include "weir/supervisor.weir.h"

#include <weir/operators.h>

struct place {
    uint64_t next;
    uint64_t end; /* 0 if the group was not asked for */
};

struct reader {
    weir_supervisor *supervisor;
    bool should_follow;
    struct place places[]; /* one for each group */
};

static uint64_t oldest_unread(const weir_journal *journal, const struct place *place)
{
    return place->next > journal->first ? place->next : journal->first;
}

static const weir_journal_line *peek(const weir_journal *journal, const struct place *place)
{
    uint64_t number = oldest_unread(journal, place);
    return number < journal->end && number < place->end ? weir_journal_at(journal, number) : NULL;
}

static void emit_line(const weir_group *group, struct place *place, weir_sink *out)
{
    uint64_t number = oldest_unread(&group->journal, place);
    const weir_journal_line *line = weir_journal_at(&group->journal, number);
    weir_label label = line->writer ? weir_group_label(group, line->replica) : (weir_label){"weir"};
    uint64_t skipped = number - place->next;

    place->next = number + 1;
    weir_emit(out,
              weir_message(&WEIR_DEPLOY_LOG_LINE(.source = label.text, .skipped = skipped,
                                                 .text = {line->size, (uint8_t *)line->text})));
}

static void read_line(void *context, weir_sink *out)
{
    struct reader *self = context;
    const weir_group *groups = self->supervisor->groups;
    const weir_journal_line *earliest = NULL;
    size_t chosen = 0;

    for (size_t i = 0; i < self->supervisor->group_count; i++) {
        const weir_journal_line *line = peek(&groups[i].journal, &self->places[i]);
        if (line && (!earliest || line->sequence < earliest->sequence)) {
            earliest = line;
            chosen = i;
        }
    }
    if (earliest)
        emit_line(&groups[chosen], &self->places[chosen], out);
    else if (!self->should_follow || self->supervisor->is_over)
        weir_complete(out);
}

static void include(struct reader *self, size_t index, unsigned lines)
{
    const weir_journal *journal = &self->supervisor->groups[index].journal;

    self->places[index].next =
        journal->end - journal->first > lines ? journal->end - lines : journal->first;
    self->places[index].end = self->should_follow ? UINT64_MAX : journal->end;
}

weir_flux *weir_supervisor_logs(weir_supervisor *supervisor, weir_scope *scope, char **names,
                                size_t name_count, unsigned lines, bool should_follow)
{
    struct reader *self =
        weir_scope_alloc(scope, sizeof *self + supervisor->group_count * sizeof *self->places);
    self->supervisor = supervisor;
    self->should_follow = should_follow;

    for (size_t i = 0; i < (name_count ? name_count : supervisor->group_count); i++) {
        size_t index = i;
        weir_error *error =
            name_count ? weir_manifest_find(supervisor->manifest, names[i], &index) : NULL;
        if (error)
            return weir_flux_error_with(error);
        include(self, index, lines);
    }
    return weir_feeds_open(&supervisor->log_feeds, read_line, self);
}
