/* The second half of lowering: from resolved trees to nodes. */
#ifndef SCREE_IR_LOWER_LOWERING_H
#define SCREE_IR_LOWER_LOWERING_H

#include "ir/build.h"
#include "ir/lower/outline.h"

/* A declared array, or a loss's row. A scalar being declared has rank 0. */
struct array {
    struct variable shape;
    node_id data;
    bool among_variables;
    node_id columns; /* a row's length; NO_NODE for any other array */
};

enum value_kind { VALUE_NUMBER, VALUE_CONDITION, VALUE_ARRAY };

struct value {
    enum value_kind kind;
    node_id node;
    /* What each outcome of a condition implies about the indices alone. */
    node_id when_true, when_false;
    bool is_input; /* a slot that stands for a variable or a target, not for a call's argument */
    const struct array *array;
    written_id written;
};

/* Where the text being lowered is reached. */
struct context {
    node_id loop;      /* the innermost that is open */
    node_id condition; /* on indices alone */
    node_id floor;     /* no generator is hoisted out of this loop */
    node_id row;       /* the loop that columns are read in; or INPUT_TARGETS, to read from that */
};

/* What a result took from its context, and so where else it can be reused. */
enum reliance { RELIES_ON_REACH = 1, RELIES_ON_FLOOR = 2 };

/* What lowering one file may take, of the things that limits.h counts over a whole file. */
struct allowance {
    double steps, checks, constant_work, table_elements, variables;
};

struct lowering {
    struct outline *outline;
    struct problem *problem;
    struct graph *graph;
    struct error *error;
    node_id zero, one;

    struct context context;
    const char *index_names[MAX_LOOP_DEPTH + 1]; /* by depth; at 0, the length of a loss's row */
    unsigned reliance;
    bool blames_reach; /* the error may not hold where less is reached */
    unsigned open_generators, failed_retries;
    unsigned open_marks;
    written_id last_written; /* of the value that was lowered last */

    LIST(struct value) slots;
    size_t frame;
    struct memo **memos;
    size_t memo_buckets, memo_count;

    unsigned depth;
    struct allowance left;
};

static inline struct value number_value(node_id node)
{
    return (struct value){ .kind = VALUE_NUMBER, .node = node };
}

static inline struct value *slot_at(const struct lowering *lowering, uint32_t slot)
{
    return &lowering->slots.items[lowering->frame + slot];
}

static inline bool is_lane_or_param(const struct graph *graph, node_id node)
{
    return node_at(graph, node)->flags & (NODE_VARYING | NODE_PARAMS);
}

/* expression.c */
bool lower_value(struct lowering *lowering, const struct ast *node, struct value *out);
bool lower_number(struct lowering *lowering, const struct ast *node, node_id *out);
bool lower_condition(struct lowering *lowering, const struct ast *node, struct value *out);
bool lower_choice(struct lowering *lowering, const struct ast *call, struct value *out);
bool expect_number(struct lowering *lowering, struct value value, struct span span);
/* Adds to the transcript, at the graph's span, and makes that `last_written`. */
written_id transcribe(struct lowering *lowering, struct written entry, const char *spelling);
/* Refuses a formula that has taken too many steps to write out. */
bool spend_steps(struct lowering *lowering, double steps, struct span span);
/* From here on, `condition` is known to hold. The caller restores the context. */
void assume(struct lowering *lowering, node_id condition);

/* call.c */
bool lower_call(struct lowering *lowering, const struct ast *call, struct value *out);
/* `call` is NULL for a definition with no arguments. */
bool lower_definition(struct lowering *lowering, const struct declared *definition,
                      const struct ast *call, struct value *out);
/* Replaces every frame with an empty one for this statement. */
bool begin_statement(struct lowering *lowering, const struct declared *declared);

/* diff.c */
bool lower_diff(struct lowering *lowering, const struct ast *call, node_id *out);

/* loops.c. The terms of a reduction: `body`, in each pass from `parent` down to `loop` at which
 * the filter holds. Where there is provably none, `body` is NO_NODE. */
struct terms {
    node_id parent, loop, body;
    struct value filter;
};

/* Opens the loops, and leaves them open in the context. Sets `body` to 1, unless there is none. */
bool open_clauses(struct lowering *lowering, const struct ast *clauses, struct terms *terms);
bool open_loop(struct lowering *lowering, node_id first, node_id last, const char *name,
               struct span span);
/* Reduces `body` over the loops, with no regard to the filter. */
node_id reduce_loops(struct graph *graph, const struct terms *terms, enum op op, node_id body);

/* work.c. This one refuses a loop that makes more than `limit` passes in all. */
bool check_passes(struct lowering *lowering, node_id loop, double limit, struct span span);
/* Each refuses what would overdraw the allowance. */
bool spend_on_constant(struct lowering *lowering, node_id node, struct span span);
bool spend_on_table(struct lowering *lowering, double elements, struct span span);

/* reduction.c */
bool lower_reduction(struct lowering *lowering, const struct ast *call, node_id *out);

/* constant.c. `node` has the root scope and needs nothing from run time. */
bool compute_constant(struct lowering *lowering, node_id node, struct span span, double *out);
/* Replaces a node with a constant, if it is one in all but form. */
bool fold_if_closed(struct lowering *lowering, node_id *node, struct span span);
/* Adds `body` into out[position], in each pass through `loop` and the loops around it. */
bool compute_scattered(struct lowering *lowering, node_id loop, node_id position, node_id body,
                       uint32_t size, struct span span, double *out);
/* `node` depends on indices alone. Gives it as a load from a whole table, which holds 0 wherever
 * the condition `not_whole` does. */
bool tabulate_whole(struct lowering *lowering, node_id node, struct span span, node_id *whole,
                    node_id *not_whole);

/* subscript.c. `role` is "a subscript" or the like. */
bool lower_whole(struct lowering *lowering, const struct ast *node, const char *role, node_id *out);
bool lower_element(struct lowering *lowering, const struct ast *element, const struct array *array,
                   node_id *out);
node_id last_subscript(struct graph *graph, const struct array *array, int axis);
/* `steps` count from 0 along each axis. */
node_id position_in(struct graph *graph, const struct variable *shape, const node_id *steps);
node_id load_element(struct graph *graph, const struct array *array, const node_id *steps);
/* Appends a shape as it is declared, such as [1..3, 0..4]. */
void describe_shape(const struct variable *shape, struct text *out);
bool same_extents(const struct variable *a, const struct variable *b);

/* declaration.c */
bool lower_const(struct lowering *lowering, struct declared *declared);
bool lower_params(struct lowering *lowering);
bool lower_variables(struct lowering *lowering);

/* data.c */
bool lower_columns(struct lowering *lowering);
bool lower_column(struct lowering *lowering, const struct ast *name, struct value *out);
bool open_rows(struct lowering *lowering, struct span span);
bool lower_fit(struct lowering *lowering, const struct declared *declared);

/* network.c. This one lowers the loss too. */
bool lower_network(struct lowering *lowering);
node_id activation_argument(struct lowering *lowering);

/* objective.c */
/* A number that a goal or a constraint states. */
bool lower_stated(struct lowering *lowering, const struct ast *node, node_id *out);
bool lower_objective(struct lowering *lowering);

#endif
