/* The syntax tree. The parser builds it, and lowering fills in what each name means. */
#ifndef SCREE_SYNTAX_AST_H
#define SCREE_SYNTAX_AST_H

#include "support/arena.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/memory.h"

/* Names are interned, so they compare by address. */
struct name {
    const char *text;     /* normalised */
    const char *spelling; /* as first typed, which is how the user will ask for it */
    uint32_t length, hash;
    struct name *next_in_bucket;
    bool is_index; /* of some generator or family */

    bool is_argument;               /* of the function that gives the file its variables */
    uint32_t local;                 /* while names are resolved: 1 + the slot that it is bound to */
    struct declared *declared;      /* what the file declares by this name */
    const struct declared *layer;   /* layers have names of their own, which hide nothing */
    const struct builtin *function; /* the built-in of this name, once it has been called */
};

enum ast_kind {
    AST_NUMBER,
    AST_NAME,
    AST_CALL,    /* name(children) */
    AST_ELEMENT, /* name[children] */
    AST_LIST,    /* a table's row, or the clauses of a statement */
    AST_NEGATE,
    AST_NOT,
    AST_POWER,
    AST_RANGE,

    /* Chains of any length: each child after the first has a `link` to the one before. */
    AST_SUM,
    AST_PRODUCT,
    AST_COMPARISON,
    AST_AND,
    AST_OR,

    AST_GENERATOR, /* (list of clauses, body) */
    AST_FOR,       /* name in (first, last) */
    AST_FILTER,
    AST_ROWS, /* for row in data */

    AST_KEYWORD,  /* name = child, among a layer's arguments */
    AST_ACTIVATED /* what a layer gives to its activation; lowering adds it */
};

enum link {
    LINK_NONE,
    LINK_PLUS,
    LINK_MINUS,
    LINK_TIMES,
    LINK_BESIDE, /* a product with no sign */
    LINK_OVER,
    LINK_MODULO,
    LINK_LT,
    LINK_LE,
    LINK_GT,
    LINK_GE,
    LINK_EQ,
    LINK_NE
};

enum ast_flag {
    AST_BRACKETED = 1,
    AST_QUALIFIED = 2,   /* after `np.` or `math.`, so always a built-in */
    AST_SUPERSCRIPT = 4, /* a power written as x² */
    AST_LIKE_CALL = 8,   /* the name in `sin²(x)` */
    AST_EXPONENTIAL = 16 /* the name in `e^x`, where the exponent is no plain number */
};

enum meaning { MEANS_NOTHING, MEANS_ARGUMENT, MEANS_INDEX, MEANS_DECLARED, MEANS_BUILTIN };

/* The outer slots that a generator's text uses. */
struct capture {
    uint32_t slot;
    struct capture *next;
};

struct ast {
    uint8_t kind, link, flags, meaning;
    uint32_t height, count; /* `count` is of children */
    uint32_t slot;          /* of an argument or an index, in its statement's frame */
    struct span span;
    struct ast *first, *last, *next;
    union {
        double number;
        struct name *name;
        struct capture *captures;
    };
};

enum statement_kind {
    STATEMENT_EXPRESSION,
    STATEMENT_DEFINITION,
    STATEMENT_CONST,
    STATEMENT_PARAM,
    STATEMENT_VAR,
    STATEMENT_DATA,
    STATEMENT_INPUT, /* its value lists the sizes */
    STATEMENT_LAYER,
    STATEMENT_MINIMIZE,
    STATEMENT_MAXIMIZE,
    STATEMENT_SOLVE,
    STATEMENT_FIT,
    STATEMENT_CONSTRAINT
};

/* A declaration of several names is a statement for each. Parts that are absent are NULL. */
struct statement {
    enum statement_kind kind;
    struct span span;
    struct ast *head; /* what is declared: a name, an element for an array, a call for a function */
    struct ast *value; /* for `L = R` in a goal or a constraint, a comparison */
    struct ast *lower, *upper, *weight, *clauses;
    struct span header; /* of a column of data, with its quotes */
    struct statement *next;
};

/* Owns trees and their names. Start from {0}. */
struct syntax {
    struct arena arena;
    struct name **buckets;
    size_t bucket_count, name_count, node_count;
    uint32_t tallest; /* the greatest height of a tree */
};

/* Parses decoded text into a list of statements. Text that is not the user's file gives a
 * `place`, which stands for every span in it. */
bool syntax_parse(struct syntax *syntax, const char *text, const struct span *place,
                  struct statement **statements, struct error *error);
void syntax_free(struct syntax *syntax);

/* NULL if there is no such name. */
struct name *syntax_find_name(const struct syntax *syntax, const char *text, size_t length);
/* NULL if memory ran out. */
struct name *syntax_intern_name(struct syntax *syntax, const char *text, size_t length);

/* Source text on one line, cut short in the middle if it is long, to quote in a message. */
struct excerpt {
    char text[104];
};

struct excerpt excerpt_of(const char *text, struct span span);

/* Passes over spaces. 0 at the start of the text. */
char character_before(const char *text, struct span span);

#endif
