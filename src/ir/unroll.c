/* Copying loops with their indices replaced: unrolling, and moving a node to another loop. */
#include "ir/analyse.h"
#include "ir/build.h"
#include "ir/derive.h"
#include "ir/ops.h"
#include "ir/schedule.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

/* The nodes that one pass of a reduction computes, as a run of copier.members. */
struct region {
    bool known;
    size_t begin, end;
    double work; /* of one pass, with its inner loops */
};

struct copier {
    struct graph *graph;
    struct node_map map, places; /* the copy of each node, if any; its place in `regions` */
    struct region *regions;      /* of an index, only `work`: the least that each loop counts as */
    node_list members, reached;
    double work_limit;
    bool clamp_loads;
};

static struct region find_region(struct copier *c, node_id root, unsigned depth)
{
    struct region region = { .known = true, .begin = c->members.count };
    graph_reach(c->graph, &root, 1, depth, &c->reached);
    for (size_t i = 0; i < c->reached.count; i++) {
        const struct node *node = node_at(c->graph, c->reached.items[i]);
        double passes = 1;
        for (node_id scope = node->scope; node_at(c->graph, scope)->depth > depth;
             scope = operand_of(c->graph, scope, 0))
            passes *= loop_passes(c->graph, scope).high;
        region.work += passes * op_table[node->op].cost;
        if (node->depth == depth && node->op != OP_INDEX)
            c->graph->failed |= !LIST_PUSH(&c->members, c->reached.items[i]);
    }
    region.end = c->members.count;
    return region;
}

static struct region *region_at(const struct copier *c, node_id id)
{
    return &c->regions[c->places.of[id]];
}

static struct region region_of(struct copier *c, node_id reduction)
{
    const struct node *node = node_at(c->graph, reduction);
    struct region *region = region_at(c, reduction);
    if (!region->known)
        *region = find_region(c, node->operand[1], node_at(c->graph, node->operand[0])->depth);
    return *region;
}

/* Other loops look for the term that equals a minimum or maximum, and an unrolled term may round
 * differently. So all the loops over such an index count as the longest, and share its fate. */
static void join_extremes(struct copier *c, node_id root)
{
    node_list all = { 0 };
    graph_reach(c->graph, &root, 1, 0, &all);
    for (size_t i = 0; i < all.count; i++)
        if (op_of(c->graph, all.items[i]) == OP_LEAST ||
            op_of(c->graph, all.items[i]) == OP_GREATEST)
            region_at(c, operand_of(c->graph, all.items[i], 0))->known = true;
    for (size_t i = 0; i < all.count; i++) {
        struct region *shared = region_at(c, operand_of(c->graph, all.items[i], 0));
        if (is_reduction(op_of(c->graph, all.items[i])) && shared->known)
            shared->work = fmax(shared->work, region_of(c, all.items[i]).work);
    }
    free(all.items);
}

static node_id mapped(const struct copier *c, node_id id)
{
    return c->map.of[id] ? c->map.of[id] : id;
}

static node_id clamp_position(struct graph *graph, node_id array, node_id position)
{
    uint32_t size = node_at(graph, array)->size;
    node_id last =
        node_plus(graph, size ? node_const(graph, size) : node_symbol(graph, SYMBOL_COLUMNS), -1);
    return node_binary(graph, OP_MIN, node_binary(graph, OP_MAX, position, node_const(graph, 0)),
                       last);
}

static node_id copy_reduction(struct copier *c, node_id id, node_id scope);

static void copy_region(struct copier *c, struct region region, node_id scope)
{
    struct graph *graph = c->graph;
    for (size_t i = region.begin; i < region.end && !graph->failed; i++) {
        node_id id = c->members.items[i];
        if (is_reduction(op_of(graph, id))) {
            c->map.of[id] = copy_reduction(c, id, scope);
            continue;
        }
        node_id operand[MAX_OPERANDS];
        for (int k = 0; k < MAX_OPERANDS; k++)
            operand[k] = mapped(c, operand_of(graph, id, k));
        if (c->clamp_loads && op_of(graph, id) == OP_LOAD)
            operand[1] = clamp_position(graph, operand[0], operand[1]);
        c->map.of[id] = node_rebuild(graph, id, operand);
    }
}

static node_id copy_reduction(struct copier *c, node_id id, node_id scope)
{
    struct graph *graph = c->graph;
    enum op op = op_of(graph, id);
    node_id index = operand_of(graph, id, 0);
    node_id body = operand_of(graph, id, 1);
    node_id first = mapped(c, operand_of(graph, index, 1));
    node_id last = mapped(c, operand_of(graph, index, 2));
    struct region region = region_of(c, id);
    double work = fmax(region.work, region_at(c, index)->work);

    double passes = fmax(value_of(graph, last) - value_of(graph, first) + 1, 0);
    if (!is_const(graph, first) || !is_const(graph, last) || passes * (work + 1) > c->work_limit) {
        node_id loop = node_ternary(graph, OP_INDEX, scope, first, last);
        c->map.of[index] = loop;
        copy_region(c, region, loop);
        return node_binary(graph, op, loop, mapped(c, body));
    }

    node_id total =
        is_array(graph, id) ? zero_like(graph, id) : node_const(graph, reduction_identity(op));
    for (uint32_t pass = 0; pass < passes && !graph->failed; pass++) {
        c->map.of[index] = node_const(graph, value_of(graph, first) + pass);
        copy_region(c, region, scope);
        node_id term = mapped(c, body);
        total = pass ? node_binary(graph, reduction_operation(op), total, term) : term;
    }
    return total;
}

/* Costs only as much as what `root` reaches from `depth` down, however large the graph is. */
static bool copier_init(struct copier *c, struct graph *graph, node_id root, unsigned depth)
{
    *c = (struct copier){ .graph = graph };
    c->map = graph_borrow_map(graph);
    c->places = graph_borrow_map(graph);
    graph_reach(graph, &root, 1, depth, &c->reached);
    c->regions = ALLOCATE(struct region, c->reached.count + 1);
    graph->failed |= !c->regions;
    if (!c->map.of || !c->places.of || graph->failed)
        return false;
    c->map.of[root] = NO_NODE;
    for (uint32_t i = 0; i < c->reached.count; i++) {
        node_id id = c->reached.items[i];
        c->places.of[id] = i + 1;
        c->map.of[id] = NO_NODE;
        for (int k = 0; k < MAX_OPERANDS; k++)
            c->map.of[operand_of(graph, id, k)] = NO_NODE;
    }
    return true;
}

static void copier_free(struct copier *c)
{
    graph_return_map(c->graph, c->map);
    graph_return_map(c->graph, c->places);
    free(c->regions);
    free(c->members.items);
    free(c->reached.items);
}

node_id unroll_loops(struct graph *graph, node_id root, double work_limit)
{
    struct copier c;
    if (copier_init(&c, graph, root, 0)) {
        c.work_limit = work_limit;
        join_extremes(&c, root);
        copy_region(&c, find_region(&c, root, 0), ROOT_SCOPE);
        root = mapped(&c, root);
    }
    copier_free(&c);
    return root;
}

node_id move_to_scope(struct graph *graph, node_id root, const node_id *replacement, node_id scope)
{
    struct copier c;
    if (copier_init(&c, graph, root, 1)) {
        c.clamp_loads = true;
        unsigned deepest = node_at(graph, root)->depth;
        node_id loops[MAX_LOOP_DEPTH + 1] = { NO_NODE };
        for (node_id old = node_at(graph, root)->scope; old; old = operand_of(graph, old, 0))
            loops[node_at(graph, old)->depth] = old;
        for (unsigned depth = 1; depth <= deepest; depth++) {
            /* Not sooner: a shallower reduction may run over this same loop, and so map it. */
            c.map.of[loops[depth]] = replacement[depth];
            copy_region(&c, find_region(&c, root, depth), scope);
        }
        root = mapped(&c, root);
    }
    copier_free(&c);
    return root;
}
