/* Walks over a graph, at a cost in proportion to what they reach. */
#include "ir/graph.h"

#include <stdlib.h>
#include <string.h>

/* A walk that reaches more than one node in this many is faster as a sweep through memory. */
#define SWEEP_SHARE 64

static bool begin_visit(struct graph *graph)
{
    struct node_map *visited = &graph->visited;
    size_t known = visited->capacity;
    if (!reserve(&visited->of, &visited->capacity, graph->nodes.count, sizeof(uint32_t)))
        return false;
    if (++graph->visit == 0) {
        graph->visit = 1;
        known = 0;
    }
    memset(visited->of + known, 0, (visited->capacity - known) * sizeof(uint32_t));
    return true;
}

static void visit(struct graph *graph, node_id id, unsigned depth, node_list *out)
{
    if (id == NO_NODE || graph->visited.of[id] == graph->visit || node_at(graph, id)->depth < depth)
        return;
    graph->visited.of[id] = graph->visit;
    if (!LIST_PUSH(out, id))
        graph->failed = true;
}

/* Finishes a walk from the newest node down, and lists what it reached. */
static void sweep(struct graph *graph, unsigned depth, node_list *out)
{
    uint32_t *visited = graph->visited.of;
    const uint32_t mark = graph->visit;
    size_t count = 0;
    for (node_id id = (node_id)graph->nodes.count - 1; id > NO_NODE; id--) {
        if (visited[id] != mark)
            continue;
        count++;
        for (int k = 0; k < MAX_OPERANDS; k++) {
            node_id operand = node_at(graph, id)->operand[k];
            if (depth == 0 || node_at(graph, operand)->depth >= depth)
                visited[operand] = mark;
        }
    }
    graph->failed |= !reserve(&out->items, &out->capacity, count, sizeof *out->items);
    out->count = 0;
    for (node_id id = 1; !graph->failed && out->count < count; id++) {
        out->items[out->count] = id;
        out->count += visited[id] == mark;
    }
}

static int compare_ids(const void *left, const void *right)
{
    node_id a = *(const node_id *)left;
    node_id b = *(const node_id *)right;
    return (a > b) - (a < b);
}

void graph_reach(struct graph *graph, const node_id *roots, size_t count, unsigned depth,
                 node_list *out)
{
    out->count = 0;
    if (graph->failed || !begin_visit(graph)) {
        graph->failed = true;
        return;
    }
    size_t few = graph->nodes.count / SWEEP_SHARE;
    for (size_t i = 0; i < count; i++)
        visit(graph, roots[i], depth, out);
    for (size_t i = 0; i < out->count && out->count <= few; i++)
        for (int k = 0; k < MAX_OPERANDS; k++)
            visit(graph, node_at(graph, out->items[i])->operand[k], depth, out);

    if (graph->failed)
        out->count = 0;
    else if (out->count > few)
        sweep(graph, depth, out);
    else if (out->count > 1)
        qsort(out->items, out->count, sizeof *out->items, compare_ids);
    graph->walked += (double)out->count;
}

struct node_map graph_borrow_map(struct graph *graph)
{
    struct node_map map = { 0 };
    if (graph->spare_maps.count)
        map = graph->spare_maps.items[--graph->spare_maps.count];
    if (graph->failed || !reserve(&map.of, &map.capacity, graph->nodes.count, sizeof *map.of)) {
        graph->failed = true;
        free(map.of);
        return (struct node_map){ 0 };
    }
    map.of[NO_NODE] = 0;
    return map;
}

void graph_return_map(struct graph *graph, struct node_map map)
{
    if (!LIST_PUSH(&graph->spare_maps, map))
        free(map.of);
}
