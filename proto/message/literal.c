/* A struct cannot tell a member that was set to zero from one that was left out, nor which member
 * of a union was set. The text of its initialiser can. */
#include <weir/descriptor.h>

#include <ctype.h>
#include <string.h>

/* Given a string's or a character's opening quote, gives its closing one. */
static const char *skip_quoted(const char *at)
{
    char quote = *at++;
    while (*at != quote)
        at += *at == '\\' ? 2 : 1;
    return at;
}

/* Gives what follows the next comma that is outside all brackets and quotes, or NULL. */
static const char *next_initialiser(const char *at)
{
    for (int depth = 0; *(at += strcspn(at, ",()[]{}\"'")); at++) {
        if (*at == ',' && depth == 0)
            return at + 1;
        if (*at == '"' || *at == '\'')
            at = skip_quoted(at);
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return NULL;
}

bool weir_literal_designates(const char *text, const char *member)
{
    size_t length = strlen(member);

    for (; text; text = next_initialiser(text)) {
        text += strspn(text, " ");
        if (*text != '.')
            continue;
        text += strspn(text, ". ");
        if (strncmp(text, member, length) == 0 && !isalnum((unsigned char)text[length]) &&
            text[length] != '_')
            return true;
    }
    return false;
}
