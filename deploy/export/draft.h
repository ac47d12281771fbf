/* An export in memory, shared by the files of this folder. Nothing is written until all is well. */
#pragma once

#include "export/export.h"

#include <weir/memory.h>

typedef struct weir_draft {
    const weir_manifest *manifest;
    const weir_export_options *options;
    const char *project; /* the manifest's name, as a DNS label */
    const char *heading; /* the first line of every file, by which a later export knows it */

    weir_words names;
    weir_words contents; /* of each of `names` */
    weir_buffer refusals;
    weir_buffer advice;
    weir_words texts;
} weir_draft;

/* Text that lasts as long as the draft. The second consumes `text`. */
#define weir_draft_format(draft, ...) weir_words_add(&(draft)->texts, __VA_ARGS__)
#define weir_draft_keep(draft, text) weir_words_adopt(&(draft)->texts, text)

/* Takes the contents out of `text`. */
void weir_draft_add_file(weir_draft *draft, const char *name, weir_buffer *text);

/* Records that something on this line of the manifest cannot be exported. Drafting goes on. */
void weir_draft_refuse(weir_draft *draft, int line, const char *format, ...) WEIR_PRINTF(3, 4);

bool weir_draft_includes(const weir_draft *draft, const weir_manifest_service *service);

/* Where the program of a command is, or will be once it is built. */
const char *weir_draft_program(weir_draft *draft, const weir_manifest_service *service,
                               const weir_manifest_command *command);

/* Adds the service's settings and `env` to `variables`, and refuses a name that has other
 * characters than letters, digits and those in `punctuation`. */
void weir_draft_add_environment(weir_draft *draft, const weir_manifest_service *service,
                                const char *punctuation, weir_words *variables);

/* Rounded up. */
static inline long long weir_whole_seconds(weir_time time)
{
    return (time + WEIR_SECONDS(1) - 1) / WEIR_SECONDS(1);
}

/* ---- quote.c: each gives text that its reader takes literally ---- */

const char *weir_quote_json(weir_draft *draft, const char *text);  /* YAML reads it too */
const char *weir_quote_unit(weir_draft *draft, const char *text);  /* systemd, but for `$` */
const char *weir_escape_unit(weir_draft *draft, const char *text); /* the same, within quotes */
const char *weir_quote_shell(weir_draft *draft, const char *text);
const char *weir_quote_by_doubling(weir_draft *draft, const char *text, char special);

/* In lower case, with `-` for each character that is not a letter or digit. */
const char *weir_dns_label(weir_draft *draft, const char *name);

/* ---- The platforms ---- */

void weir_draft_kubernetes(weir_draft *draft);
void weir_draft_systemd(weir_draft *draft);

/* ---- files.c ---- */

weir_error *weir_draft_write(weir_draft *draft);
