#include "ir/evaluate.h"

#include "ir/analyse.h"
#include "ir/build.h"
#include "ir/ops.h"
#include "ir/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TYPICAL_RUN_TIME_PASSES 64
#define DISPATCH_COST 2

/* A sum over the data carries what rounding drops, or its noise would grow with the rows. */
enum { STEP_CAREFUL_ADD = STEP_SCATTER + 1 };

/* A step with its nodes turned into slots. */
struct instruction {
    uint8_t kind, op;
    uint32_t result, operand[MAX_OPERANDS];
    uint32_t partner; /* the other end of a loop */
    double value;
};

struct slot {
    uint8_t op;
    bool is_array;
    uint32_t size;
    double number; /* of an input or a symbol */
    const double *elements;
    double *storage; /* of a computed array */
    double dropped;  /* from a careful sum */
};

struct evaluator {
    struct instruction *code;
    size_t length;
    struct slot *slots;
    double *values;
    size_t slot_count;
    node_list given; /* the slots of inputs and symbols */
    node_list outputs;
    node_list nodes; /* of each slot, in order of id */
    struct {
        uint32_t total; /* a slot */
        size_t next, end;
    } replay;
};

void evaluator_free(struct evaluator *evaluator)
{
    if (!evaluator)
        return;
    for (size_t i = 0; evaluator->slots && i < evaluator->slot_count; i++)
        free(evaluator->slots[i].storage);
    free(evaluator->slots);
    free(evaluator->values);
    free(evaluator->code);
    free(evaluator->given.items);
    free(evaluator->outputs.items);
    free(evaluator->nodes.items);
    free(evaluator);
}

static bool fill_slots(struct evaluator *evaluator, const struct graph *graph,
                       const node_list *reached, uint32_t *slot_of)
{
    for (uint32_t i = 0; i < reached->count; i++) {
        const struct node *node = node_at(graph, reached->items[i]);
        struct slot *slot = &evaluator->slots[i];
        *slot =
            (struct slot){ node->op, node->type == TYPE_ARRAY, node->size, .number = node->value };
        slot_of[reached->items[i]] = i;
        evaluator->values[i] = node->value;
        if (node->op == OP_TABLE)
            slot->elements = table_of(graph, node)->values;
        if ((node->op == OP_INPUT || node->op == OP_SYMBOL) && !LIST_PUSH(&evaluator->given, i))
            return false;
    }
    return true;
}

static struct instruction translate(const struct graph *graph, struct step step,
                                    const uint32_t *slot_of)
{
    const struct node *node = node_at(graph, step.node);
    struct instruction out = { .kind = (uint8_t)step.kind, .op = node->op, .value = node->value };
    out.result = slot_of[step.target ? step.target : step.node];
    for (int k = 0; k < MAX_OPERANDS; k++)
        out.operand[k] = slot_of[node->operand[k]];
    if (step.kind == STEP_RESET)
        out.value = reduction_identity(node->op);
    if (step.kind == STEP_ACCUMULATE)
        out = (struct instruction){ .kind = STEP_COMPUTE,
                                    .op = (uint8_t)reduction_operation(op_of(graph, step.target)),
                                    .result = out.result,
                                    .operand = { out.result, slot_of[step.node] } };
    if (step.kind == STEP_ACCUMULATE && out.op == OP_ADD && graph->data_rows > 0 &&
        node_at(graph, operand_of(graph, step.target, 0))->flags & NODE_SYMBOLIC)
        out.kind = STEP_CAREFUL_ADD;
    return out;
}

static bool fill_code(struct evaluator *evaluator, const struct graph *graph, const schedule *steps,
                      const uint32_t *slot_of)
{
    uint32_t open = 0; /* Open loops are a stack, linked through `partner`. */
    for (uint32_t i = 0; i < steps->count; i++) {
        struct instruction *at = &evaluator->code[i];
        *at = translate(graph, steps->items[i], slot_of);
        struct slot *slot = &evaluator->slots[at->result];
        if (at->kind == STEP_LOOP) {
            at->partner = open;
            open = i;
        } else if (at->kind == STEP_END) {
            at->partner = open;
            open = evaluator->code[open].partner;
            evaluator->code[at->partner].partner = i;
        } else if (at->kind == STEP_RESET && slot->is_array && slot->size) {
            slot->elements = slot->storage = ALLOCATE(double, slot->size);
            if (!slot->storage)
                return false;
        }
    }
    evaluator->length = steps->count;
    return true;
}

struct evaluator *evaluator_create(struct graph *graph, const node_id *outputs, size_t count)
{
    schedule steps = { 0 };
    node_list reached = { 0 };
    schedule_outputs(graph, outputs, count, &steps);
    graph_reach(graph, outputs, count, 0, &reached);

    struct node_map borrowed = graph_borrow_map(graph);
    uint32_t *slot_of = borrowed.of;
    struct evaluator *evaluator = ALLOCATE(struct evaluator, 1);
    bool ok = evaluator && slot_of && !graph->failed;
    if (ok) {
        evaluator->slot_count = reached.count;
        evaluator->slots = ALLOCATE(struct slot, reached.count);
        evaluator->values = ALLOCATE(double, reached.count);
        evaluator->code = ALLOCATE(struct instruction, steps.count);
        ok = evaluator->slots && evaluator->values && evaluator->code &&
             fill_slots(evaluator, graph, &reached, slot_of) &&
             fill_code(evaluator, graph, &steps, slot_of);
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = LIST_PUSH(&evaluator->outputs, slot_of[outputs[i]]);

    free(steps.items);
    graph_return_map(graph, borrowed);
    if (ok) {
        evaluator->nodes = reached;
        return evaluator;
    }
    free(reached.items);
    evaluator_free(evaluator);
    return NULL;
}

static inline double compute(const struct evaluator *evaluator, const struct instruction *at)
{
    double a = evaluator->values[at->operand[0]];
    double b = evaluator->values[at->operand[1]];
    switch (at->op) {
    case OP_ADD:
        return a + b;
    case OP_SUB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_DIV:
        return a / b;
    case OP_NEG:
        return -a;
    case OP_STRIDE:
        return a * at->value + b;
    case OP_OFFSET:
        return a + at->value;
    case OP_LOAD:
        return evaluator->slots[at->operand[0]].elements[(ptrdiff_t)b];
    default: {
        if (at->op == OP_POWI && at->value == 2)
            return a * a;
        double x[MAX_OPERANDS + 1] = { a, b, evaluator->values[at->operand[2]] };
        x[op_table[at->op].arity] = at->value;
        return op_table[at->op].evaluate(x);
    }
    }
}

static inline void reset(struct evaluator *evaluator, const struct instruction *at)
{
    struct slot *slot = &evaluator->slots[at->result];
    evaluator->values[at->result] = at->value;
    slot->dropped = 0;
    if (slot->storage)
        memset(slot->storage, 0, slot->size * sizeof *slot->storage);
}

/* Kahan's summation. */
static inline void add_carefully(double *total, double *dropped, double term)
{
    double before = *total;
    term += *dropped;
    *total += term;
    *dropped = isfinite(*total) ? term - (*total - before) : 0;
}

/* Returns the instruction to go on after. */
static inline size_t execute_one(struct evaluator *evaluator, double *values, size_t i)
{
    const struct instruction *at = &evaluator->code[i];
    if (at->kind == STEP_COMPUTE) {
        values[at->result] = compute(evaluator, at);
        return i;
    }
    switch (at->kind) {
    case STEP_RESET:
        reset(evaluator, at);
        return i;
    case STEP_CAREFUL_ADD:
        add_carefully(&values[at->result], &evaluator->slots[at->result].dropped,
                      values[at->operand[1]]);
        return i;
    case STEP_LOOP:
        values[at->result] = values[at->operand[1]];
        return values[at->result] > values[at->operand[2]] ? at->partner : i;
    case STEP_END:
        return ++values[at->result] <= values[at->operand[2]] ? at->partner : i;
    default:
        evaluator->slots[at->result].storage[(ptrdiff_t)values[at->operand[0]]] +=
            values[at->operand[1]];
        return i;
    }
}

static void execute(struct evaluator *evaluator)
{
    double *values = evaluator->values;
    for (size_t i = 0; i < evaluator->length; i++)
        i = execute_one(evaluator, values, i);
    evaluator->replay.next = evaluator->length;
}

/* An output as long as a loss's row is summed straight into the caller's array. */
static void lend_outputs(struct evaluator *evaluator, const struct bindings *bindings,
                         double *const *results, bool lend)
{
    for (size_t k = 0; k < evaluator->outputs.count; k++) {
        struct slot *slot = &evaluator->slots[evaluator->outputs.items[k]];
        if (!slot->is_array || slot->elements)
            continue;
        slot->storage = lend ? results[k] : NULL;
        slot->size = lend ? (uint32_t)bindings->symbol[SYMBOL_COLUMNS] : 0;
    }
}

void evaluator_run(struct evaluator *evaluator, const struct bindings *bindings,
                   double *const *results)
{
    for (size_t i = 0; i < evaluator->given.count; i++) {
        node_id at = evaluator->given.items[i];
        struct slot *slot = &evaluator->slots[at];
        if (slot->op == OP_INPUT)
            slot->elements = bindings->input[(size_t)slot->number];
        else
            evaluator->values[at] = bindings->symbol[(size_t)slot->number];
    }
    lend_outputs(evaluator, bindings, results, true);
    execute(evaluator);
    lend_outputs(evaluator, bindings, results, false);

    for (size_t k = 0; k < evaluator->outputs.count; k++) {
        node_id at = evaluator->outputs.items[k];
        const struct slot *slot = &evaluator->slots[at];
        if (!slot->is_array)
            *results[k] = evaluator->values[at];
        else if (slot->elements)
            memcpy(results[k], slot->elements, slot->size * sizeof(double));
    }
}

static uint32_t find_slot(const struct evaluator *evaluator, node_id node)
{
    size_t low = 0;
    size_t high = evaluator->nodes.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (evaluator->nodes.items[middle] <= node)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

double evaluator_value(const struct evaluator *evaluator, node_id node)
{
    return evaluator->values[find_slot(evaluator, node)];
}

void evaluator_rewind(struct evaluator *evaluator, node_id total)
{
    const struct instruction *code = evaluator->code;
    uint32_t slot = find_slot(evaluator, total);
    size_t start = 0;
    size_t end = evaluator->length;
    if (!evaluator->slots[slot].is_array) {
        /* A reduction may be computed in several loops. The nearest is in the one that is open. */
        start = evaluator->replay.next - 1;
        while (code[start].kind != STEP_RESET || code[start].result != slot)
            start--;
        size_t loop = start;
        while (code[loop].kind != STEP_LOOP)
            loop++;
        end = code[loop].partner + 1;
    }
    evaluator->replay.total = slot;
    evaluator->replay.next = start;
    evaluator->replay.end = end;
}

bool evaluator_next_term(struct evaluator *evaluator, uint32_t position, struct term *term)
{
    double *values = evaluator->values;
    uint32_t slot = evaluator->replay.total;
    const double *storage = evaluator->slots[slot].storage;
    const double *total = storage ? &storage[position] : &values[slot];
    while (evaluator->replay.next < evaluator->replay.end) {
        const struct instruction *at = &evaluator->code[evaluator->replay.next];
        double before = *total;
        evaluator->replay.next = execute_one(evaluator, values, evaluator->replay.next) + 1;
        if (at->result != slot || at->kind == STEP_RESET ||
            (storage && values[at->operand[0]] != position))
            continue;
        uint32_t added = at->operand[1];
        *term = (struct term){ evaluator->nodes.items[added], values[added], before, *total };
        return true;
    }
    return false;
}

bool evaluate_once(struct graph *graph, node_id node, const struct bindings *bindings,
                   double *result)
{
    if (is_const(graph, node)) {
        *result = value_of(graph, node);
        return true;
    }
    struct evaluator *evaluator = evaluator_create(graph, &node, 1);
    if (!evaluator)
        return false;
    evaluator_run(evaluator, bindings, &result);
    evaluator_free(evaluator);
    return true;
}

bool evaluate_constant(struct graph *graph, node_id node, double *result)
{
    return evaluate_once(graph, node, &(struct bindings){ 0 }, result);
}

double scope_passes(const struct graph *graph, node_id scope)
{
    double passes = 1;
    for (; scope != ROOT_SCOPE; scope = operand_of(graph, scope, 0)) {
        double most = loop_passes(graph, scope).high;
        bool symbolic = (node_at(graph, operand_of(graph, scope, 1))->flags |
                         node_at(graph, operand_of(graph, scope, 2))->flags) &
                        NODE_SYMBOLIC;
        double likely = graph->data_rows > 0 ? graph->data_rows : TYPICAL_RUN_TIME_PASSES;
        passes *= symbolic ? fmin(most, likely) : most;
    }
    return passes;
}

static double add_up_costs(struct graph *graph, const node_id *roots, size_t count, double overhead)
{
    node_list reached = { 0 };
    graph_reach(graph, roots, count, 0, &reached);
    double work = 0;
    for (size_t i = 0; i < reached.count; i++) {
        const struct node *node = node_at(graph, reached.items[i]);
        node_id scope = is_reduction(node->op) ? node->operand[0] : node->scope;
        work += (op_table[node->op].cost + (op_table[node->op].arity ? overhead : 0)) *
                scope_passes(graph, scope);
    }
    free(reached.items);
    return work;
}

double estimate_work(struct graph *graph, const node_id *roots, size_t count)
{
    return add_up_costs(graph, roots, count, 0);
}

double estimate_host_work(struct graph *graph, const node_id *roots, size_t count)
{
    return add_up_costs(graph, roots, count, DISPATCH_COST);
}
