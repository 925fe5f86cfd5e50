#include "ir/graph.h"

#include "ir/analyse.h"
#include "ir/ops.h"
#include "ir/simplify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NODES (1U << 26)
#define FIRST_SLOT_COUNT 1024

bool graph_init(struct graph *graph)
{
    struct node nothing = { .op = OP_CONST, .value = NAN, .range = { -INFINITY, INFINITY } };
    *graph = (struct graph){ .slots = ALLOCATE(node_id, FIRST_SLOT_COUNT),
                             .slot_count = FIRST_SLOT_COUNT };
    graph->failed = !graph->slots || !LIST_PUSH(&graph->nodes, nothing);
    return !graph->failed;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->tables.count; i++)
        free(graph->tables.items[i].values);
    free(graph->tables.items);
    free(graph->nodes.items);
    free(graph->slots);
    free(graph->visited);
    *graph = (struct graph){ 0 };
}

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* a + b and b + a are one node, which keeps the order that it was first written in. */
static uint64_t operand_pair(const struct node *node)
{
    uint64_t a = node->operand[0];
    uint64_t b = node->operand[1];
    bool swap = (op_table[node->op].traits & TRAIT_COMMUTES) && a > b;
    return swap ? b << 32 | a : a << 32 | b;
}

static size_t hash_node(const struct node *node)
{
    uint64_t value = bits_of(node->value);
    uint64_t hash = mix((uint64_t)node->operand[2] << 8 | node->op, operand_pair(node) << 1);
    return (size_t)mix(mix(hash, value ^ value >> 32), 0);
}

static bool same_node(const struct node *a, const struct node *b)
{
    return a->op == b->op && operand_pair(a) == operand_pair(b) && a->operand[2] == b->operand[2] &&
           bits_of(a->value) == bits_of(b->value) && (a->op != OP_INPUT || a->size == b->size);
}

static node_id *find_slot(const struct graph *graph, const struct node *node)
{
    size_t mask = graph->slot_count - 1;
    size_t at = hash_node(node) & mask;
    while (graph->slots[at] && !same_node(node_at(graph, graph->slots[at]), node))
        at = (at + 1) & mask;
    return &graph->slots[at];
}

static bool grow_slots(struct graph *graph)
{
    node_id *slots = ALLOCATE(node_id, graph->slot_count * 4);
    if (!slots)
        return false;
    free(graph->slots);
    graph->slots = slots;
    graph->slot_count *= 4;
    for (node_id id = 1; id < graph->nodes.count; id++)
        *find_slot(graph, node_at(graph, id)) = id;
    return true;
}

static node_id give_up(struct graph *graph)
{
    graph->failed = true;
    return NO_NODE;
}

/* A range leaves NaN out, so it settles a value only where there can be none. */
static bool is_decided(const struct node *node)
{
    if (node->range.low != node->range.high || node->op == OP_CONST || node->op == OP_INDEX)
        return false;
    return node->type == TYPE_WHOLE || node->type == TYPE_BOOL;
}

static node_id intern(struct graph *graph, struct node node)
{
    if (graph->failed)
        return NO_NODE;
    if (graph->nodes.count * 2 > graph->slot_count && !grow_slots(graph))
        return give_up(graph);
    node_id *slot = find_slot(graph, &node);
    if (*slot)
        return *slot;

    node_id id = (node_id)graph->nodes.count;
    node.span = graph->span;
    analyse_node(graph, &node, id);
    if (is_decided(&node))
        return node_const(graph, node.range.low);
    if (id >= MAX_NODES || !LIST_PUSH(&graph->nodes, node))
        return give_up(graph);
    *slot = id;
    return id;
}

node_id node_const(struct graph *graph, double value)
{
    return intern(graph, (struct node){ .op = OP_CONST, .value = isnan(value) ? NAN : value });
}

node_id node_symbol(struct graph *graph, enum symbol symbol)
{
    return intern(graph, (struct node){ .op = OP_SYMBOL, .value = symbol });
}

node_id node_input(struct graph *graph, enum input input, uint32_t size)
{
    return intern(graph, (struct node){ .op = OP_INPUT, .value = input, .size = size });
}

static size_t find_table(const struct graph *graph, const double *values, uint32_t size)
{
    size_t at = 0;
    for (; at < graph->tables.count; at++) {
        const struct table *table = &graph->tables.items[at];
        uint32_t same = 0;
        while (table->size == size && same < size &&
               bits_of(table->values[same]) == bits_of(values[same]))
            same++;
        if (table->size == size && same == size)
            break;
    }
    return at;
}

node_id node_table(struct graph *graph, const double *values, uint32_t size)
{
    size_t number = find_table(graph, values, size);
    if (number == graph->tables.count) {
        struct table table = { ALLOCATE(double, size), size, true };
        for (uint32_t i = 0; table.values && i < size; i++) {
            table.values[i] = values[i];
            table.whole = table.whole && is_whole_number(values[i]);
        }
        if (!table.values || !LIST_PUSH(&graph->tables, table)) {
            free(table.values);
            return give_up(graph);
        }
    }
    return intern(graph, (struct node){ .op = OP_TABLE, .value = (double)number, .size = size });
}

node_id node_make(struct graph *graph, enum op op, const node_id operand[MAX_OPERANDS],
                  double value)
{
    if (graph->failed)
        return NO_NODE;
    struct node node = { .op = (uint8_t)op, .value = value };
    memcpy(node.operand, operand, sizeof node.operand);
    node_id simpler = simplify_node(graph, &node);
    return simpler ? simpler : intern(graph, node);
}

node_id node_unary(struct graph *graph, enum op op, node_id a)
{
    return node_ternary(graph, op, a, NO_NODE, NO_NODE);
}

node_id node_binary(struct graph *graph, enum op op, node_id a, node_id b)
{
    return node_ternary(graph, op, a, b, NO_NODE);
}

node_id node_ternary(struct graph *graph, enum op op, node_id a, node_id b, node_id c)
{
    return node_make(graph, op, (node_id[]){ a, b, c }, 0);
}

node_id node_with_value(struct graph *graph, enum op op, node_id a, node_id b, double value)
{
    return node_make(graph, op, (node_id[]){ a, b, NO_NODE }, value);
}

node_id deeper_scope(const struct graph *graph, node_id a, node_id b)
{
    return node_at(graph, a)->depth >= node_at(graph, b)->depth ? a : b;
}

static bool begin_visit(struct graph *graph)
{
    size_t known = graph->visited_capacity;
    if (!reserve(&graph->visited, &graph->visited_capacity, graph->nodes.count, sizeof(uint32_t)))
        return false;
    if (++graph->visit == 0) {
        graph->visit = 1;
        known = 0;
    }
    memset(graph->visited + known, 0, (graph->visited_capacity - known) * sizeof(uint32_t));
    return true;
}

static void visit(struct graph *graph, node_id id, unsigned depth, node_list *out)
{
    if (id == NO_NODE || graph->visited[id] == graph->visit || node_at(graph, id)->depth < depth)
        return;
    graph->visited[id] = graph->visit;
    if (!LIST_PUSH(out, id))
        graph->failed = true;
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
    for (size_t i = 0; i < count; i++)
        visit(graph, roots[i], depth, out);
    for (size_t i = 0; i < out->count; i++)
        for (int k = 0; k < MAX_OPERANDS; k++)
            visit(graph, node_at(graph, out->items[i])->operand[k], depth, out);

    if (graph->failed) {
        out->count = 0;
    } else if (out->count > graph->nodes.count / 64) { /* Then a scan beats a sort. */
        size_t found = 0;
        for (node_id id = 1; found < out->count; id++)
            if (graph->visited[id] == graph->visit)
                out->items[found++] = id;
    } else if (out->count > 1) {
        qsort(out->items, out->count, sizeof *out->items, compare_ids);
    }
}
