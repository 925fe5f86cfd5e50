/* Reverse mode. A guard for the edge rules is placed only where its edge can be reached, and where
 * the function's own value would still be finite there. */
#include "ir/analyse.h"
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/ops.h"

#include <stdlib.h>

struct adjoint {
    node_id value;
    node_id condition; /* outside it the adjoint is nothing, whatever `value` is */
    bool gated;        /* may be 0 only because nothing uses the node, whose slopes may be NaN */
    bool infinite;     /* may have come through an infinite slope */
    bool absorbed;     /* the output can be finite though the node is not */
    uint32_t next;     /* the node's next contribution, counted from 1 */
};

struct sweep {
    struct graph *graph;
    uint32_t *active, *first;
    LIST(struct adjoint) contributions;
};

static void mark_active(struct sweep *s, const node_list *reached, node_id input)
{
    for (size_t i = 0; i < reached->count; i++) {
        node_id id = reached->items[i];
        const struct node *node = node_at(s->graph, id);
        s->first[id] = 0;
        s->active[id] = id == input;
        if (op_table[node->op].partial)
            for (int k = node->op == OP_SURROGATE; k < MAX_OPERANDS; k++)
                s->active[id] |= s->active[node->operand[k]];
    }
}

static void apply_condition(struct graph *graph, struct adjoint *adjoint)
{
    adjoint->gated |= adjoint->condition != NO_NODE;
    adjoint->value = node_where(graph, adjoint->condition, adjoint->value);
    adjoint->condition = NO_NODE;
}

/* Sums over the loops between the user's scope and the target's own. */
static void contribute(struct sweep *s, node_id target, struct adjoint adjoint, node_id scope)
{
    struct graph *graph = s->graph;
    if (is_value(graph, adjoint.condition, 0))
        return;
    for (; node_at(graph, scope)->depth > node_at(graph, target)->depth;
         scope = operand_of(graph, scope, 0)) {
        if (node_at(graph, adjoint.condition)->scope == scope)
            apply_condition(graph, &adjoint);
        adjoint.gated |= loop_passes(graph, scope).low == 0;
        adjoint.value = node_binary(graph, OP_SUM, scope, adjoint.value);
    }
    adjoint.next = s->first[target];
    if (LIST_PUSH(&s->contributions, adjoint))
        s->first[target] = (uint32_t)s->contributions.count;
    else
        graph->failed = true;
}

/* Adds up in the order of the forward pass, so that each term can be used as it is made. */
static struct adjoint gather(struct sweep *s, node_id id)
{
    struct graph *graph = s->graph;
    const struct adjoint *all = s->contributions.items;
    node_id first_condition = all[s->first[id] - 1].condition;
    bool alike = true;
    bool always = false;
    bool surely_used = false;
    for (uint32_t at = s->first[id]; at; at = all[at - 1].next) {
        alike = alike && all[at - 1].condition == first_condition;
        always = always || !all[at - 1].condition;
        surely_used = surely_used || (!all[at - 1].condition && !all[at - 1].gated);
    }

    struct adjoint total = { .condition = always ? NO_NODE : first_condition };
    for (uint32_t at = s->first[id]; at; at = all[at - 1].next) {
        struct adjoint term = all[at - 1];
        node_id value = alike ? term.value : node_where(graph, term.condition, term.value);
        total.value = node_accumulate(graph, total.value, value);
        if (!always)
            total.condition = node_binary(graph, OP_OR, total.condition, term.condition);
        total.gated |= term.gated && !surely_used;
        total.infinite |= term.infinite;
        total.absorbed |= term.absorbed;
    }
    if (is_value(graph, total.condition, 1))
        total.condition = NO_NODE;
    return total;
}

static bool keeps_infinity(const struct node *node, int operand)
{
    if (node->op == OP_DIV)
        return operand == 0;
    if (node->op == OP_POWI)
        return node->value > 0;
    return op_table[node->op].traits & TRAIT_KEEPS_INF;
}

static bool is_steep(const struct graph *graph, const struct node *node)
{
    if (node->op == OP_POW)
        return may_be_zero(graph, node->operand[0]);
    return op_table[node->op].traits & TRAIT_STEEP;
}

static struct adjoint chain(struct graph *graph, struct adjoint adjoint, node_id id, int operand,
                            struct partial partial)
{
    const struct node node = *node_at(graph, id);
    bool steep = is_steep(graph, &node);
    bool explosive = node_at(graph, partial.slope)->flags & NODE_EXPLOSIVE;
    bool is_guard = node.op == OP_GATE || node.op == OP_ZERO_WINS;

    bool adjoint_wins = is_guard || adjoint.gated || (explosive && (steep || adjoint.absorbed));
    bool slope_wins = is_guard || adjoint.infinite;
    if (node.op == OP_DIV && operand == 1 &&
        (node_at(graph, node.operand[1])->flags & NODE_EXPLOSIVE)) {
        /* -(adjoint / b) * y, since y / b underflows long before that does. */
        adjoint.value = guarded_product(graph, adjoint.value, adjoint_wins,
                                        node_inverse(graph, node.operand[1]), slope_wins);
        partial.slope = node_neg(graph, id);
    }
    adjoint.value = guarded_product(graph, adjoint.value, adjoint_wins, partial.slope, slope_wins);
    adjoint.gated |= is_guard || (node.op == OP_XLOGY && operand == 1);
    adjoint.infinite |= (steep || is_guard) && explosive;
    adjoint.absorbed |= !keeps_infinity(&node, operand);
    if (partial.condition && !is_value(graph, partial.condition, 1))
        adjoint.condition = adjoint.condition
                                ? node_and(graph, adjoint.condition, partial.condition)
                                : partial.condition;
    return adjoint;
}

static void propagate_array(struct sweep *s, node_id id, struct adjoint adjoint)
{
    struct graph *graph = s->graph;
    const struct node node = *node_at(graph, id);
    if (node.op == OP_SCATTER) {
        adjoint.value = node_binary(graph, OP_LOAD, adjoint.value, node.operand[0]);
        adjoint.gated = true;
        contribute(s, node.operand[1], adjoint, node.scope);
        return;
    }
    for (int k = 0; k < 2; k++)
        if (s->active[node.operand[k]])
            contribute(s, node.operand[k], adjoint, ROOT_SCOPE);
}

static void propagate(struct sweep *s, node_id id, struct adjoint adjoint)
{
    struct graph *graph = s->graph;
    const struct node node = *node_at(graph, id);
    graph->span = node.span;
    if (node.type == TYPE_ARRAY) {
        propagate_array(s, id, adjoint);
        return;
    }
    if (node.op == OP_LOAD) {
        apply_condition(graph, &adjoint);
        adjoint.value = node_with_value(graph, OP_SCATTER, node.operand[1], adjoint.value,
                                        node_at(graph, node.operand[0])->size);
        contribute(s, node.operand[0], adjoint, node.scope);
        return;
    }
    struct application at = application_of(graph, id);
    for (int k = 0; k < op_table[node.op].arity; k++) {
        if (!s->active[node.operand[k]])
            continue;
        struct partial partial = op_table[node.op].partial(&at, k);
        if (partial.slope)
            contribute(s, node.operand[k], chain(graph, adjoint, id, k, partial),
                       is_reduction(node.op) ? node.operand[0] : node.scope);
    }
}

/* -200*v * (2*x) is -400*v * x. */
static node_id plain_product(struct graph *graph, node_id a, node_id b)
{
    if (!is_multiple(graph, a) || !is_multiple(graph, b))
        return node_mul(graph, a, b);
    node_id merged = node_mul(graph, operand_of(graph, b, 0), a);
    if (operand_of(graph, merged, 1) == a) /* The constants are too far from 1 to merge. */
        return node_mul(graph, a, b);
    return node_mul(graph, merged, operand_of(graph, b, 1));
}

node_id guarded_product(struct graph *graph, node_id a, bool a_wins, node_id b, bool b_wins)
{
    if (a_wins && b_wins)
        return node_binary(graph, OP_ZERO_WINS, a, b);
    if (b_wins)
        return node_binary(graph, OP_GATE, b, a);
    return a_wins ? node_binary(graph, OP_GATE, a, b) : plain_product(graph, a, b);
}

node_id zero_like(struct graph *graph, node_id id)
{
    node_id zero = node_const(graph, 0);
    if (!is_array(graph, id))
        return zero;
    return node_with_value(graph, OP_SCATTER, zero, zero, node_at(graph, id)->size);
}

node_id derive_gradient(struct graph *graph, node_id output, node_id input)
{
    node_list reached = { 0 };
    graph_reach(graph, &output, 1, 0, &reached);
    struct node_map active = graph_borrow_map(graph);
    struct node_map first = graph_borrow_map(graph);
    struct sweep s = { .graph = graph, .active = active.of, .first = first.of };
    node_id gradient = NO_NODE;
    if (s.active && s.first) {
        mark_active(&s, &reached, input);
        if (s.active[output])
            contribute(&s, output, (struct adjoint){ .value = node_const(graph, 1) }, ROOT_SCOPE);
        for (size_t i = reached.count; i-- > 0 && !graph->failed;) {
            node_id id = reached.items[i];
            if (s.first[id] && id == input)
                gradient = gather(&s, id).value;
            else if (s.first[id])
                propagate(&s, id, gather(&s, id));
        }
    }
    free(reached.items);
    graph_return_map(graph, active);
    graph_return_map(graph, first);
    free(s.contributions.items);
    return gradient ? gradient : zero_like(graph, input);
}
