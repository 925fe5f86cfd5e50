#include "codegen/diff/cases.h"

#include "codegen/diff/place.h"
#include "codegen/diff/tame.h"
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

#define MAX_FORWARD_VARIABLES 8

/* One scatter and the loops around it, as they are rewritten. Loops are indexed by depth. */
struct term {
    struct graph *graph;
    unsigned depth;
    node_id loop[MAX_LOOP_DEPTH + 1];
    node_id replacement[MAX_LOOP_DEPTH + 1]; /* a new loop, or a free index plus a constant */
    node_id guard[MAX_LOOP_DEPTH + 1];       /* of a solved loop: that it makes this pass */
    bool solved[MAX_LOOP_DEPTH + 1], any_solved;
    node_id scope; /* the innermost new loop */
};

int free_slot(int order, const struct variable *variable, int axis)
{
    return order * SLOTS_PER_ORDER + (variable->rank > 1 ? 1 + axis : 0);
}

/* A symbol past those that have values at run time. The clamp tells the graph its range, so that
 * the tests which that range decides fold away. */
static node_id free_index(struct graph *graph, int slot, double low, double high)
{
    node_id symbol = node_with_value(graph, OP_SYMBOL, NO_NODE, NO_NODE, SYMBOL_COUNT + slot);
    return node_ternary(graph, OP_CLAMP, node_plus(graph, symbol, low), node_const(graph, low),
                        node_const(graph, high));
}

/* Splits `id` into a node and a constant that is added to it. */
static node_id without_constant(const struct graph *graph, node_id id, double *constant)
{
    enum op op = op_of(graph, id);
    node_id a = operand_of(graph, id, 0);
    node_id b = operand_of(graph, id, 1);
    *constant = 0;
    if ((op == OP_ADD || op == OP_SUB) && is_const(graph, b)) {
        *constant = op == OP_ADD ? value_of(graph, b) : -value_of(graph, b);
        return a;
    }
    if (op == OP_ADD && is_const(graph, a)) {
        *constant = value_of(graph, a);
        return b;
    }
    return id;
}

int free_slot_of(const struct graph *graph, node_id id)
{
    if (op_of(graph, id) != OP_CLAMP)
        return -1;
    double low = 0;
    node_id symbol = without_constant(graph, operand_of(graph, id, 0), &low);
    if (op_of(graph, symbol) != OP_SYMBOL || value_of(graph, symbol) < SYMBOL_COUNT)
        return -1;
    return (int)value_of(graph, symbol) - SYMBOL_COUNT;
}

/* The test for a minimum's argument needs it to round as it did in the minimum's own loop, and
 * constant indices would fold it differently. */
static bool tests_for_extreme(struct graph *graph, node_id value)
{
    node_list reached = { 0 };
    graph_reach(graph, &value, 1, 1, &reached);
    bool found = false;
    for (size_t i = 0; i < reached.count; i++) {
        for (int k = 0; k < 2 && op_of(graph, reached.items[i]) == OP_TIED; k++) {
            node_id side = operand_of(graph, reached.items[i], k);
            if (op_of(graph, side) == OP_SURROGATE)
                side = operand_of(graph, side, 0);
            found = found || op_of(graph, side) == OP_LEAST || op_of(graph, side) == OP_GREATEST;
        }
    }
    free(reached.items);
    return found;
}

static node_id moved(const struct term *term, node_id id)
{
    if (!term->any_solved || node_at(term->graph, id)->depth == 0)
        return id;
    return move_to_scope(term->graph, id, term->replacement, term->scope);
}

static void rebuild_loops(struct term *term)
{
    struct graph *graph = term->graph;
    for (unsigned d = 1; d <= term->depth; d++) {
        node_id first = moved(term, operand_of(graph, term->loop[d], 1));
        node_id last = moved(term, operand_of(graph, term->loop[d], 2));
        if (term->solved[d]) {
            node_id after_first = node_binary(graph, OP_LE, first, term->replacement[d]);
            node_id before_last = node_binary(graph, OP_LE, term->replacement[d], last);
            term->guard[d] = node_and(graph, after_first, before_last);
        } else {
            term->scope = node_ternary(graph, OP_INDEX, term->scope, first, last);
            term->replacement[d] = term->scope;
        }
    }
}

/* Joins index conditions into one, since they read best as one filter. */
static node_id close_loops(const struct term *term, node_id condition, node_id value)
{
    struct graph *graph = term->graph;
    for (unsigned d = term->depth; d >= 1; d--) {
        if (term->solved[d]) {
            condition = node_and(graph, term->guard[d], condition);
        } else {
            value = node_where(graph, condition, value);
            value = node_binary(graph, OP_SUM, term->replacement[d], value);
            condition = node_const(graph, 1);
        }
    }
    return node_where(graph, condition, value);
}

enum axis_outcome { AXIS_SETTLED, AXIS_NEEDS_TEST, AXIS_NEVER_HIT };

/* Narrows the block to what the subscript can hit, where it is constant or solves a loop. */
static enum axis_outcome settle_axis(struct term *term, node_id subscript, bool may_solve, int slot,
                                     int32_t *low, int32_t *high)
{
    struct graph *graph = term->graph;
    double constant = 0;
    node_id index = without_constant(graph, subscript, &constant);
    unsigned depth = node_at(graph, index)->depth;
    bool solves = may_solve && op_of(graph, index) == OP_INDEX && !term->solved[depth];
    if (!solves && !is_const(graph, subscript))
        return AXIS_NEEDS_TEST;

    struct interval range = node_at(graph, subscript)->range;
    if (range.high < *low || range.low > *high)
        return AXIS_NEVER_HIT;
    *low = (int32_t)fmax(*low, range.low);
    *high = (int32_t)fmin(*high, range.high);
    if (solves) {
        term->replacement[depth] =
            node_plus(graph, free_index(graph, slot, *low, *high), -constant);
        term->solved[depth] = term->any_solved = true;
    }
    return AXIS_SETTLED;
}

/* Fills block `order` and the value of `out`, from sums around one scatter. False if it is zero. */
static bool rewrite_term(struct problem *problem, node_id array, int order,
                         struct derivative_case *out)
{
    struct graph *graph = &problem->graph;
    struct term term = { .graph = graph };
    for (; op_of(graph, array) == OP_SUM && term.depth < MAX_LOOP_DEPTH;
         array = operand_of(graph, array, 1))
        term.loop[++term.depth] = operand_of(graph, array, 0);
    node_id value = operand_of(graph, array, 1);
    graph->failed |= op_of(graph, array) != OP_SCATTER;
    if (graph->failed || is_value(graph, value, 0))
        return false;

    struct place place = decode_position(problem, operand_of(graph, array, 0));
    const struct variable *variable = &problem->variables.items[place.variable];
    struct block *block = &out->by[order];
    *block = (struct block){ .variable = place.variable };
    bool may_solve = term.depth > 0 && !tests_for_extreme(graph, value);
    enum axis_outcome outcome[MAX_RANK] = { AXIS_SETTLED };
    for (int axis = 0; axis < variable->rank; axis++) {
        block->low[axis] = variable->first[axis];
        block->high[axis] = axis_last(variable, axis);
        outcome[axis] =
            settle_axis(&term, place.subscript[axis], may_solve, free_slot(order, variable, axis),
                        &block->low[axis], &block->high[axis]);
        if (outcome[axis] == AXIS_NEVER_HIT)
            return false;
    }

    rebuild_loops(&term);
    node_id hit = node_const(graph, 1);
    for (int axis = 0; axis < variable->rank; axis++) {
        if (outcome[axis] != AXIS_NEEDS_TEST)
            continue;
        node_id wanted = free_index(graph, free_slot(order, variable, axis), block->low[axis],
                                    block->high[axis]);
        node_id same = node_binary(graph, OP_EQ, moved(&term, place.subscript[axis]), wanted);
        hit = node_and(graph, hit, same);
    }
    out->value = close_loops(&term, hit, moved(&term, value));
    return !is_value(graph, out->value, 0);
}

/* Appends the cases of the gradient of `of.value`, each with the earlier blocks of `of`. */
static void add_reverse_cases(struct problem *problem, struct derivative_case of, int order,
                              case_list *out)
{
    struct graph *graph = &problem->graph;
    node_list pending = { 0 };
    node_id gradient = derive_gradient(graph, of.value, problem->input);
    graph->failed |= !LIST_PUSH(&pending, gradient);
    while (pending.count && !graph->failed) {
        node_id array = pending.items[--pending.count];
        if (op_of(graph, array) == OP_ADD) {
            graph->failed |= !LIST_PUSH(&pending, operand_of(graph, array, 1)) ||
                             !LIST_PUSH(&pending, operand_of(graph, array, 0));
        } else if (rewrite_term(problem, array, order, &of) &&
                   of.by[order].variable >= of.by[0].variable) {
            of.sequence = out->count;
            graph->failed |= !LIST_PUSH(out, of);
        }
    }
    free(pending.items);
}

/* Forward mode gives what a person would write, with the outer function's slope as one factor.
 * But its text grows with the variables, and at an edge it may not agree with the kernels. */
static bool suits_forward_mode(struct problem *problem)
{
    bool suits = problem->variables.count <= MAX_FORWARD_VARIABLES;
    for (size_t i = 0; suits && i < problem->variables.count; i++)
        suits = problem->variables.items[i].rank == 0;
    bool *tame = suits ? find_tame_nodes(&problem->graph, &problem->objective, 1) : NULL;
    suits = tame && tame[problem->objective];
    free(tame);
    return suits;
}

static void add_forward_cases(struct problem *problem, struct derivative_case of, int order,
                              case_list *out)
{
    struct graph *graph = &problem->graph;
    node_id function = of.value;
    for (uint32_t i = of.by[0].variable; i < problem->variables.count; i++) {
        of.by[order].variable = i;
        of.value = derive_tangent(graph, function, problem->input, node_const(graph, i));
        graph->failed |= !LIST_PUSH(out, of);
    }
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* By variables, and then with the widest blocks first. */
static int compare_blocks(const struct derivative_case *a, const struct derivative_case *b)
{
    int sign = 0;
    for (int order = 0; order < MAX_ORDER && !sign; order++)
        sign = compare(a->by[order].variable, b->by[order].variable);
    for (int order = 0; order < MAX_ORDER; order++) {
        for (int axis = 0; axis < MAX_RANK && !sign; axis++) {
            sign = compare(a->by[order].low[axis], b->by[order].low[axis]);
            if (!sign)
                sign = compare(b->by[order].high[axis], a->by[order].high[axis]);
        }
    }
    return sign;
}

static int compare_cases(const void *left, const void *right)
{
    const struct derivative_case *a = left;
    const struct derivative_case *b = right;
    int sign = compare_blocks(a, b);
    return sign ? sign : compare((int64_t)a->sequence, (int64_t)b->sequence);
}

static void merge_cases(struct graph *graph, case_list *cases)
{
    if (cases->count > 1)
        qsort(cases->items, cases->count, sizeof *cases->items, compare_cases);
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        struct derivative_case *last = kept ? &cases->items[kept - 1] : NULL;
        if (last && compare_blocks(last, &cases->items[i]) == 0)
            last->value = node_add(graph, last->value, cases->items[i].value);
        else
            cases->items[kept++] = cases->items[i];
    }
    cases->count = kept;
}

void derivative_cases(struct problem *problem, int orders, case_list cases[MAX_ORDER])
{
    struct graph *graph = &problem->graph;
    void (*add_cases)(struct problem *, struct derivative_case, int, case_list *) =
        suits_forward_mode(problem) ? add_forward_cases : add_reverse_cases;
    add_cases(problem, (struct derivative_case){ .value = problem->objective }, 0, &cases[0]);
    merge_cases(graph, &cases[0]);
    for (size_t i = 0; orders > 1 && i < cases[0].count && !graph->failed; i++)
        add_cases(problem, cases[0].items[i], 1, &cases[1]);
    merge_cases(graph, &cases[1]);
}
