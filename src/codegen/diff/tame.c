#include "codegen/diff/tame.h"

#include "ir/analyse.h"
#include "ir/build.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_INPUT 1e15

static double largest_in_table(const struct table *table)
{
    double largest = 0;
    for (uint32_t i = 0; i < table->size; i++)
        largest = isnan(table->values[i]) ? INFINITY : fmax(largest, fabs(table->values[i]));
    return largest;
}

/* At least the node's magnitude, and not finite if the node may not be. */
static double bound_magnitude(const struct graph *graph, const struct node *node,
                              const double *bounds)
{
    double a = bounds[node->operand[0]];
    double b = bounds[node->operand[1]];
    if (node->type == TYPE_WHOLE || node->type == TYPE_BOOL)
        return fmax(fabs(node->range.low), fabs(node->range.high));
    switch (node->op) {
    case OP_CONST:
        return fabs(node->value);
    case OP_INPUT:
        return LARGEST_INPUT;
    case OP_TABLE:
        return largest_in_table(table_of(graph, node));
    case OP_LOAD:
    case OP_NEG:
    case OP_ABS:
    case OP_RELU:
        return a;
    case OP_ADD:
    case OP_SUB:
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP:
    case OP_SELECT:
        return a + b + bounds[node->operand[2]];
    case OP_MUL:
    case OP_GATE:
    case OP_ZERO_WINS:
        return a * b;
    case OP_DIV:
        return is_const(graph, node->operand[1]) ? a / b : INFINITY;
    case OP_POWI:
        return node->value > 0 ? pow(a, node->value) : INFINITY;
    case OP_SUM:
        return loop_passes(graph, node->operand[0]).high * b;
    case OP_SIN:
    case OP_COS:
    case OP_TANH:
    case OP_SIGN:
    case OP_ERF:
    case OP_SIGMOID:
        return isfinite(a) ? 1 : INFINITY;
    default:
        return INFINITY;
    }
}

bool *find_tame_nodes(struct graph *graph, const node_id *roots, size_t count)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    double *bounds = ALLOCATE(double, graph->nodes.count);
    bool *tame = bounds ? ALLOCATE(bool, graph->nodes.count) : NULL;
    graph->failed |= !tame;
    for (size_t i = 0; tame && i < reached.count; i++) {
        node_id id = reached.items[i];
        bounds[id] = bound_magnitude(graph, node_at(graph, id), bounds);
        tame[id] = isfinite(bounds[id]);
    }
    free(reached.items);
    free(bounds);
    return tame;
}
