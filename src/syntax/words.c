/* What the scanner does with the text of a name or a number. */
#include "parser.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define MICRO_SIGN 0xB5
#define GREEK_MU 0x3BC
#define UNICODE_MINUS "−"
#define EXACT_DIGITS 15

static int32_t take_character(const char **text)
{
    int32_t character = 0;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)*text, -1, &character);
    *text += size > 0 ? size : 1;
    return character;
}

static int out_of_memory(struct parsing *parsing)
{
    (void)fail_memory(parsing->error);
    return TOKEN_YYerror;
}

/* A subscript may be part of a name. `eˣ` is no name, and nor is `xˆ2`, as copied from a PDF. */
static bool belongs_in_name(int32_t character, bool first)
{
    const utf8proc_property_t *property = utf8proc_get_property(character);
    int category = property->category;
    bool is_modifier = character >= 0x2B0 && character <= 0x2FF;
    if (is_modifier || property->decomp_type == UTF8PROC_DECOMP_TYPE_SUPER)
        return false;
    if (character == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO))
        return true;
    return !first && (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                      category == UTF8PROC_CATEGORY_ND ||
                      (category == UTF8PROC_CATEGORY_NO &&
                       property->decomp_type == UTF8PROC_DECOMP_TYPE_SUB));
}

/* Equation editors set every letter in italics, and Euler's number in a type of its own. */
static bool is_italic(int32_t character)
{
    return (character >= 0x1D434 && character <= 0x1D467) ||
           (character >= 0x1D6E2 && character <= 0x1D71B) || character == 0x210E ||
           character == 0x212F || character == 0x2147;
}

static int32_t merge_lookalikes(int32_t character, void *unused)
{
    (void)unused;
    int32_t upright = character;
    int boundary = 0;
    if (is_italic(character))
        (void)utf8proc_decompose_char(character, &upright, 1, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT,
                                      &boundary);
    return character == MICRO_SIGN ? GREEK_MU : upright;
}

static struct name *intern_normalised(struct syntax *syntax, const char *text, size_t length)
{
    uint8_t *composed = NULL;
    utf8proc_ssize_t size =
        utf8proc_map_custom((const uint8_t *)text, (utf8proc_ssize_t)length, &composed,
                            UTF8PROC_STABLE | UTF8PROC_COMPOSE, merge_lookalikes, NULL);
    struct name *name =
        size >= 0 ? syntax_intern_name(syntax, (const char *)composed, (size_t)size) : NULL;
    free(composed);
    return name;
}

/* Spellings that look the same are one name. */
static int scan_wide_name(struct parsing *parsing, struct token *token, const char *text,
                          size_t length)
{
    bool italic = false;
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        int32_t character = take_character(&at);
        if (!belongs_in_name(character, start == text)) {
            uint32_t end = token->span.end - (uint32_t)(text + length - at);
            return reject_character(parsing, (struct span){ end - (uint32_t)(at - start), end });
        }
        italic |= is_italic(character);
    }
    size_t known = parsing->syntax->name_count;
    token->name = intern_normalised(parsing->syntax, text, length);
    if (!token->name)
        return out_of_memory(parsing);
    if (parsing->syntax->name_count == known || italic)
        return TOKEN_NAME;
    char *spelling = ARENA_NEW(&parsing->syntax->arena, char, length + 1);
    if (!spelling)
        return out_of_memory(parsing);
    token->name->spelling = memcpy(spelling, text, length);
    return TOKEN_NAME;
}

int scan_name(struct parsing *parsing, struct token *token, const char *text, size_t length)
{
    if (length > MAX_NAME_BYTES) {
        error_set(parsing->error, ERROR_INPUT, token->span,
                  "this name is too long: the limit is %d bytes", MAX_NAME_BYTES);
        return TOKEN_YYerror;
    }
    for (size_t k = 0; k < length; k++) {
        if ((unsigned char)text[k] >= 0x80)
            return scan_wide_name(parsing, token, text, length);
    }
    token->name = syntax_intern_name(parsing->syntax, text, length);
    return token->name ? TOKEN_NAME : out_of_memory(parsing);
}

int scan_number(struct parsing *parsing, struct token *token, const char *text)
{
    size_t digits = 0;
    for (; text[digits] >= '0' && text[digits] <= '9'; digits++)
        token->number = token->number * 10 + (text[digits] - '0');
    if (!text[digits] && digits <= EXACT_DIGITS)
        return TOKEN_NUMBER;

    const char *minus = strstr(text, UNICODE_MINUS);
    if (minus) {
        char *plain = ARENA_NEW(&parsing->scanner_memory, char, strlen(text));
        if (!plain)
            return out_of_memory(parsing);
        stpcpy(stpcpy(stpncpy(plain, text, (size_t)(minus - text)), "-"),
               minus + strlen(UNICODE_MINUS));
        text = plain;
    }
    token->number = parse_double(text, NULL);
    if (isinf(token->number))
        return reject_text(parsing, token, "this number is too large for a double",
                           "write 'inf' for infinity");
    return TOKEN_NUMBER;
}

int scan_superscript(struct token *token, const char *text)
{
    static const int32_t digits[] = { 0x2070, 0xB9,   0xB2,   0xB3,   0x2074,
                                      0x2075, 0x2076, 0x2077, 0x2078, 0x2079 };
    bool negative = strncmp(text, "⁻", strlen("⁻")) == 0;
    while (*text) {
        int32_t character = take_character(&text);
        for (int digit = 0; digit < 10; digit++) {
            if (digits[digit] == character)
                token->number = token->number * 10 + digit;
        }
    }
    if (negative)
        token->number = -token->number;
    return TOKEN_SUPERSCRIPT;
}

int reject_text(struct parsing *parsing, const struct token *token, const char *message,
                const char *hint)
{
    error_set(parsing->error, ERROR_INPUT, token->span, "%s", message);
    error_hint(parsing->error, "%s", hint);
    return TOKEN_YYerror;
}

int reject_number(struct parsing *parsing, const struct token *token, const char *hint)
{
    error_set(parsing->error, ERROR_INPUT, token->span, "'%s' is not a number in this language",
              excerpt_of(parsing->text, token->span).text);
    error_hint(parsing->error, "%s", hint);
    return TOKEN_YYerror;
}
