#include "ir/analyse.h"

#include "ir/interval.h"
#include "ir/ops.h"

#include <math.h>

#define MAX_SYMBOL 1e9

bool is_whole_number(double value)
{
    return fabs(value) <= MAX_WHOLE && floor(value) == value;
}

struct interval loop_passes(const struct graph *graph, node_id index)
{
    struct interval first = node_at(graph, node_at(graph, index)->operand[1])->range;
    struct interval last = node_at(graph, node_at(graph, index)->operand[2])->range;
    return (struct interval){ fmax(last.low - first.high + 1, 0),
                              fmax(last.high - first.low + 1, 0) };
}

static void analyse_table(const struct table *table, struct node *node)
{
    node->type = TYPE_ARRAY;
    node->range = (struct interval){ INFINITY, -INFINITY };
    for (uint32_t i = 0; i < table->size; i++)
        node->range = interval_hull(node->range, interval_point(table->values[i]));
}

static bool analyse_leaf(const struct graph *graph, struct node *node)
{
    switch (node->op) {
    case OP_CONST:
        node->type = is_whole_number(node->value) ? TYPE_WHOLE : TYPE_REAL;
        node->range = interval_point(node->value);
        node->flags = isinf(node->value) ? NODE_EXPLOSIVE : 0;
        return true;
    case OP_SYMBOL:
        node->type = TYPE_WHOLE;
        node->range =
            (struct interval){ node->value == SYMBOL_COLUMNS || node->value == SYMBOL_ROWS,
                               MAX_SYMBOL };
        node->flags = NODE_SYMBOLIC;
        return true;
    case OP_INPUT:
        node->type = TYPE_ARRAY;
        node->range = WHOLE_LINE;
        node->flags =
            node->value == INPUT_PARAMS || node->value == INPUT_DATA ? NODE_PARAMS : NODE_VARYING;
        return true;
    case OP_TABLE:
        analyse_table(table_of(graph, node), node);
        return true;
    default:
        return false;
    }
}

static struct interval find_range(const struct graph *graph, const struct node *node)
{
    struct interval of[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++)
        of[k] = node_at(graph, node->operand[k])->range;

    switch (node->op) {
    case OP_INDEX:
        return (struct interval){ of[1].low, fmax(of[1].low, of[2].high) };
    case OP_SUM:
        return interval_product(loop_passes(graph, node->operand[0]), of[1]);
    case OP_PROD:
        if (of[1].low >= -1 && of[1].high <= 1)
            return (struct interval){ -1, 1 };
        return (struct interval){ of[1].low >= 0 ? 0 : -INFINITY, INFINITY };
    case OP_LEAST:
    case OP_GREATEST:
        return loop_passes(graph, node->operand[0]).low > 0 ? of[1] : WHOLE_LINE;
    case OP_LOAD:
        return of[0];
    case OP_SCATTER:
        return WHOLE_LINE;
    default:
        break;
    }
    /* Whatever its operands' ranges say, a comparison of reals is false for NaN. */
    bool compares = node->op >= OP_LT && node->op <= OP_TIED;
    if (compares && (node_at(graph, node->operand[0])->type != TYPE_WHOLE ||
                     node_at(graph, node->operand[1])->type != TYPE_WHOLE))
        return (struct interval){ 0, 1 };
    return op_bound(node->op, of, node->value);
}

static bool stays_whole(const struct graph *graph, const struct node *node)
{
    if (node->op == OP_LOAD) {
        const struct node *array = node_at(graph, node->operand[0]);
        return array->op == OP_TABLE && table_of(graph, array)->whole;
    }
    if (!(op_table[node->op].traits & TRAIT_WHOLE) || (node->flags & (NODE_VARYING | NODE_PARAMS)))
        return false;
    for (int k = node->op == OP_SELECT; k < op_table[node->op].arity; k++)
        if (node_at(graph, node->operand[k])->type != TYPE_WHOLE)
            return false;
    bool divides = node->op == OP_MOD || node->op == OP_FMOD || node->op == OP_QUOTIENT;
    if ((divides && may_be_zero(graph, node->operand[1])) ||
        (node->op == OP_POWI && node->value < 0))
        return false;
    return node->range.low >= -MAX_WHOLE && node->range.high <= MAX_WHOLE;
}

static enum node_type find_type(const struct graph *graph, const struct node *node)
{
    if (node->op == OP_INDEX || node->op == OP_STRIDE || node->op == OP_OFFSET)
        return TYPE_WHOLE;
    if (op_table[node->op].traits & TRAIT_CONDITION)
        return TYPE_BOOL;
    bool adds = node->op == OP_ADD || node->op == OP_SUM;
    if (node->op == OP_SCATTER || (adds && node_at(graph, node->operand[1])->type == TYPE_ARRAY))
        return TYPE_ARRAY;
    return stays_whole(graph, node) ? TYPE_WHOLE : TYPE_REAL;
}

/* A whole remainder stops one short of its divisor, which keeps x[mod(i, n)] in range. */
static void exclude_divisor(const struct graph *graph, struct node *node)
{
    struct interval divisor = node_at(graph, node->operand[1])->range;
    if (divisor.low > 0)
        node->range.high = fmin(node->range.high, divisor.high - 1);
    else
        node->range.low = fmax(node->range.low, divisor.low + 1);
}

static bool explodes(const struct graph *graph, const struct node *node)
{
    const struct node *b = node_at(graph, node->operand[1]);
    switch (node->op) {
    case OP_DIV:
        return may_be_zero(graph, node->operand[1]);
    case OP_POWI:
        return node->value < 0 && may_be_zero(graph, node->operand[0]);
    case OP_POW:
        return b->op != OP_CONST || (b->value < 0 && may_be_zero(graph, node->operand[0]));
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
        return may_be_zero(graph, node->operand[0]);
    default:
        return op_table[node->op].traits & TRAIT_EXPLODES;
    }
}

static bool is_sum_of_squares(const struct graph *graph, const struct node *node)
{
    const struct node *a = node_at(graph, node->operand[0]);
    const struct node *b = node_at(graph, node->operand[1]);
    switch (node->op) {
    case OP_POWI:
        return node->value > 0 && fmod(node->value, 2) == 0;
    case OP_ADD:
        return a->flags & b->flags & NODE_SQUARES;
    case OP_SUM:
        return b->flags & NODE_SQUARES;
    case OP_MUL:
        return a->op == OP_CONST && a->value > 0 && (b->flags & NODE_SQUARES);
    case OP_DIV:
        return b->op == OP_CONST && b->value > 0 && (a->flags & NODE_SQUARES);
    default:
        return false;
    }
}

static bool is_chosen(const struct graph *graph, const struct node *node)
{
    unsigned flags[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++)
        flags[k] = node_at(graph, node->operand[k])->flags;
    if (node->op == OP_SELECT)
        return (flags[1] | flags[2]) & NODE_CHOSEN;
    if (node->op == OP_SURROGATE || node->op == OP_MARK)
        return flags[0] & NODE_CHOSEN;
    return is_extreme(node->op) && node->type == TYPE_REAL;
}

static void find_scope(const struct graph *graph, struct node *node, node_id id)
{
    if (node->op == OP_INDEX) {
        node->scope = id;
        node->depth = node_at(graph, node->operand[0])->depth + 1;
        return;
    }
    if (is_reduction(node->op))
        node->scope = node_at(graph, node->operand[0])->operand[0];
    else
        for (int k = 0; k < MAX_OPERANDS; k++)
            node->scope = deeper_scope(graph, node->scope, node_at(graph, node->operand[k])->scope);
    node->depth = node_at(graph, node->scope)->depth;
}

void analyse_node(const struct graph *graph, struct node *node, node_id id)
{
    if (analyse_leaf(graph, node))
        return;
    find_scope(graph, node, id);

    /* A mark stands for any value, so that nothing folds before it is differentiated by. */
    unsigned flags = node->op == OP_MARK ? NODE_PARAMS : 0;
    for (int k = 0; k < MAX_OPERANDS; k++)
        flags |= node_at(graph, node->operand[k])->flags & (NODE_RUN_TIME | NODE_EXPLOSIVE);
    node->flags = (uint8_t)flags;
    node->range = find_range(graph, node);
    node->type = (uint8_t)find_type(graph, node);
    if (node->op == OP_MOD && node->type == TYPE_WHOLE)
        exclude_divisor(graph, node);
    if (node->type == TYPE_ARRAY) {
        node->range = WHOLE_LINE;
        node->size =
            node->op == OP_SCATTER ? (uint32_t)node->value : node_at(graph, node->operand[1])->size;
    }

    if (isfinite(node->range.low) && isfinite(node->range.high))
        node->flags &= (uint8_t)~NODE_EXPLOSIVE;
    else if (explodes(graph, node))
        node->flags |= NODE_EXPLOSIVE;
    if (is_sum_of_squares(graph, node))
        node->flags |= NODE_SQUARES;
    if (is_chosen(graph, node))
        node->flags |= NODE_CHOSEN;
}
