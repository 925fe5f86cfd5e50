/* What the scanner, the token stream and the grammar's actions share. */
#ifndef SCREE_SYNTAX_PARSING_H
#define SCREE_SYNTAX_PARSING_H

#include "syntax/ast.h"

struct token {
    int kind;
    struct span span;
    bool starts_line, indented, qualified;
    double number;
    struct name *name;
};

struct bracket {
    struct span span;
    bool opens_table;
};

struct statement_list {
    struct statement *first, *last;
};

enum { SCANNER_CELLS = 32 };

struct parsing {
    struct syntax *syntax;
    const char *text;
    const struct span *place;
    struct error *error;
    struct statement_list statements;

    void *scanner;
    max_align_t scanner_cells[SCANNER_CELLS]; /* since Flex cannot survive a failed allocation */
    size_t scanner_cells_used;
    struct arena scanner_memory;
    uint32_t scanned; /* bytes */

    struct token previous, current; /* the last two that the parser was given */
    struct token ahead[2];
    struct token opening; /* the first of the statement */
    LIST(struct bracket) open_brackets;
};

/* NULL outside all brackets. */
static inline const struct bracket *innermost_bracket(const struct parsing *parsing)
{
    size_t count = parsing->open_brackets.count;
    return count ? &parsing->open_brackets.items[count - 1] : NULL;
}

static inline struct span span_between(struct span first, struct span last)
{
    return (struct span){ first.begin, last.end };
}

/* lexer.l */
bool scanner_open(struct parsing *parsing);
/* Fills a zeroed token but for its kind, which it returns. */
int scanner_next(struct token *token, void *scanner);

/* words.c. Each returns the token's kind, which is the error token once an error is set. */
int scan_name(struct parsing *parsing, struct token *token, const char *text, size_t length);
int scan_number(struct parsing *parsing, struct token *token, const char *text);
int scan_superscript(struct token *token, const char *text);
int reject_number(struct parsing *parsing, const struct token *token, const char *hint);
int reject_text(struct parsing *parsing, const struct token *token, const char *message,
                const char *hint);

/* tokens.c: the next token for the parser, which also becomes `current`. */
int next_token(struct parsing *parsing);

/* syntax_error.c. This one gives the error token. */
int reject_character(struct parsing *parsing, struct span span);
/* `current` is none of the expected `kinds` of token. */
void report_unexpected(struct parsing *parsing, const int *kinds, size_t count);
void report_too_deep(struct parsing *parsing, struct span span);

/* build.c. After setting the error each gives NULL, and passes on a NULL that it is given. */
struct ast *build_node(struct parsing *parsing, enum ast_kind kind, struct span span);
struct ast *build_child(struct parsing *parsing, struct ast *parent, struct ast *child);
struct ast *build_unary(struct parsing *parsing, enum ast_kind kind, struct span span,
                        struct ast *child);
struct ast *build_binary(struct parsing *parsing, enum ast_kind kind, struct span span,
                         struct ast *first, struct ast *second);
struct ast *build_number(struct parsing *parsing, double number, struct span span);
struct ast *build_name(struct parsing *parsing, struct name *name, bool qualified,
                       struct span span);
/* Makes `name` a call, an element or a clause, with the children of `list`. */
struct ast *build_applied(struct parsing *parsing, enum ast_kind kind, struct span span,
                          struct ast *name, const struct ast *list);
struct ast *build_bracketed(struct parsing *parsing, struct ast *inner, struct span span);
struct ast *build_power(struct parsing *parsing, struct ast *base, struct ast *exponent,
                        bool superscript);
struct ast *build_chain(struct parsing *parsing, enum ast_kind kind, struct ast *left,
                        enum link link, struct ast *right);
struct ast *build_equation(struct parsing *parsing, struct ast *left, struct ast *right);
struct ast *build_rows(struct parsing *parsing, struct span span, const struct ast *index,
                       const struct ast *source);

struct statement *build_statement(struct parsing *parsing, struct statement parts);
struct statement *build_definition(struct parsing *parsing, struct ast *head, struct ast *value);
/* Finishes the statements from `first` on, one for each name that a declaration lists. */
bool build_declaration(struct parsing *parsing, enum statement_kind kind, struct statement *first,
                       struct ast *clauses);

/* A span as the tree records it. */
static inline struct span recorded_span(const struct parsing *parsing, struct span span)
{
    return parsing->place ? *parsing->place : span;
}

#endif
