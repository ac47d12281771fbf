/* A list of owned strings, fit to be an argv or an environment. */
#pragma once

#include <weir/base.h>

/* Starts as zeroes. Once it has a word, `items` ends with NULL. */
typedef struct weir_words {
    char **items;
    size_t count;
} weir_words;

/* These give the new word, which the list owns. The second consumes `word`. */
const char *weir_words_add(weir_words *words, const char *format, ...) WEIR_PRINTF(2, 3);
const char *weir_words_adopt(weir_words *words, char *word);

void weir_words_add_all(weir_words *words, const weir_words *more);
void weir_words_clear(weir_words *words);

bool weir_words_contain(const weir_words *words, const char *word);

/* In a list of NAME=value words: gives the value, or NULL; adds or replaces an entry. */
const char *weir_words_get(const weir_words *words, const char *name);
void weir_words_put(weir_words *words, const char *entry);

/* Gives the words with `separator` between them, for the caller to free. */
char *weir_words_join(const weir_words *words, const char *separator);

typedef enum weir_split {
    WEIR_SPLIT_PLAIN,
    WEIR_SPLIT_SHELL, /* it needs a shell; only the words before the first sign of that were added
                       */
    WEIR_SPLIT_UNCLOSED_QUOTE,
} weir_split;

/* Adds the words of a command line, by the shell's rules for quotes and backslashes. */
weir_split weir_words_split(weir_words *words, const char *line);

/* Gives `text` in the shell's quotes, for the caller to free. */
char *weir_shell_word(const char *text);

/* Gives the word that `typo` most likely meant, or NULL if none is close. */
const char *weir_words_nearest(const weir_words *words, const char *typo);

/* Gives `; did you mean "x"?` or else "", for the caller to free. */
char *weir_words_suggest(const weir_words *words, const char *typo);
