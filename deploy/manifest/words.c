#include "manifest/words.h"

#include <weir/memory.h>

#include <ctype.h>
#include <string.h>

enum {
    TYPO_MAX = 64
};

const char *weir_words_adopt(weir_words *words, char *word)
{
    if ((words->count & (words->count - 1)) == 0) /* full at each power of two */
        words->items = weir_realloc(words->items, (2 * words->count + 2) * sizeof *words->items);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
    return word;
}

const char *weir_words_add(weir_words *words, const char *format, ...)
{
    weir_buffer word = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&word, format, arguments);
    va_end(arguments);
    return weir_words_adopt(words, weir_buffer_text(&word));
}

void weir_words_add_all(weir_words *words, const weir_words *more)
{
    for (size_t i = 0; i < more->count; i++)
        weir_words_add(words, "%s", more->items[i]);
}

void weir_words_clear(weir_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        weir_free(words->items[i]);
    weir_free(words->items);
    *words = (weir_words){0};
}

bool weir_words_contain(const weir_words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strcmp(words->items[i], word) == 0)
            return true;
    }
    return false;
}

static char **find_entry(const weir_words *words, const char *name, size_t length)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strncmp(words->items[i], name, length) == 0 && words->items[i][length] == '=')
            return &words->items[i];
    }
    return NULL;
}

const char *weir_words_get(const weir_words *words, const char *name)
{
    char **entry = find_entry(words, name, strlen(name));
    return entry ? *entry + strlen(name) + 1 : NULL;
}

void weir_words_put(weir_words *words, const char *entry)
{
    char **old = find_entry(words, entry, strcspn(entry, "="));
    if (!old) {
        weir_words_add(words, "%s", entry);
        return;
    }
    weir_free(*old);
    *old = weir_strdup(entry);
}

char *weir_words_join(const weir_words *words, const char *separator)
{
    weir_buffer text = {0};
    for (size_t i = 0; i < words->count; i++)
        weir_buffer_printf(&text, "%s%s", i ? separator : "", words->items[i]);
    return weir_buffer_text(&text);
}

/* Copies one word from `*line` to `word`, without its quoting. */
static weir_split take_word(const char **line, char *word)
{
    const char *next = *line;
    char quote = 0;

    for (; *next && (quote || !isblank((unsigned char)*next)); next++) {
        if (*next == quote) {
            quote = 0;
        } else if (quote == '\'') {
            *word++ = *next;
        } else if (strchr(quote ? "$`" : "$`|&;<>()*~#\n", *next) ||
                   (*next == '\\' && next[1] == '\n')) {
            return WEIR_SPLIT_SHELL;
        } else if (!quote && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else {
            if (*next == '\\' && next[1] && (!quote || strchr("\"\\$`", next[1])))
                next++;
            *word++ = *next;
        }
    }
    *word = '\0';
    *line = next;
    return quote ? WEIR_SPLIT_UNCLOSED_QUOTE : WEIR_SPLIT_PLAIN;
}

static bool is_assignment(const char *word)
{
    return word[strcspn(word, "=/")] == '=';
}

weir_split weir_words_split(weir_words *words, const char *line)
{
    char *word = weir_alloc(strlen(line) + 1);
    weir_split result = WEIR_SPLIT_PLAIN;

    for (bool is_first = true; result == WEIR_SPLIT_PLAIN; is_first = false) {
        line += strspn(line, " \t");
        if (!*line)
            break;
        result = take_word(&line, word);
        if (result == WEIR_SPLIT_PLAIN && is_first &&
            (is_assignment(word) || !strcmp(word, "exec")))
            result = WEIR_SPLIT_SHELL;
        if (result == WEIR_SPLIT_PLAIN)
            weir_words_add(words, "%s", word);
    }
    weir_free(word);
    return result;
}

char *weir_shell_word(const char *text)
{
    weir_buffer out = {0};
    weir_buffer_printf(&out, "'");
    for (; *text; text++)
        weir_buffer_printf(&out, *text == '\'' ? "'\\%c'" : "%c", *text);
    weir_buffer_printf(&out, "'");
    return weir_buffer_text(&out);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Counts the insertions, deletions, changes and swaps between two short words. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, TYPO_MAX);
    size_t columns = strnlen(b, TYPO_MAX);
    size_t cost[TYPO_MAX + 1][TYPO_MAX + 1] = {0};

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            size_t change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static bool one_starts_the_other(const char *a, const char *b)
{
    size_t length = least(strlen(a), strlen(b));
    return length >= 3 && strncmp(a, b, length) == 0;
}

/* What other tools call Weir's commands and keys. */
static const char *const synonyms[][2] = {
    {"start", "up"},         {"serve", "up"},       {"build", "up"},          {"stop", "down"},
    {"ps", "status"},        {"ls", "list"},        {"describe", "list"},     {"init", "new"},
    {"create", "new"},       {"exec", "run"},       {"command", "run"},       {"cmd", "run"},
    {"depends_on", "needs"}, {"requires", "needs"}, {"port", "listen"},       {"ports", "listen"},
    {"working_dir", "dir"},  {"cwd", "dir"},        {"healthcheck", "ready"}, {"scale", "replicas"},
};

const char *weir_words_nearest(const weir_words *words, const char *typo)
{
    const char *nearest = NULL;
    size_t best = strlen(typo) > 4 ? 3 : 2;

    for (size_t i = 0; i < WEIR_COUNT(synonyms); i++) {
        if (strcmp(typo, synonyms[i][0]) == 0 && weir_words_contain(words, synonyms[i][1]))
            return synonyms[i][1];
    }
    for (size_t i = 0; i < words->count; i++) {
        size_t distance = edit_distance(typo, words->items[i]);
        if (distance < best || (!nearest && one_starts_the_other(typo, words->items[i]))) {
            nearest = words->items[i];
            best = least(best, distance);
        }
    }
    return nearest;
}

char *weir_words_suggest(const weir_words *words, const char *typo)
{
    const char *nearest = weir_words_nearest(words, typo);
    return nearest ? weir_format("; did you mean \"%s\"?", nearest) : weir_strdup("");
}
