/* Stands between the scanner and the parser, and decides what depends on a token's neighbours. */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

static void advance(struct parsing *parsing)
{
    parsing->ahead[0] = parsing->ahead[1];
    if (parsing->ahead[0].kind == TOKEN_YYerror)
        return;
    parsing->ahead[1] = (struct token){ 0 };
    parsing->ahead[1].kind = scanner_next(&parsing->ahead[1], parsing->scanner);
}

static bool ends_value(int kind)
{
    return kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_SUPERSCRIPT ||
           kind == TOKEN_STRING || kind == ')' || kind == ']';
}

static bool continues_statement(int kind)
{
    switch (kind) {
    case TOKEN_AND:
    case TOKEN_OR:
    case TOKEN_LE:
    case TOKEN_GE:
    case TOKEN_EQ:
    case TOKEN_NE:
    case TOKEN_FOR:
    case TOKEN_IN:
    case TOKEN_IF:
    case TOKEN_WEIGHTED_BY:
        return true;
    default:
        return kind > 0 && kind < 0x80 && strchr("+-*/%^<>=", kind);
    }
}

static bool statement_ends_before(const struct parsing *parsing, const struct token *token)
{
    return token->starts_line && parsing->open_brackets.count == 0 &&
           ends_value(parsing->current.kind) &&
           !(token->indented && continues_statement(token->kind));
}

static bool multiplies(int before, int after)
{
    return (before == TOKEN_NUMBER || before == TOKEN_SUPERSCRIPT || before == ')') &&
           (after == TOKEN_NAME || after == '(');
}

static bool is_word(const struct token *token, const char *word)
{
    return token->kind == TOKEN_NAME && !token->qualified && strcmp(token->name->text, word) == 0;
}

/* A name is never followed by a name or a number, so no use of these words as names is lost. */
static void find_keyword(struct parsing *parsing)
{
    struct token *token = &parsing->ahead[0];
    struct token *after = &parsing->ahead[1];
    if (parsing->current.kind == TOKEN_SUBJECT && is_word(token, "to"))
        token->kind = TOKEN_TO;
    /* So that `layer in = ...` is told that the name is reserved. */
    bool is_reserved = after->kind >= TOKEN_VAR && after->kind <= TOKEN_NOT;
    if (parsing->current.kind == TOKEN_END && is_word(token, "layer") && is_reserved &&
        !after->starts_line)
        token->kind = TOKEN_LAYER;
    if (after->starts_line || (after->kind != TOKEN_NAME && after->kind != TOKEN_NUMBER))
        return;

    if (is_word(token, "weighted") && is_word(after, "by")) {
        token->kind = TOKEN_WEIGHTED_BY;
        token->span.end = after->span.end;
        *after = *token;
        advance(parsing);
    } else if (parsing->current.kind == TOKEN_END) {
        if (is_word(token, "data"))
            token->kind = TOKEN_DATA;
        else if (is_word(token, "input"))
            token->kind = TOKEN_INPUT;
        else if (is_word(token, "layer"))
            token->kind = TOKEN_LAYER;
    }
}

static int track_brackets(struct parsing *parsing, const struct token *token)
{
    if ((token->kind == ')' || token->kind == ']') && parsing->open_brackets.count > 0)
        parsing->open_brackets.count--;
    if (token->kind != '(' && token->kind != '[')
        return token->kind;
    if (parsing->open_brackets.count == MAX_NESTING) {
        report_too_deep(parsing, token->span);
        return TOKEN_YYerror;
    }
    int before = parsing->previous.kind;
    bool opens_table = token->kind == '[' && before != TOKEN_NAME && before != TOKEN_IN;
    if (!LIST_PUSH(&parsing->open_brackets, (struct bracket){ token->span, opens_table })) {
        (void)fail_memory(parsing->error);
        return TOKEN_YYerror;
    }
    return token->kind;
}

/* `[1 -2]` is two entries to MATLAB, and a row that lacks a comma at a line's end looks the same.
 */
static bool sign_may_start_entry(const struct parsing *parsing)
{
    const struct bracket *bracket = innermost_bracket(parsing);
    const struct token *sign = &parsing->ahead[0];
    const struct token *after = &parsing->ahead[1];
    return bracket && bracket->opens_table && (sign->kind == '-' || sign->kind == '+') &&
           parsing->current.kind == TOKEN_NUMBER && after->kind == TOKEN_NUMBER &&
           parsing->current.span.end < sign->span.begin && sign->span.end == after->span.begin;
}

int next_token(struct parsing *parsing)
{
    find_keyword(parsing);
    const struct token *token = &parsing->ahead[0];
    uint32_t end = parsing->current.span.end;
    struct token unwritten = { .span = { end, end + 1 } };

    parsing->previous = parsing->current;
    if (token->kind == TOKEN_YYEOF) {
        unwritten.kind = TOKEN_YYEOF;
    } else if (statement_ends_before(parsing, token)) {
        unwritten.kind = TOKEN_END;
    } else if (multiplies(parsing->current.kind, token->kind)) {
        unwritten = (struct token){ .kind = TOKEN_BESIDE, .span = token->span };
    } else if (sign_may_start_entry(parsing)) {
        return reject_text(parsing, token, "this sign may begin an entry or go on with the last",
                           "write a comma before it, or a space after it");
    } else {
        if (parsing->current.kind == TOKEN_END)
            parsing->opening = *token;
        parsing->current = *token;
        advance(parsing);
        return track_brackets(parsing, &parsing->current);
    }
    parsing->current = unwritten;
    return unwritten.kind;
}

bool syntax_parse(struct syntax *syntax, const char *text, const struct span *place,
                  struct statement **statements, struct error *error)
{
    struct parsing parsing = {
        .syntax = syntax, .text = text, .place = place, .error = error, .current.kind = TOKEN_END
    };
    bool parsed = scanner_open(&parsing) || fail_memory(error);
    if (parsed) {
        advance(&parsing);
        advance(&parsing);
        parsed = yyparse(&parsing) == 0;
    }
    if (!parsed)
        error->span = recorded_span(&parsing, error->span);
    *statements = parsing.statements.first;
    free(parsing.open_brackets.items);
    arena_free(&parsing.scanner_memory);
    return parsed;
}
