/* The first half of lowering: what each name means, and in what order to lower the statements. */
#ifndef SCREE_IR_LOWER_OUTLINE_H
#define SCREE_IR_LOWER_OUTLINE_H

#include "ir/lower/lower.h"
#include "syntax/ast.h"

enum builtin_form {
    FORM_OPERATION, /* `op` on its arguments */
    FORM_IF,
    FORM_DIFF,
    FORM_DIGAMMA,
    FORM_POLYGAMMA,
    FORM_DOT,

    /* These take a generator or an array. */
    FORM_TOTAL,   /* `op` is OP_SUM or OP_PROD */
    FORM_EXTREME, /* `op` is OP_LEAST or OP_GREATEST */
    FORM_MEAN,
    FORM_LOGSUMEXP,
    FORM_NORM
};

#define ANY_ARITY (-1)

struct builtin {
    const char *name;
    enum builtin_form form;
    enum op op;
    int arity;
};

struct use {
    struct declared *declared;
    struct span span;
    struct use *next;
};

/* A statement, or a variable that no statement declares. */
struct declared {
    enum statement_kind kind;
    struct name *name; /* NULL for a goal, a constraint, an input or a layer */
    struct span span;
    const struct statement *statement;
    const char *override;          /* the text that -D gave */
    const struct layer_call *call; /* of a layer */
    bool from_library;             /* then it sees only built-ins */

    uint32_t slot_count;
    struct use *uses;
    bool run_time;  /* depends on a variable, a param or data */
    bool reads_row; /* is a column, or uses one outside every `for row in data` */
    bool used;      /* by any statement */
    bool reached;   /* by the goal or a constraint */
    enum { UNORDERED, ORDERING, ORDERED } state;

    const struct value *value; /* of a const, a param or a variable, once it is lowered */
    uint32_t column;           /* its place among the used columns */
};

typedef LIST(struct declared *) declared_list;

struct outline {
    struct syntax syntax;
    const char *text;
    struct problem *problem; /* gets the goal and the warnings */
    struct error *error;

    declared_list statements; /* in the file's order */
    declared_list variables;  /* in the problem's order */
    declared_list ordered;    /* everything, each after what it uses */

    struct declared *function; /* the bare expression, the last definition or the loss */
    size_t visits;             /* to the tree, while names are resolved */
    bool has_var, is_network;
    bool takes_free_names; /* an unknown name is a variable */
};

/* outline.c. Parsing does not recurse. */
bool outline_parse(struct outline *outline, const struct definition_override *overrides,
                   size_t override_count);
bool outline_resolve(struct outline *outline);
void outline_free(struct outline *outline);
/* Both give NULL after setting the error. */
struct declared *outline_add_statement(struct outline *outline, const struct statement *statement);
struct declared *outline_add_variable(struct outline *outline, struct name *name, struct span span);
unsigned outline_line(const struct outline *outline, struct span span);
/* Says which -D an error in `declared` came from, if any. False. */
bool blame_override(const struct declared *declared, struct error *error);

static inline bool is_function(const struct declared *declared)
{
    return declared->kind == STATEMENT_DEFINITION && declared->statement->head->count > 0;
}

static inline bool is_declaration(enum statement_kind kind)
{
    return kind == STATEMENT_CONST || kind == STATEMENT_PARAM || kind == STATEMENT_VAR;
}

/* goal.c: sets the goal, and `function` where the file has no goal. */
bool find_goal(struct outline *outline);

/* network_outline.c */
bool read_network(struct outline *outline);

/* library.c. This one sets `function`. */
bool pick_library_loss(struct outline *outline, const struct ast *choice);
/* Does so if the library has one by the name in `use`, and that name means nothing else. */
bool declare_library_activation(struct outline *outline, const struct ast *use);
/* Likewise, an activation or a loss. */
bool declare_library_function(struct outline *outline, const struct ast *call);
bool fail_unknown_activation(struct outline *outline, const struct ast *use);

/* resolve.c */
bool resolve_statement(struct outline *outline, struct declared *declared);

/* order.c */
bool order_statements(struct outline *outline);
/* Whether it uses a column outside every `for row in data` of its own. */
bool reads_row(const struct ast *node);
void sort_variables_naturally(struct outline *outline);

/* builtins.c */
bool builtin_function(const char *name, struct builtin *found);
bool builtin_constant(const char *name, double *value);
struct suggestion;
void offer_builtin_functions(struct suggestion *suggestion);
void offer_builtin_constants(struct suggestion *suggestion);

/* misnamed.c. `locals` are the names in scope. The `fail_` functions are false. */
struct locals {
    struct name *const *names;
    size_t count;
};

bool fail_unknown_name(struct outline *outline, const struct name *name, struct span span,
                       struct locals locals);
bool fail_undeclared_array(struct outline *outline, const struct ast *element);
bool fail_unknown_function(struct outline *outline, const struct ast *call, bool is_value);
/* The file's own, of so many arguments. */
void offer_functions_of(const struct outline *outline, uint32_t arity,
                        struct suggestion *suggestion);
/* Refuses a free name that is likely to be a slip for others. */
bool check_free_name(struct outline *outline, const struct declared *variable);

/* warnings.c. Says "'name' here is `meaning`", once for each message. */
bool warn_about(struct outline *outline, const struct name *name, struct span span,
                const char *meaning, const char *hint);
bool warn_if_doubtful(struct outline *outline, const struct declared *free_variable);
/* Of definitions that read as equations, as sin(x) = y does. */
bool note_redefinitions(struct outline *outline);

#endif
