#include "ir/graph.h"

#include "ir/analyse.h"
#include "ir/ops.h"
#include "ir/simplify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_SLOT_COUNT 1024

bool graph_init(struct graph *graph)
{
    struct node nothing = { .op = OP_CONST, .value = NAN, .range = { -INFINITY, INFINITY } };
    *graph = (struct graph){ .slots = ALLOCATE(struct slot_entry, FIRST_SLOT_COUNT),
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
    free(graph->visited.of);
    for (size_t i = 0; i < graph->spare_maps.count; i++)
        free(graph->spare_maps.items[i].of);
    free(graph->spare_maps.items);
    *graph = (struct graph){ 0 };
}

void graph_explain_failure(const struct graph *graph, struct error *error)
{
    if (!graph->failed || graph->nodes.count < MAX_GRAPH_NODES || error->kind != ERROR_SYSTEM)
        return;
    error_set(error, ERROR_INPUT, node_at(graph, MAX_GRAPH_NODES - 1)->span,
              "with its derivatives, the formula has more than %d operations", MAX_GRAPH_NODES);
    error_hint(error, "write repeated terms as a sum over an index");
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

static uint32_t hash_node(const struct graph *graph, const struct node *node)
{
    uint64_t value = node->op == OP_TABLE ? table_of(graph, node)->hash : bits_of(node->value);
    uint64_t hash = mix((uint64_t)node->operand[2] << 8 | node->op, operand_pair(node) << 8);
    return (uint32_t)mix(mix(hash, value ^ value >> 32), 0);
}

static bool same_table(const struct table *a, const struct table *b)
{
    uint32_t same = 0;
    while (a->size == b->size && same < a->size &&
           bits_of(a->values[same]) == bits_of(b->values[same]))
        same++;
    return a->size == b->size && same == a->size;
}

static bool same_node(const struct graph *graph, const struct node *a, const struct node *b)
{
    if (a->op == OP_TABLE && b->op == OP_TABLE)
        return same_table(table_of(graph, a), table_of(graph, b));
    return a->op == b->op && operand_pair(a) == operand_pair(b) && a->operand[2] == b->operand[2] &&
           bits_of(a->value) == bits_of(b->value) && (a->op != OP_INPUT || a->size == b->size);
}

static bool grow_slots(struct graph *graph)
{
    size_t count = graph->slot_count * 4;
    struct slot_entry *slots = ALLOCATE(struct slot_entry, count);
    if (!slots)
        return false;
    for (size_t i = 0; i < graph->slot_count; i++) {
        if (!graph->slots[i].node)
            continue;
        size_t at = graph->slots[i].hash & (count - 1);
        while (slots[at].node)
            at = (at + 1) & (count - 1);
        slots[at] = graph->slots[i];
    }
    free(graph->slots);
    graph->slots = slots;
    graph->slot_count = count;
    return true;
}

/* Where the node's id is kept, or is to be. Most nodes are their newest operand's first user, and
 * that operand is in the cache, which the hash table of a large graph is not. */
static node_id *find_place(struct graph *graph, const struct node *node)
{
    node_id newest = NO_NODE;
    for (int k = 0; k < MAX_OPERANDS; k++)
        newest = node->operand[k] > newest ? node->operand[k] : newest;
    node_id *first = &graph->nodes.items[newest].first_user;
    if (newest && (!*first || same_node(graph, node_at(graph, *first), node)))
        return first;

    uint32_t hash = hash_node(graph, node);
    size_t mask = graph->slot_count - 1;
    struct slot_entry *slot = &graph->slots[hash & mask];
    while (slot->node &&
           (slot->hash != hash || !same_node(graph, node_at(graph, slot->node), node)))
        slot = &graph->slots[(size_t)(slot - graph->slots + 1) & mask];
    slot->hash = hash;
    graph->slots_used += !slot->node;
    return &slot->node;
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
    node_id id = (node_id)graph->nodes.count;
    if (id >= MAX_GRAPH_NODES ||
        !reserve(&graph->nodes.items, &graph->nodes.capacity, id + 1, sizeof node) ||
        (graph->slots_used * 2 > graph->slot_count && !grow_slots(graph)))
        return give_up(graph);
    node_id *place = find_place(graph, &node);
    if (*place)
        return *place;

    node.span = graph->span;
    analyse_node(graph, &node, id);
    if (is_decided(&node))
        return node_const(graph, node.range.low);
    graph->nodes.items[graph->nodes.count++] = node;
    *place = id;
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

node_id node_table(struct graph *graph, const double *values, uint32_t size)
{
    struct table table = { ALLOCATE(double, size), size, true, size };
    for (uint32_t i = 0; table.values && i < size; i++) {
        table.values[i] = values[i];
        table.whole = table.whole && is_whole_number(values[i]);
        table.hash = mix(table.hash, bits_of(values[i]) ^ bits_of(values[i]) >> 32);
    }
    double number = (double)graph->tables.count;
    if (!table.values || !LIST_PUSH(&graph->tables, table)) {
        free(table.values);
        return give_up(graph);
    }
    node_id id = intern(graph, (struct node){ .op = OP_TABLE, .value = number, .size = size });
    if (id && node_at(graph, id)->value != number)
        free(graph->tables.items[--graph->tables.count].values);
    return id;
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
