#include "plugin/comments.h"

#include <ctype.h>
#include <uthash.h>

#include "message/text.h"
#include "plugin/names.h"

struct weir_comment {
    const Weir__Descriptor__Location *location;
    UT_hash_handle hh;
};

weir_source_path weir_source_path_to(const weir_source_path *parent, int32_t list, size_t index)
{
    weir_source_path path = *parent;
    path.steps[path.length++] = list;
    path.steps[path.length++] = (int32_t)index;
    return path;
}

weir_comments weir_comments_index(const Weir__Descriptor__Source *source)
{
    weir_comments comments = {0};
    for (size_t i = 0; source && i < source->n_locations; i++) {
        const Weir__Descriptor__Location *location = source->locations[i];
        if (location->n_path == 0 ||
            !(location->has_leading_comment || location->has_trailing_comment))
            continue;
        struct weir_comment *comment = weir_lasting(1, sizeof *comment);
        comment->location = location;
        unsigned size = (unsigned)(location->n_path * sizeof *location->path);
        HASH_ADD_KEYPTR(hh, comments.by_path, location->path, size, comment);
    }
    return comments;
}

void weir_comments_clear(weir_comments *comments)
{
    HASH_CLEAR(hh, comments->by_path);
}

/* Whether the pair would open or close a comment, or end the trigraph for a backslash. */
static bool needs_space(char before, char after)
{
    return (after == '/' && (before == '*' || before == '?')) || (before == '/' && after == '*');
}

const char *weir_comment_safe(const char *text, size_t size)
{
    char *safe = weir_lasting(2 * size + 1, 1);
    char *out = safe;
    for (size_t at = 0; at < size;) {
        size_t length = weir_utf8_length(text + at, text + size);
        if (length == 0 || (iscntrl((unsigned char)text[at]) && !strchr("\n\t", text[at])) ||
            text[at] == '\0') {
            if (text[at++] != '\r')
                *out++ = '?';
            continue;
        }
        if (out > safe && needs_space(out[-1], text[at]))
            *out++ = ' ';
        out = mempcpy(out, text + at, length);
        at += length;
    }
    while (out > safe && isspace((unsigned char)out[-1]))
        *--out = '\0';
    return safe + strspn(safe, "\n");
}

const char *weir_comments_find(const weir_comments *comments, const weir_source_path *path)
{
    struct weir_comment *comment;
    HASH_FIND(hh, comments->by_path, path->steps, (unsigned)(path->length * sizeof *path->steps),
              comment);
    if (!comment)
        return "";
    ProtobufCBinaryData leading = comment->location->leading_comment;
    ProtobufCBinaryData trailing = comment->location->trailing_comment;
    const char *first = weir_comment_safe((const char *)leading.data, leading.len);
    const char *second = weir_comment_safe((const char *)trailing.data, trailing.len);
    return weir_text("%s%s%s", first, *first && *second ? "\n" : "", second);
}
