/* An atom's position inside a loop over pairs depends on one index of the two, so it is computed
 * once for each atom. What depends on indices alone is computed here, in doubles. */
#include "codegen/passes.h"

#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/ops.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

#define ALL_TABLES_SIZE 4096 /* Half of the least constant memory that OpenCL promises. */
#define LEAST_TABLE_COST 2
#define LEAST_TEMPORARY_COST 8
#define LEAST_REUSE 3

struct use {
    uint32_t indices; /* bit d: it reads the index at depth d */
    float cost;       /* of it and all that it needs inside loops */
    bool outermost;   /* some user cannot be stored along with it */
    bool compared;    /* with its own terms, which a copy of it might round differently */
};

struct tabulator {
    struct use *uses;
    uint32_t table_size;
    double table_room, temporary_room, work_left;
};

static bool is_fixed(const struct node *node)
{
    return !(node->flags & NODE_RUN_TIME);
}

static bool can_store(const struct graph *graph, const struct node *node)
{
    if (node->depth == 0 || (node->flags & NODE_SYMBOLIC))
        return false;
    if (node->type != TYPE_BOOL)
        return node->type == TYPE_REAL;
    /* So that a test such as i/n < 0.3 comes out the same in every precision. */
    return is_fixed(node) && (node_at(graph, node->operand[0])->type == TYPE_REAL ||
                              node_at(graph, node->operand[1])->type == TYPE_REAL);
}

static struct use measure(const struct graph *graph, const struct node *node,
                          const struct use *uses)
{
    struct use use = { .indices = node->depth ? 1U << node->depth : 0 };
    if (node->op == OP_INDEX || node->depth == 0)
        return use;
    use.cost = (float)op_table[node->op].cost;
    for (int k = 0; k < MAX_OPERANDS; k++) {
        use.indices |= uses[node->operand[k]].indices;
        use.cost = fminf(use.cost + uses[node->operand[k]].cost, 1e6F);
    }
    if (is_reduction(node->op)) {
        const struct node *index = node_at(graph, node->operand[0]);
        use.indices |= uses[index->operand[1]].indices | uses[index->operand[2]].indices;
        use.indices &= ~(1U << index->depth);
        use.cost += LEAST_TEMPORARY_COST;
    }
    return use;
}

static void mark_compared(const struct graph *graph, const node_list *reached, struct use *uses)
{
    for (size_t i = reached->count; i-- > 0;) {
        const struct node *node = node_at(graph, reached->items[i]);
        if (node->op != OP_TIED && node->op != OP_SUB && !uses[reached->items[i]].compared)
            continue;
        for (int k = 0; k < MAX_OPERANDS; k++)
            if (node_at(graph, node->operand[k])->flags & NODE_CHOSEN)
                uses[node->operand[k]].compared = true;
    }
}

static void measure_all(struct graph *graph, node_id root, struct use *uses)
{
    node_list reached = { 0 };
    graph_reach(graph, &root, 1, 0, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        const struct node *node = node_at(graph, reached.items[i]);
        uses[reached.items[i]] = measure(graph, node, uses);
        for (int k = 0; k < MAX_OPERANDS; k++) {
            struct use *use = &uses[node->operand[k]];
            use->outermost |= !can_store(graph, node) ||
                              use->indices != uses[reached.items[i]].indices ||
                              is_fixed(node_at(graph, node->operand[k])) != is_fixed(node);
        }
    }
    mark_compared(graph, &reached, uses);
    free(reached.items);
}

static double extent_of(const struct graph *graph, node_id index)
{
    return node_at(graph, index)->range.high - node_at(graph, index)->range.low + 1;
}

static double count_entries(const struct graph *graph, node_id scope, uint32_t indices)
{
    double entries = 1;
    for (; scope; scope = operand_of(graph, scope, 0))
        if (indices >> node_at(graph, scope)->depth & 1)
            entries *= extent_of(graph, scope);
    return entries;
}

static node_id extend_position(struct graph *graph, node_id position, node_id index)
{
    node_id from_first = node_plus(graph, index, -node_at(graph, index)->range.low);
    if (!position)
        return from_first;
    return node_with_value(graph, OP_STRIDE, position, from_first, extent_of(graph, index));
}

/* The array of `node` over every value of its indices; *position gets its place in that. */
static node_id build_array(struct graph *graph, node_id node, uint32_t indices, node_id *position)
{
    node_id replacement[MAX_LOOP_DEPTH + 1] = { 0 };
    node_id around[MAX_LOOP_DEPTH + 1] = { 0 };
    node_id scope = node_at(graph, node)->scope;
    double entries = count_entries(graph, scope, indices);
    for (; scope; scope = operand_of(graph, scope, 0))
        around[node_at(graph, scope)->depth] = scope;

    node_id slot = NO_NODE;
    for (unsigned depth = 1; depth <= MAX_LOOP_DEPTH && around[depth]; depth++) {
        struct interval range = node_at(graph, around[depth])->range;
        replacement[depth] = node_const(graph, range.low);
        if (!(indices >> depth & 1))
            continue;
        scope =
            node_ternary(graph, OP_INDEX, scope, replacement[depth], node_const(graph, range.high));
        replacement[depth] = scope;
        slot = extend_position(graph, slot, scope);
        *position = extend_position(graph, *position, around[depth]);
    }
    node_id entry = move_to_scope(graph, node, replacement, scope);
    node_id array = node_with_value(graph, OP_SCATTER, slot, entry, entries);
    for (; scope; scope = operand_of(graph, scope, 0))
        array = node_binary(graph, OP_SUM, scope, array);
    return array;
}

static node_id fold_to_table(struct graph *graph, node_id array, uint32_t entries)
{
    double *values = ALLOCATE(double, entries);
    bool ok = values && !graph->failed && evaluate_constant(graph, array, values);
    graph->failed |= !ok;
    node_id table = ok ? node_table(graph, values, entries) : NO_NODE;
    free(values);
    return table;
}

static node_id store_node(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    struct tabulator *t = context;
    struct use use = t->uses[old];
    if (!use.outermost || use.compared || !can_store(graph, node_at(graph, old)))
        return NO_NODE;
    node_id id = node_rebuild(graph, old, operand);
    const struct node node = *node_at(graph, id);
    double entries = count_entries(graph, node.scope, use.indices);
    bool fixed = is_fixed(&node);
    bool pays =
        fixed ? (use.cost >= LEAST_TABLE_COST || node.type == TYPE_BOOL) && entries <= t->table_size
              : use.cost >= LEAST_TEMPORARY_COST &&
                    scope_passes(graph, node.scope) >= LEAST_REUSE * entries;
    double *room = fixed ? &t->table_room : &t->temporary_room;
    if (!pays || entries < 2 || entries > *room)
        return id;

    node_id position = NO_NODE;
    node_id entry = node.type == TYPE_BOOL ? node_where(graph, id, node_const(graph, 1)) : id;
    node_id array = build_array(graph, entry, use.indices, &position);
    double work = fixed ? estimate_work(graph, &array, 1) : 0;
    if (work > t->work_left)
        return id;
    t->work_left -= work;
    *room -= entries;
    if (fixed)
        array = fold_to_table(graph, array, (uint32_t)entries);
    node_id load = node_binary(graph, OP_LOAD, array, position);
    return node.type == TYPE_BOOL ? node_equals(graph, load, 1) : load;
}

node_id tabulate(struct graph *graph, node_id root, struct storage_limits limits)
{
    struct tabulator t = { ALLOCATE(struct use, graph->nodes.count), limits.table_size,
                           ALL_TABLES_SIZE, limits.temporaries, MAX_CONSTANT_WORK };
    graph->failed |= !t.uses;
    if (t.uses) {
        measure_all(graph, root, t.uses);
        graph_map(graph, &root, 1, store_node, &t);
    }
    free(t.uses);
    return root;
}
