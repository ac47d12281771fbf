#include "logs/journal.h"

#include <weir/memory.h>

#include <string.h>

static void drop_oldest(weir_journal *journal)
{
    weir_journal_line *line = journal->lines[journal->first++ % WEIR_JOURNAL_LINES];
    journal->bytes -= line->size;
    weir_free(line);
}

void weir_journal_add(weir_journal *journal, const weir_journal_line *header, const char *text)
{
    while (journal->end - journal->first == WEIR_JOURNAL_LINES ||
           (journal->bytes && journal->bytes + header->size > WEIR_JOURNAL_BYTES))
        drop_oldest(journal);

    weir_journal_line *line = weir_alloc(sizeof *line + header->size + 1);
    *line = *header;
    memcpy(line->text, text, header->size);
    journal->lines[journal->end++ % WEIR_JOURNAL_LINES] = line;
    journal->bytes += header->size;
}

void weir_journal_clear(weir_journal *journal)
{
    while (journal->first < journal->end)
        drop_oldest(journal);
}
