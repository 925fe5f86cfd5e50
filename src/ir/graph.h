/* The one graph: immutable, interned nodes, each with a greater id than its operands.
 *
 * Loops form a tree. An OP_INDEX node is a loop, and names its parent. A node's `scope` is the
 * innermost loop that it depends on, so the operands of one node must have scopes on one path
 * from the root. A reduction's scope is its loop's parent.
 *
 * Every node can be computed wherever its scope is open, even under a branch that is not taken.
 * So a load's position must always be in range: clamp it where only a filter keeps it so.
 *
 * The constructors fold constants and simplify safely. When memory runs out they set `failed` and
 * return NO_NODE, which is a harmless operand: check `failed` once, after building. */
#ifndef SCREE_IR_GRAPH_H
#define SCREE_IR_GRAPH_H

#include "support/error.h"
#include "support/limits.h"
#include "support/memory.h"

typedef uint32_t node_id;
typedef LIST(node_id) node_list;

#define NO_NODE ((node_id)0)
#define ROOT_SCOPE NO_NODE
#define MAX_OPERANDS 3

enum op {
    OP_CONST,  /* `value` */
    OP_SYMBOL, /* a whole number given at run time; `value` is an enum symbol */
    OP_INPUT,  /* an array given at run time; `value` is an enum input */
    OP_TABLE,  /* a constant array; `value` counts into graph.tables */

    OP_INDEX, /* (parent, first, last), both ends included */
    OP_SUM,   /* (index, body); of arrays too */
    OP_PROD,
    OP_LEAST, /* these two have no derivative: wrap them in OP_SURROGATE */
    OP_GREATEST,

    OP_LOAD,    /* (array, position) */
    OP_SCATTER, /* (position, v): `value` zeros, but v at position; summed, a scatter-add */
    OP_STRIDE,  /* (a, b): a * `value` + b, the position in an array's next dimension */
    OP_OFFSET,  /* (a): `value` + a, the position of a variable's element among all variables */

    OP_SURROGATE, /* (a, b): has a's value and b's derivative */
    OP_MARK,      /* (a): a, as a node of its own for each `value`, to differentiate by */

    OP_LT,
    OP_LE,
    OP_EQ,
    OP_NE,   /* false for NaN, as every comparison is */
    OP_TIED, /* OP_EQ of a minimum or maximum with one of its own arguments */
    OP_AND,
    OP_OR,
    OP_NOT,
    OP_SELECT, /* (condition, a, b) */

    OP_ADD, /* of arrays too */
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_NEG,
    OP_POW,
    OP_POWI,      /* (a) to the whole power `value` */
    OP_QUOTIENT,  /* floor(a / b) */
    OP_GATE,      /* a * b, but 0 wherever a is */
    OP_ZERO_WINS, /* a * b, but 0 wherever either is */
    OP_DIV_OR_0,  /* a / b, but 0 wherever b is */
    OP_FMA,
    OP_FMOD,
    OP_SIN_TURNS, /* sin(2 pi a) */
    OP_COS_TURNS,

    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_ATAN2,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ASINH,
    OP_ACOSH,
    OP_ATANH,
    OP_EXP,
    OP_EXP2,
    OP_EXPM1,
    OP_LOG,
    OP_LOG2,
    OP_LOG10,
    OP_LOG1P,
    OP_SQRT,
    OP_CBRT,
    OP_HYPOT,
    OP_ABS,
    OP_SIGN,
    OP_MIN,
    OP_MAX,
    OP_CLAMP,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_MOD,
    OP_ERF,
    OP_ERFC,
    OP_GAMMA,
    OP_LGAMMA,
    OP_POLYGAMMA, /* (order, a); the order is a whole constant from 0 to MAX_POLYGAMMA_ORDER */
    OP_SIGMOID,
    OP_SOFTPLUS,
    OP_RELU,
    OP_XLOGY,
    OP_COUNT
};

/* The targets differ among lanes: a loss's, a penalty's terms, or one row of a fit. The data is all
 * the rows, and is the same in every lane. */
enum input { INPUT_VARIABLES, INPUT_PARAMS, INPUT_TARGETS, INPUT_DATA, INPUT_COUNT };

enum symbol {
    SYMBOL_COLUMNS,   /* the length of a loss's row, at least 1 */
    SYMBOL_DIRECTION, /* the variable whose row of the Hessian is wanted */
    SYMBOL_ROWS,      /* of the data, at least 1 */
    SYMBOL_COUNT
};

/* Their values, for a run on the host. */
struct bindings {
    const double *input[INPUT_COUNT];
    double symbol[SYMBOL_COUNT];
};

/* TYPE_WHOLE is inferred: it holds where constants, indices and symbols meet in operations that
 * keep them whole and within MAX_WHOLE. A whole node can stand wherever a real one can. */
enum node_type { TYPE_REAL, TYPE_WHOLE, TYPE_BOOL, TYPE_ARRAY };

enum node_flag {
    NODE_VARYING = 1,   /* depends on the variables or targets, so differs among lanes */
    NODE_PARAMS = 2,    /* depends on a param or the data */
    NODE_SYMBOLIC = 4,  /* depends on a symbol */
    NODE_EXPLOSIVE = 8, /* can be infinite at moderate input: a pole or an exponential */
    NODE_SQUARES = 16,  /* a sum of squares, so flat wherever it is 0 */
    NODE_CHOSEN = 32,   /* a minimum or maximum, so equal to one of its terms, bit for bit */
    NODE_RUN_TIME = NODE_VARYING | NODE_PARAMS | NODE_SYMBOLIC
};

/* Holds every value but NaN that a node can take. For a condition, 0 is false and 1 true. */
struct interval {
    double low, high;
};

struct node {
    uint8_t op, type, flags;
    uint8_t depth; /* of `scope`; the root's is 0 */
    node_id scope;
    node_id operand[MAX_OPERANDS]; /* NO_NODE where unused */
    uint32_t size;                 /* of an array; 0 if it is known only at run time */
    node_id first_user;            /* the first node to have this one as its newest operand */
    double value;
    struct interval range;
    struct span span; /* the source text that first made it */
};

struct table {
    double *values;
    uint32_t size;
    bool whole;
    uint64_t hash;
};

struct slot_entry {
    node_id node;
    uint32_t hash;
};

/* A number for each node. */
struct node_map {
    uint32_t *of;
    size_t capacity;
};

struct graph {
    LIST(struct node) nodes;
    LIST(struct table) tables;
    struct span span; /* given to new nodes */
    bool failed;
    double walked;    /* nodes that all walks so far have reached */
    double data_rows; /* for estimates of work; 0 while it is not known */

    struct slot_entry *slots; /* the hash table that interns all but first users */
    size_t slot_count, slots_used;

    /* These let a walk cost only as much as it reaches. */
    struct node_map visited;
    uint32_t visit;
    LIST(struct node_map) spare_maps;
};

bool graph_init(struct graph *graph);
void graph_free(struct graph *graph);

/* A graph that reaches its limit fails as if memory had run out. This corrects such an error. */
void graph_explain_failure(const struct graph *graph, struct error *error);

/* Valid until the next node is made. */
static inline const struct node *node_at(const struct graph *graph, node_id id)
{
    return &graph->nodes.items[id];
}

static inline const struct table *table_of(const struct graph *graph, const struct node *node)
{
    return &graph->tables.items[(size_t)node->value];
}

static inline bool is_const(const struct graph *graph, node_id id)
{
    return id != NO_NODE && node_at(graph, id)->op == OP_CONST;
}

static inline bool is_value(const struct graph *graph, node_id id, double value)
{
    return is_const(graph, id) && node_at(graph, id)->value == value;
}

static inline bool is_reduction(enum op op)
{
    return op >= OP_SUM && op <= OP_GREATEST;
}

static inline bool is_extreme(enum op op)
{
    return op == OP_MIN || op == OP_MAX || op == OP_LEAST || op == OP_GREATEST;
}

/* Leaves. A decided condition is the constant 0 or 1. A table copies its values. */
node_id node_const(struct graph *graph, double value);
node_id node_symbol(struct graph *graph, enum symbol symbol);
node_id node_input(struct graph *graph, enum input input, uint32_t size);
node_id node_table(struct graph *graph, const double *values, uint32_t size);

/* Any other node. Positions, and the ends of a loop, must be TYPE_WHOLE. */
node_id node_make(struct graph *graph, enum op op, const node_id operand[MAX_OPERANDS],
                  double value);
node_id node_unary(struct graph *graph, enum op op, node_id a);
node_id node_binary(struct graph *graph, enum op op, node_id a, node_id b);
node_id node_ternary(struct graph *graph, enum op op, node_id a, node_id b, node_id c);
node_id node_with_value(struct graph *graph, enum op op, node_id a, node_id b, double value);

/* The deeper of two scopes on one path. */
node_id deeper_scope(const struct graph *graph, node_id a, node_id b);

/* Replaces `out` with all that `roots` need whose depth is at least `depth`, in order of id. */
void graph_reach(struct graph *graph, const node_id *roots, size_t count, unsigned depth,
                 node_list *out);

/* A map for the nodes so far that is 0 at NO_NODE and otherwise uncleared, so set before reading.
 * If memory runs out, `failed` is set and `of` is NULL. Give it back in either case. */
struct node_map graph_borrow_map(struct graph *graph);
void graph_return_map(struct graph *graph, struct node_map map);

#endif
