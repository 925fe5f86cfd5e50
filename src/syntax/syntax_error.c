/* Says what is wrong where the scanner or the parser stops. */
#include "parser.h"
#include "support/suggest.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

struct expectation {
    const int *kinds;
    size_t count;
};

static bool expects(struct expectation expected, int kind)
{
    for (size_t k = 0; k < expected.count; k++) {
        if (expected.kinds[k] == kind)
            return true;
    }
    return false;
}

static bool starts_statement(int kind)
{
    return kind >= TOKEN_VAR && kind <= TOKEN_SUBJECT;
}

static bool is_reserved(int kind)
{
    return starts_statement(kind) || (kind >= TOKEN_FOR && kind <= TOKEN_NOT);
}

static bool at_line_end(const struct parsing *parsing)
{
    const struct token *token = &parsing->current;
    return token->kind == TOKEN_END && parsing->text[token->span.begin] != ';';
}

static void describe_expected(struct expectation expected, char *out, size_t size)
{
    static const struct {
        int kind;
        const char *words;
    } choices[] = { { '*', "an operator" },
                    { TOKEN_NAME, "a name" },
                    { TOKEN_NUMBER, "a number" },
                    { TOKEN_STRING, "a heading in quotes" },
                    { TOKEN_TO, "'to'" },
                    { TOKEN_IN, "'in'" },
                    { '=', "'='" },
                    { '(', "'('" },
                    { '[', "'['" },
                    { ',', "','" },
                    { ')', "')'" },
                    { ']', "']'" },
                    { TOKEN_END, "the end of the statement" } };
    const char *words[COUNT_OF(choices)];
    size_t count = 0;
    for (size_t k = 0; k < COUNT_OF(choices); k++) {
        bool optional = expected.count > 1 && (choices[k].kind == '(' || choices[k].kind == '[');
        if (!optional && expects(expected, choices[k].kind))
            words[count++] = choices[k].words;
    }
    if (expects(expected, TOKEN_NOT)) {
        words[0] = expects(expected, TOKEN_VAR) ? "a statement" : "a value";
        count = 1;
    }
    out[0] = '\0';
    for (size_t k = 0; k < count; k++) {
        const char *separator = k + 1 == count ? " or " : ", ";
        size_t used = strlen(out);
        (void)snprintf(out + used, size - used, "%s%s", k ? separator : "", words[k]);
    }
}

static void report_expected(struct parsing *parsing, struct expectation expected)
{
    const struct token *token = &parsing->current;
    char wanted[160];
    describe_expected(expected, wanted, sizeof wanted);
    if (token->kind == TOKEN_YYEOF || at_line_end(parsing))
        error_set(parsing->error, ERROR_INPUT, token->span, "expected %s, but the %s ends", wanted,
                  token->kind == TOKEN_END ? "line" : "text");
    else
        error_set(parsing->error, ERROR_INPUT, token->span, "expected %s, not '%s'", wanted,
                  excerpt_of(parsing->text, token->span).text);
}

/* Whether a statement seems to have ended, or another to have begun, inside a bracket. */
static bool bracket_left_open(const struct parsing *parsing)
{
    const struct token *token = &parsing->current;
    const struct bracket *bracket = innermost_bracket(parsing);
    if (!bracket)
        return false;
    return token->kind == TOKEN_YYEOF || (token->kind == TOKEN_END && !bracket->opens_table) ||
           (token->starts_line && starts_statement(token->kind)) ||
           (token->starts_line && token->kind == TOKEN_NAME && !token->indented) ||
           (token->kind == '=' && parsing->previous.starts_line);
}

#define TABLE_HINT "a table is written [1, 2], and one of several rows [[1, 2], [3, 4]]"
#define VAR_HINT "the form is 'var x[size] = guess in [lower, upper]', and each part is optional"
#define GENERATOR_HINT                                                                             \
    "a generator is a function's only argument: sum(a[i, j] for i in 1..m for j in 1..n)"
#define LAYER_HINT "the form is 'layer NAME = KIND(ARGUMENTS)', as in 'layer fc = dense(10, relu)'"
#define COMMENT_HINT "'%' is the remainder; a comment begins with '#'"

static const char *hint_inside(const struct parsing *parsing, const struct bracket *bracket,
                               struct expectation expected)
{
    int kind = parsing->current.kind;
    if (kind == TOKEN_FOR || kind == TOKEN_IN || expects(expected, TOKEN_IN) ||
        (kind == ',' && expects(expected, TOKEN_IF)))
        return GENERATOR_HINT;
    if (kind == '=')
        return "write '==' to compare";
    if (bracket->opens_table && !expects(expected, TOKEN_NOT))
        return TABLE_HINT;
    return kind == TOKEN_DOTS && parsing->opening.kind == TOKEN_VAR ? VAR_HINT : "";
}

static const char *hint_outside(const struct parsing *parsing)
{
    int kind = parsing->current.kind;
    int opening = parsing->opening.kind;
    if (parsing->previous.kind == TOKEN_END && parsing->current.starts_line)
        return kind == ')' || kind == ']' || parsing->current.indented
                   ? ""
                   : "indent this line to go on with the statement above";
    if (starts_statement(kind))
        return "a statement begins on a new line, or after ';'";
    if (opening == TOKEN_VAR)
        return kind == TOKEN_NAME ? "put commas between the names" : VAR_HINT;
    if (kind == TOKEN_FOR)
        return GENERATOR_HINT;
    if (kind == ',' && (opening == TOKEN_SOLVE || opening == TOKEN_SUBJECT))
        return "give each equation its own 'solve', and each constraint its own 'subject to'";
    if (kind == ',' && parsing->previous.kind == TOKEN_NUMBER)
        return "a number has no commas, and its decimal point is '.'";
    if (kind == '=' && (opening == TOKEN_MINIMIZE || opening == TOKEN_MAXIMIZE))
        return "a goal is only an expression; a definition is a statement of its own";
    return "";
}

static const char *hint_for(const struct parsing *parsing, struct expectation expected)
{
    int kind = parsing->current.kind;
    int before = parsing->previous.kind;
    bool opens_outermost = (kind == '(' || kind == '[') && parsing->open_brackets.count == 1;
    const struct bracket *bracket = opens_outermost ? NULL : innermost_bracket(parsing);
    if (kind == '%')
        return COMMENT_HINT;
    if (kind == '*' && before == '/')
        return "a comment begins with '#'";
    if (kind == '[' && before == ']')
        return "subscripts share one bracket, as in a[i, j], and a table's rows have commas "
               "between them";
    if ((kind == TOKEN_IF && expects(expected, '*')) || (before == TOKEN_IF && expected.count == 1))
        return "a choice is written if(condition, a, b)";
    if ((kind == '=' || kind == '>' || kind == '<') &&
        (before == '<' || before == '>' || before == '=' || before == TOKEN_EQ))
        return "the comparisons are < <= > >= == and !=";
    if (is_reserved(kind) && expects(expected, TOKEN_NAME) && !parsing->current.starts_line)
        return "this word is reserved, so it cannot be a name";
    if (parsing->opening.kind == TOKEN_LAYER)
        return kind == TOKEN_STRING ? "write a name without quotes" : LAYER_HINT;
    return bracket ? hint_inside(parsing, bracket, expected) : hint_outside(parsing);
}

/* A name that begins a statement, with a value after it, was meant as a keyword. */
static void hint_at_keyword(const char *word, struct error *error)
{
    static const char *const keywords[] = { "var",      "const",    "param", "data",
                                            "minimize", "maximize", "solve", "fit",
                                            "subject",  "input",    "layer" };
    static const char *const foreign[] = { "def",      "lambda", "return", "import", "from",
                                           "function", "syms",   "double", "float",  "let" };
    struct suggestion suggestion = { .typed = word };
    for (size_t k = 0; k < COUNT_OF(keywords); k++)
        suggestion_offer(&suggestion, keywords[k]);
    if (strcmp(word, "min") == 0 || strcmp(word, "max") == 0)
        suggestion.best = word[1] == 'i' ? "minimize" : "maximize";
    suggestion_hint(&suggestion, error);
    for (size_t k = 0; k < COUNT_OF(foreign); k++) {
        if (strcmp(word, foreign[k]) == 0)
            error_hint(error, "leave out the code around the formula, and write f(x, y) = ...");
    }
}

static void report_missing_operator(struct parsing *parsing)
{
    const struct token *before = &parsing->previous;
    const struct bracket *bracket = innermost_bracket(parsing);
    const char *hint = "write '*' to multiply";
    if (bracket && bracket->opens_table)
        hint = TABLE_HINT;
    else if (before->kind == TOKEN_NUMBER)
        hint = "a number has no spaces and at most one '.'; write '*' to multiply";
    else if (before->kind == TOKEN_NAME && character_before(parsing->text, before->span) == '%')
        hint = COMMENT_HINT;
    else if (before->kind == TOKEN_NAME)
        hint = "write '*' to multiply; a function's arguments go in brackets, as in sin(x)";
    error_set(parsing->error, ERROR_INPUT, parsing->current.span,
              "expected an operator before '%s'",
              excerpt_of(parsing->text, parsing->current.span).text);
    error_hint(parsing->error, "%s", hint);
    if (before->kind == TOKEN_NAME && before->span.begin == parsing->opening.span.begin)
        hint_at_keyword(before->name->text, parsing->error);
}

void report_unexpected(struct parsing *parsing, const int *kinds, size_t count)
{
    struct expectation expected = { kinds, count };
    int kind = parsing->current.kind;
    if (bracket_left_open(parsing)) {
        struct span open = innermost_bracket(parsing)->span;
        error_set(parsing->error, ERROR_INPUT, open, "this '%c' is never closed",
                  parsing->text[open.begin]);
    } else if ((kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == '(') &&
               expects(expected, '*')) {
        report_missing_operator(parsing);
    } else {
        report_expected(parsing, expected);
        error_hint(parsing->error, "%s", hint_for(parsing, expected));
    }
}

static const char *hint_for_character(const char *text)
{
    static const struct {
        const char *start, *hint;
    } hints[] = { { "&", "write 'and'" },
                  { "|", "write abs(x) for a magnitude, and 'or' between conditions" },
                  { "!", "write 'not' before a condition, and gamma(n + 1) for a factorial" },
                  { "~", "write '!=' or 'not'" },
                  { "{", "group with ( and )" },
                  { "}", "group with ( and )" },
                  { ":=", "a definition is written f(x) = ..." },
                  { ":", "a range is written 1..n, and no statement takes a colon" },
                  { "?", "write if(condition, a, b)" },
                  { "'", "write diff(f, x) for a derivative, and a heading in double quotes" },
                  { "′", "write diff(f, x) for a derivative" },
                  { "∂", "write diff(f, x) for a derivative" },
                  { "@(", "a function is written f(x) = ..." },
                  { "@", "write dot(a, b)" },
                  { ".^", "leave out the '.': operators take numbers, not arrays" },
                  { ".*", "leave out the '.': operators take numbers, not arrays" },
                  { "./", "leave out the '.': operators take numbers, not arrays" },
                  { "\\\n", "a statement goes on inside brackets, or after an operator" },
                  { "\\", "LaTeX is not read: write a/b, sqrt(x), sin(x), pi and so on" },
                  { "$", "LaTeX is not read: write a/b, sqrt(x), sin(x), pi and so on" },
                  { "ˆ", "type a plain '^'" },
                  { "—", "type a plain '-'" },
                  { "√", "write sqrt(x)" },
                  { "∑", "write sum(x[i] for i in 1..n)" },
                  { "∏", "write prod(x[i] for i in 1..n)" },
                  { "∈", "write 'in'" },
                  { "°", "angles are in radians: multiply by pi/180" } };
    for (size_t k = 0; k < COUNT_OF(hints); k++) {
        if (strncmp(text, hints[k].start, strlen(hints[k].start)) == 0)
            return hints[k].hint;
    }
    return "";
}

int reject_character(struct parsing *parsing, struct span span)
{
    const char *text = parsing->text + span.begin;
    int32_t character = 0;
    (void)utf8proc_iterate((const uint8_t *)text, -1, &character);
    utf8proc_category_t category = utf8proc_category(character);
    bool unseen = category == UTF8PROC_CATEGORY_CN || category == UTF8PROC_CATEGORY_MN ||
                  category >= UTF8PROC_CATEGORY_ZS;
    int length = (int)(span.end - span.begin);
    if (unseen)
        error_set(parsing->error, ERROR_INPUT, span, "unexpected character U+%04X",
                  (unsigned)character);
    else if (character >= 0x80)
        error_set(parsing->error, ERROR_INPUT, span, "unexpected character '%.*s' (U+%04X)", length,
                  text, (unsigned)character);
    else
        error_set(parsing->error, ERROR_INPUT, span, "unexpected character '%c'", *text);
    error_hint(parsing->error, "%s", hint_for_character(text));
    return TOKEN_YYerror;
}

void report_too_deep(struct parsing *parsing, struct span span)
{
    error_set(parsing->error, ERROR_INPUT, span, "this expression is nested more than %d deep",
              MAX_NESTING);
    error_hint(parsing->error, "give names to some of its parts");
}
