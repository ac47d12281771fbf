/* A service's latest log lines: up to 1,024 of them, and 256 KiB. The oldest make room. */
#pragma once

#include <weir/base.h>

enum {
    WEIR_JOURNAL_LINES = 1024,
    WEIR_JOURNAL_BYTES = 256 << 10
};

typedef struct weir_journal_line {
    uint64_t sequence; /* orders the lines of all services */
    uint64_t writer;   /* the serial number of a process; 0 for the supervisor */
    unsigned replica;
    size_t size;
    char text[]; /* followed by a NUL */
} weir_journal_line;

/* Starts as zeroes. Lines are numbered as they come, and those from `first` to
 * before `end` are still here. */
typedef struct weir_journal {
    weir_journal_line *lines[WEIR_JOURNAL_LINES];
    uint64_t first;
    uint64_t end;
    size_t bytes;
} weir_journal;

/* Adds a line with the fields of `header` and a copy of `text`. */
void weir_journal_add(weir_journal *journal, const weir_journal_line *header, const char *text);
void weir_journal_clear(weir_journal *journal);

static inline const weir_journal_line *weir_journal_at(const weir_journal *journal, uint64_t number)
{
    return journal->lines[number % WEIR_JOURNAL_LINES];
}
