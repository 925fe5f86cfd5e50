#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/ops.h"
#include "ir/transform.h"

#include <stdlib.h>

struct selector {
    const struct target *target;
    uint32_t *uses;
    bool *verbatim;
};

/* cosh(a)^-2, the slope of tanh, is 4 sigmoid(2a) sigmoid(-2a): one exponential, and a fast one. */
static node_id squared_sech(struct graph *graph, node_id a)
{
    node_id small = node_unary(graph, OP_EXP, node_times(graph, -2, node_unary(graph, OP_ABS, a)));
    return node_div(graph, node_times(graph, 4, small),
                    node_power(graph, node_plus(graph, small, 1), 2));
}

static node_id expand(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    const struct selector *selector = context;
    node_id id = node_rebuild(graph, old, operand);
    struct application at = application_of(graph, id);
    if (selector->target->own_math && op_of(graph, id) == OP_POWI && at.value == -2 &&
        op_of(graph, at.a) == OP_COSH)
        return squared_sech(graph, operand_of(graph, at.a, 0));
    if (op_of(graph, id) == OP_OFFSET && at.value == 0)
        return at.a;
    const struct op_info *info = &op_table[op_of(graph, id)];
    return info->expand ? info->expand(&at) : id;
}

/* a * (1/b) is a / b, unless others share the inverse or a loop can hoist it. */
static node_id divide(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    const struct selector *selector = context;
    if (op_of(graph, old) != OP_MUL || selector->verbatim[old])
        return NO_NODE;
    const struct node product = *node_at(graph, old);
    for (int k = 0; k < 2; k++) {
        const struct node *factor = node_at(graph, product.operand[k]);
        bool hoists =
            factor->scope != product.scope || (product.flags & ~factor->flags & NODE_VARYING);
        if (selector->uses[product.operand[k]] == 1 && !hoists && is_inverse(graph, operand[k]))
            return node_div(graph, operand[1 - k], operand_of(graph, operand[k], 1));
    }
    return NO_NODE;
}

static bool is_product(const struct graph *graph, node_id id)
{
    return (op_of(graph, id) == OP_MUL || op_of(graph, id) == OP_POWI) && !is_whole(graph, id);
}

static node_id fused(struct graph *graph, node_id product, bool negated, node_id addend)
{
    node_id a = operand_of(graph, product, 0);
    node_id b = op_of(graph, product) == OP_MUL ? operand_of(graph, product, 1) : a;
    return node_ternary(graph, OP_FMA, negated ? node_neg(graph, a) : a, b, addend);
}

static node_id fuse(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    const struct selector *selector = context;
    const struct node sum = *node_at(graph, old);
    if ((sum.op != OP_ADD && sum.op != OP_SUB) || sum.type != TYPE_REAL ||
        selector->verbatim[old] || operand[0] == operand[1])
        return NO_NODE;
    bool left = is_product(graph, operand[0]);
    bool right = is_product(graph, operand[1]);
    if (right && (!left || selector->uses[sum.operand[1]] <= selector->uses[sum.operand[0]]))
        return fused(graph, operand[1], sum.op == OP_SUB, operand[0]);
    if (left)
        return fused(graph, operand[0], false,
                     sum.op == OP_SUB ? node_neg(graph, operand[1]) : operand[1]);
    return NO_NODE;
}

static void map_with_uses(struct graph *graph, node_id *roots, size_t count,
                          const struct target *target, map_rule *rule)
{
    enum exactness exact = target->searching ? EXACT_JUMPS : EXACT_TIES;
    struct selector selector = { target, count_uses(graph, roots, count),
                                 find_verbatim(graph, roots, count, exact) };
    if (selector.uses && selector.verbatim)
        graph_map(graph, roots, count, rule, &selector);
    free(selector.uses);
    free(selector.verbatim);
}

void select_instructions(struct graph *graph, node_id *roots, size_t count,
                         const struct target *target)
{
    graph_map(graph, roots, count, expand, &(struct selector){ .target = target });
    map_with_uses(graph, roots, count, target, divide);
    if (target->fma)
        map_with_uses(graph, roots, count, target, fuse);
}
