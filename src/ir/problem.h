/* What a source file means, as nodes of one graph. */
#ifndef SCREE_IR_PROBLEM_H
#define SCREE_IR_PROBLEM_H

#include "ir/graph.h"
#include "ir/network.h"
#include "ir/written.h"
#include "support/text.h"

enum goal {
    GOAL_FUNCTION, /* none stated: a bare expression, or the last definition */
    GOAL_MINIMIZE,
    GOAL_MAXIMIZE,
    GOAL_SOLVE,
    GOAL_FIT,
    GOAL_LOSS
};

/* One name in a `var`. Element (i, j) is at OFFSET(STRIDE(i - first[0], j - first[1])). */
struct variable {
    char *name;
    uint32_t offset, size;
    int rank; /* 0 for a scalar */
    int32_t first[MAX_RANK];
    uint32_t extent[MAX_RANK];
    struct span span;
};

/* An equation, residual = 0, or a constraint, residual <= 0 or = 0. A family has one member for
 * each pass through the loop `scope`, and the loops around it, at which `filter` holds. */
struct relation {
    node_id left, right; /* the residual is left - right */
    node_id scope, filter;
    bool equality;
    struct span span;
};

/* One name in a `data`. */
struct data_column {
    char *name;
    char *header;    /* or NULL */
    uint32_t number; /* counted from 1; or 0 */
    bool used;
    uint32_t place; /* among those that are used */
    struct span span;
};

/* One `fit`, for the row that INPUT_TARGETS holds. */
struct fit_statement {
    node_id left, right, weight;
    struct span span, left_span, right_span, weight_span;
};

struct problem {
    struct graph graph;
    enum goal goal;
    char *name;               /* of the function: its definition's, else "f" */
    struct span redefinition; /* that definition, if its name is a built-in function's */

    /* With the user's sign. To solve or fit, the sum of the squared residuals. For a loss by
     * element, one element's; its variable and its target are element 0 of their inputs. */
    node_id objective;
    LIST(struct relation) equations;
    LIST(struct relation) constraints;
    LIST(struct fit_statement) fits;

    LIST(struct variable) variables;
    uint32_t variable_count;       /* of scalars: the size of INPUT_VARIABLES */
    node_id input;                 /* the node of INPUT_VARIABLES */
    double *lower, *upper, *guess; /* for each scalar; a guess is NaN where there is none */

    LIST(char *) param_names; /* in the order of INPUT_PARAMS */
    double *params;

    LIST(struct data_column) columns;
    uint32_t used_columns;
    struct span first_data; /* the first text that needs data */
    double *rows;           /* INPUT_DATA, once it is given; there are graph.data_rows */

    bool loss_by_row;         /* then its inputs are SYMBOL_COLUMNS long */
    bool loss_takes_logits;   /* known only of the standard library's */
    uint32_t minimum_columns; /* fewer would put one of its subscripts out of range */
    uint32_t maximum_columns; /* more would run past the end of a table; 0 for no limit */

    /* `objective` is its loss. With none, that is NO_NODE and the goal is GOAL_FUNCTION. */
    struct network network;

    struct transcript transcript;
    LIST(struct error) warnings;
};

void problem_free(struct problem *problem);

static inline bool is_network(const struct problem *problem)
{
    return problem->network.layers.count > 0;
}

/* network.c. Lowering applies both to a network's own loss. Spans are in the network's source. */
bool check_loss_fits(const struct problem *network, const struct problem *loss,
                     struct error *error);
/* True, after filling `warning`, if the pair can be trained but is likely to be a mistake. */
bool doubt_loss(const struct problem *network, const struct problem *loss, struct error *warning);

/* Whether the network was made to give what a softmax turns into probabilities. */
bool gives_class_logits(const struct problem *network, const struct problem *loss);

/* Binds x, the params and the data. */
struct bindings problem_bindings(const struct problem *problem, const double *x);

const struct data_column *problem_used_column(const struct problem *problem, uint32_t place);

/* Which of `variables` holds scalar `position`. */
uint32_t problem_variable_at(const struct problem *problem, double position);

/* Appends the name of scalar `position`, such as `x` or `p[1,2]`. */
void problem_scalar_name(const struct problem *problem, uint32_t position, struct text *out);

#endif
