#include "plugin/names.h"

#include <ctype.h>
#include <string.h>
#include <uthash.h>

#include "codec/arena.h"

static weir_arena lasting;

void *weir_lasting(size_t count, size_t size)
{
    lasting.allowance = SIZE_MAX;
    return memset(weir_arena_take(&lasting, count * size + 1), 0, count * size);
}

void weir_lasting_free(void)
{
    weir_arena_free(&lasting);
}

static char *copy_of(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(weir_lasting(size, 1), text, size);
}

const char *weir_text(const char *format, ...)
{
    weir_buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    const char *text = copy_of(weir_buffer_text(&buffer));
    weir_buffer_free(&buffer);
    return text;
}

static bool starts_part(const char *name, const char *at)
{
    return at == name || at[-1] == '.';
}

const char *weir_type_case(const char *name)
{
    char *result = weir_lasting(2 * strlen(name) + 1, 1);
    char *out = result;
    for (const char *at = name; *at; at++) {
        if (*at == '.')
            out = stpcpy(out, "__");
        else if (*at != '_')
            *out++ = (char)(starts_part(name, at) || at[-1] == '_' ? toupper(*at) : *at);
    }
    return result;
}

/* `starts_word` is asked about each capital but a part's first. */
static const char *split_words(const char *name, const char *dot,
                               bool (*starts_word)(const char *capital))
{
    char *result = weir_lasting(2 * strlen(name) + 1, 1);
    char *out = result;
    for (const char *at = name; *at; at++) {
        if (isupper(*at) && !starts_part(name, at) && starts_word(at))
            *out++ = '_';
        if (*at == '.')
            out = stpcpy(out, dot);
        else
            *out++ = (char)tolower(*at);
    }
    return result;
}

static bool follows_no_capital(const char *capital)
{
    return !isupper(capital[-1]);
}

static bool starts_english_word(const char *capital)
{
    return isupper(capital[-1]) ? islower(capital[1]) : capital[-1] != '_';
}

const char *weir_symbol_case(const char *name)
{
    return split_words(name, "__", follows_no_capital);
}

const char *weir_snake_case(const char *name)
{
    return split_words(name, "_", starts_english_word);
}

static const char *convert(const char *name, int (*change)(int))
{
    char *result = copy_of(name);
    for (char *at = result; *at; at++)
        *at = (char)change(*at);
    return result;
}

const char *weir_upper(const char *name)
{
    return convert(name, toupper);
}

const char *weir_lower(const char *name)
{
    return convert(name, tolower);
}

static bool is_reserved(const char *name)
{
    static const char words[] =
        /* C and C++ */
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
        " char16_t char32_t class co_await co_return co_yield compl concept const const_cast"
        " consteval constexpr constinit continue decltype default delete do double dynamic_cast"
        " else enum explicit export extern false float for friend goto if inline int long mutable"
        " namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
        " register reinterpret_cast requires restrict return short signed sizeof static"
        " static_assert static_cast struct switch template this thread_local throw true try typedef"
        " typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t"
        " while xor xor_eq"
        /* macros of the compiler and the C library */
        " complex errno h_addr h_errno i386 imaginary linux math_errhandling noreturn sa_handler"
        " sa_sigaction s6_addr si_addr si_pid si_status si_uid si_value st_atime st_ctime st_mtime"
        " stderr stdin stdout unix DIR EOF FILE I NAN NULL"
        /* what generated structs use */
        " int32_t int64_t protobuf_c_boolean size_t uint32_t uint64_t weir_call weir_flux"
        " weir_mono ";
    return strstr(words, weir_text(" %s ", name)) != NULL;
}

struct weir_name {
    UT_hash_handle hh;
};

static bool try_claim(weir_names *names, const char *name)
{
    struct weir_name *entry;
    unsigned length = (unsigned)strlen(name);
    HASH_FIND(hh, names->taken, name, length, entry);
    if (entry || is_reserved(name))
        return false;
    entry = weir_lasting(1, sizeof *entry);
    HASH_ADD_KEYPTR(hh, names->taken, name, length, entry);
    return true;
}

const char *weir_names_claim_stem(weir_names *names, const char *stem, const char *suffix)
{
    while (!try_claim(names, weir_text("%s%s", stem, suffix)))
        stem = weir_text("%s_", stem);
    return stem;
}

const char *weir_names_claim(weir_names *names, const char *wanted)
{
    return weir_names_claim_stem(names, wanted, "");
}

void weir_names_clear(weir_names *names)
{
    HASH_CLEAR(hh, names->taken);
}
