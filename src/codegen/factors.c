/* Each real node becomes a constant factor times a new node. A product then costs nothing for its
 * constants, and 3a + 6b is 3(a + 2b): one fused instruction. This changes rounding, so only
 * searches use it. */
#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/transform.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MAX_CARRIED_FACTOR 0x1p20 /* Keeps the nodes that lack it well inside a float's range. */

struct scaled {
    double factor;
    node_id node;
};

static node_id multiplied_out(struct graph *graph, struct scaled a)
{
    return a.factor == 1 ? a.node : node_times(graph, a.factor, a.node);
}

static struct scaled plain(node_id node)
{
    return (struct scaled){ 1, node };
}

static bool can_carry(double factor)
{
    return fabs(factor) <= MAX_CARRIED_FACTOR && fabs(factor) >= 1 / MAX_CARRIED_FACTOR;
}

static struct scaled as_factor(struct graph *graph, struct scaled a)
{
    if (is_const(graph, a.node) && can_carry(value_of(graph, a.node)))
        return (struct scaled){ a.factor * value_of(graph, a.node), node_const(graph, 1) };
    return a;
}

static bool is_product(const struct graph *graph, node_id id)
{
    return op_of(graph, id) == OP_MUL || op_of(graph, id) == OP_POWI;
}

static struct scaled add_constant(struct graph *graph, struct scaled a, double amount)
{
    if (fabs(a.factor) == 1 || is_product(graph, a.node))
        return (struct scaled){ a.factor, node_plus(graph, a.node, amount / a.factor) };
    return plain(node_plus(graph, multiplied_out(graph, a), amount));
}

static struct scaled add(struct graph *graph, struct scaled a, struct scaled b)
{
    if (is_const(graph, b.node))
        return add_constant(graph, a, b.factor * value_of(graph, b.node));
    if (is_const(graph, a.node))
        return add_constant(graph, b, a.factor * value_of(graph, a.node));
    if (a.node == b.node && can_carry(a.factor + b.factor))
        return (struct scaled){ a.factor + b.factor, a.node };
    /* The lesser factor is the likelier to be shared with what this sum is added to next. */
    bool second = fabs(a.factor) != 1 && (fabs(b.factor) == 1 || fabs(b.factor) < fabs(a.factor));
    double factor = second ? b.factor : a.factor;
    return (struct scaled){ factor, node_add(graph, node_times(graph, a.factor / factor, a.node),
                                             node_times(graph, b.factor / factor, b.node)) };
}

/* Where there is a multiplication anyway, it may as well give turns, which reduce exactly. */
static struct scaled in_turns(struct graph *graph, enum op op, struct scaled angle)
{
    double turns = angle.factor / (2 * M_PI);
    double nearest = nearbyint(turns * 1024) / 1024;
    if (fabs(turns - nearest) <= 2 * DBL_EPSILON * fabs(turns))
        turns = nearest;
    return plain(node_unary(graph, op == OP_SIN ? OP_SIN_TURNS : OP_COS_TURNS,
                            node_times(graph, turns, angle.node)));
}

static struct scaled carry_power(struct graph *graph, const struct node *node, struct scaled a)
{
    if (node->op == OP_POWI)
        return (struct scaled){ pow(a.factor, node->value),
                                node_power(graph, a.node, node->value) };
    double halves = 2 * value_of(graph, node->operand[1]);
    if (!is_const(graph, node->operand[1]) || halves != floor(halves) || fabs(halves) > 32)
        return plain(NO_NODE);
    return plain(node_power(graph, node_unary(graph, OP_SQRT, multiplied_out(graph, a)), halves));
}

/* No node, where the operation needs its operands multiplied out. */
static struct scaled carry(struct graph *graph, const struct node *node, const struct scaled *map)
{
    struct scaled a = map[node->operand[0]];
    struct scaled b = map[node->operand[1]];
    switch (node->op) {
    case OP_NEG:
        return (struct scaled){ -a.factor, a.node };
    case OP_ADD:
        return add(graph, a, b);
    case OP_SUB:
        return add(graph, a, (struct scaled){ -b.factor, b.node });
    case OP_MUL:
        a = as_factor(graph, a);
        return (struct scaled){ a.factor * b.factor, node_mul(graph, a.node, b.node) };
    case OP_DIV: /* Quotients by one divisor then share its inverse. */
        a = as_factor(graph, a);
        b = as_factor(graph, b);
        return (struct scaled){ a.factor / b.factor,
                                node_mul(graph, a.node, node_inverse(graph, b.node)) };
    case OP_POWI:
    case OP_POW:
        return carry_power(graph, node, a);
    case OP_SUM:
        return (struct scaled){ b.factor, node_binary(graph, OP_SUM, a.node, b.node) };
    case OP_SIN:
    case OP_COS:
        return fabs(a.factor) == 1 ? plain(NO_NODE) : in_turns(graph, node->op, a);
    default:
        return plain(NO_NODE);
    }
}

static struct scaled rescale(struct graph *graph, node_id id, bool verbatim,
                             const struct scaled *map)
{
    const struct node node = *node_at(graph, id);
    graph->span = node.span;
    if (node.type == TYPE_REAL && !verbatim) {
        struct scaled result = carry(graph, &node, map);
        if (result.node && can_carry(result.factor))
            return result;
    }
    node_id operand[MAX_OPERANDS] = { 0 };
    for (int k = 0; k < MAX_OPERANDS; k++)
        if (node.operand[k])
            operand[k] = multiplied_out(graph, map[node.operand[k]]);
    return plain(node_rebuild(graph, id, operand));
}

void fold_factors(struct graph *graph, node_id *roots, size_t count, double *scales)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    bool *verbatim = find_verbatim(graph, roots, count, EXACT_JUMPS);
    struct scaled *map = ALLOCATE(struct scaled, graph->nodes.count);
    if (verbatim && map) {
        for (size_t i = 0; i < reached.count; i++)
            map[reached.items[i]] =
                rescale(graph, reached.items[i], verbatim[reached.items[i]], map);
        for (size_t i = 0; i < count; i++) {
            struct scaled root = map[roots[i]];
            roots[i] = scales ? root.node : multiplied_out(graph, root);
            if (scales)
                scales[i] = root.factor;
        }
    } else {
        graph->failed = true;
    }
    free(reached.items);
    free(verbatim);
    free(map);
}
