/* Says what is wrong where the parser stops. */
#include "parser.h"

#include <stdio.h>
#include <string.h>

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
    if (parsing->open_brackets.count == 0)
        return false;
    return token->kind == TOKEN_YYEOF || token->kind == TOKEN_END ||
           (token->starts_line && starts_statement(token->kind)) ||
           (token->starts_line && token->kind == TOKEN_NAME && !token->indented) ||
           (token->kind == '=' && parsing->previous.starts_line);
}

static const char *hint_for(const struct parsing *parsing, struct expectation expected)
{
    int kind = parsing->current.kind;
    int before = parsing->previous.kind;
    if (kind == '[' && before == ']')
        return "subscripts share one bracket, as in a[i, j], and a table's rows have commas "
               "between them";
    if (kind == TOKEN_IF && expects(expected, '*'))
        return "a choice is written if(condition, a, b)";
    if (kind == '=' && parsing->open_brackets.count > 0)
        return "write '==' to compare";
    if (kind == '=' && (before == '<' || before == '>' || before == '='))
        return "the comparisons are < <= > >= == and !=";
    if (kind == TOKEN_FOR && expects(expected, '*'))
        return "a generator is the only argument of a function, as in sum(x[i] for i in 1..n)";
    if (before == TOKEN_IN && kind != '[' && expected.count == 1)
        return "bounds are written [lower, upper]";
    if (before == TOKEN_END && kind != ')' && kind != ']' && parsing->current.starts_line)
        return "indent this line to go on with the statement above";
    if (is_reserved(kind) && expects(expected, TOKEN_NAME) && !parsing->current.starts_line)
        return "this word is reserved, so it cannot be a name";
    return "";
}

void report_unexpected(struct parsing *parsing, const int *kinds, size_t count)
{
    struct expectation expected = { kinds, count };
    const struct token *token = &parsing->current;
    bool starts_value =
        token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER || token->kind == '(';

    if (bracket_left_open(parsing)) {
        struct span open = parsing->open_brackets.items[parsing->open_brackets.count - 1];
        error_set(parsing->error, ERROR_INPUT, open, "this '%c' is never closed",
                  parsing->text[open.begin]);
    } else if (starts_value && expects(expected, '*')) {
        error_set(parsing->error, ERROR_INPUT, token->span, "expected an operator before '%s'",
                  excerpt_of(parsing->text, token->span).text);
        error_hint(parsing->error, "write '*' to multiply%s",
                   parsing->previous.kind == TOKEN_NAME
                       ? "; a function's arguments go in brackets, as in sin(x)"
                       : "");
    } else {
        report_expected(parsing, expected);
        error_hint(parsing->error, "%s", hint_for(parsing, expected));
    }
}

void report_too_deep(struct parsing *parsing, struct span span)
{
    error_set(parsing->error, ERROR_INPUT, span, "this expression is nested more than %d deep",
              MAX_NESTING);
    error_hint(parsing->error, "give names to some of its parts");
}
