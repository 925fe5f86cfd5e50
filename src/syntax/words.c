/* What the scanner does with the text of a name or a number, and with text that is neither. */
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

/* A subscript may be part of a name, but `eˣ` is no name. */
static bool belongs_in_name(int32_t character, bool first)
{
    const utf8proc_property_t *property = utf8proc_get_property(character);
    int category = property->category;
    if (property->decomp_type == UTF8PROC_DECOMP_TYPE_SUPER)
        return false;
    if (character == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO))
        return true;
    return !first && (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                      category == UTF8PROC_CATEGORY_ND ||
                      (category == UTF8PROC_CATEGORY_NO &&
                       property->decomp_type == UTF8PROC_DECOMP_TYPE_SUB));
}

static int32_t merge_lookalikes(int32_t character, void *unused)
{
    (void)unused;
    return character == MICRO_SIGN ? GREEK_MU : character;
}

/* Spellings that look the same are one name. */
static int scan_wide_name(struct parsing *parsing, struct token *token, const char *text,
                          size_t length)
{
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        if (!belongs_in_name(take_character(&at), start == text)) {
            uint32_t end = token->span.end - (uint32_t)(text + length - at);
            return reject_character(parsing, (struct span){ end - (uint32_t)(at - start), end },
                                    start);
        }
    }
    uint8_t *composed = NULL;
    utf8proc_ssize_t size =
        utf8proc_map_custom((const uint8_t *)text, (utf8proc_ssize_t)length, &composed,
                            UTF8PROC_STABLE | UTF8PROC_COMPOSE, merge_lookalikes, NULL);
    if (size >= 0)
        token->name = syntax_intern_name(parsing->syntax, (const char *)composed, (size_t)size);
    free(composed);
    return token->name ? TOKEN_NAME : out_of_memory(parsing);
}

int scan_name(struct parsing *parsing, struct token *token, const char *text, size_t length)
{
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

static const char *hint_for_character(int32_t character)
{
    switch (character) {
    case '&':
        return "write 'and'";
    case '|':
        return "write abs(x) for a magnitude, and 'or' between conditions";
    case '!':
        return "write 'not' before a condition, and gamma(n + 1) for a factorial";
    case '{':
    case '}':
        return "group with ( and )";
    case ':':
        return "a range is written 1..n";
    case '?':
        return "write if(condition, a, b)";
    case '\'':
        return "write diff(f, x) for a derivative";
    case '\\':
        return "a statement goes on inside brackets, or after an operator";
    case 0x221A:
        return "write sqrt(x)";
    default:
        return "";
    }
}

int reject_character(struct parsing *parsing, struct span span, const char *text)
{
    const char *end = text;
    int32_t character = take_character(&end);
    utf8proc_category_t category = utf8proc_category(character);
    if (category == UTF8PROC_CATEGORY_CN || category >= UTF8PROC_CATEGORY_ZS)
        error_set(parsing->error, ERROR_INPUT, span, "unexpected character U+%04X",
                  (unsigned)character);
    else
        error_set(parsing->error, ERROR_INPUT, span, "unexpected character '%.*s'",
                  (int)(end - text), text);
    error_hint(parsing->error, "%s", hint_for_character(character));
    return TOKEN_YYerror;
}
