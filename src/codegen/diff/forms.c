#include "codegen/diff/forms.h"

#include "codegen/diff/place.h"
#include "ir/analyse.h"
#include "ir/build.h"
#include "ir/ops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One form, as it is being made. */
struct draft {
    struct speller *speller;
    struct graph *graph;
    struct form form;
};

static void put_piece(struct draft *d, struct piece piece)
{
    d->graph->failed |= !LIST_PUSH(&d->speller->pieces, piece);
}

static void put(struct draft *d, const char *text)
{
    put_piece(d, (struct piece){ .text = text });
}

static void put_operand(struct draft *d, node_id id, enum tightness needs)
{
    put_piece(d, (struct piece){ .operand = id, .needs = needs });
}

static void put_call(struct draft *d, const char *function, const node_id *operands, int count)
{
    put(d, function);
    for (int k = 0; k < count; k++) {
        put(d, k ? ", " : "(");
        put_operand(d, operands[k], TIGHT_OR);
    }
    put(d, ")");
}

static void spell_constant(struct draft *d, double value)
{
    const char *text = names_number(d->speller->names, value);
    put(d, text);
    if (text[0] == '-')
        d->form.tightness = TIGHT_NEGATIVE;
    else if (text[0] != '(' && strpbrk(text, "*/"))
        d->form.tightness = TIGHT_PRODUCT;
}

static void refuse(struct draft *d, const char *what)
{
    if (!d->speller->unspellable)
        d->speller->unspellable = what;
}

static index_set put_index(struct draft *d, int bit)
{
    if (bit >= INDEX_BIT_COUNT) {
        refuse(d, "so many nested loops");
        return 0;
    }
    put(d, names_index(d->speller->names, bit));
    return (index_set)1 << bit;
}

static int loop_bit(const struct graph *graph, node_id index)
{
    return FREE_SLOT_COUNT + node_at(graph, index)->depth - 1;
}

/* Where the subscript's range does not show it to be safe, the reader's check might not either. */
static node_id within(struct graph *graph, node_id subscript, double first, double last)
{
    node_id raised = node_binary(graph, OP_MAX, subscript, node_const(graph, first));
    return node_binary(graph, OP_MIN, raised, node_const(graph, last));
}

static void spell_variable(struct draft *d, node_id position)
{
    struct problem *problem = d->speller->problem;
    struct place place = decode_position(problem, position);
    const struct variable *variable = &problem->variables.items[place.variable];
    put(d, variable->name);
    for (int axis = 0; axis < variable->rank; axis++) {
        put(d, axis ? ", " : "[");
        put_operand(d,
                    within(d->graph, place.subscript[axis], variable->first[axis],
                           axis_last(variable, axis)),
                    TIGHT_OR);
    }
    if (variable->rank)
        put(d, "]");
}

static void spell_table(struct draft *d, node_id table, node_id position)
{
    struct speller *speller = d->speller;
    if (!speller->table_names)
        speller->table_names = ALLOCATE(const char *, d->graph->tables.count);
    d->graph->failed |= !speller->table_names;
    if (!speller->table_names)
        return;
    const char **name = &speller->table_names[(size_t)value_of(d->graph, table)];
    if (!*name)
        *name = names_claim_numbered(speller->names, "c", &speller->table_count);
    put(d, *name);
    put(d, "[");
    put_operand(d, within(d->graph, position, 0, node_at(d->graph, table)->size - 1.0), TIGHT_OR);
    put(d, "]");
}

static void spell_load(struct draft *d, node_id array, node_id position)
{
    struct problem *problem = d->speller->problem;
    if (op_of(d->graph, array) == OP_TABLE)
        spell_table(d, array, position);
    else if (op_of(d->graph, array) == OP_INPUT && value_of(d->graph, array) == INPUT_TARGETS)
        put(d, d->speller->target_name);
    else if (array == problem->input)
        spell_variable(d, position);
    else if (op_of(d->graph, array) == OP_INPUT && value_of(d->graph, array) == INPUT_PARAMS &&
             is_const(d->graph, position))
        put(d, problem->param_names.items[(size_t)value_of(d->graph, position)]);
    else
        refuse(d, "a computed array");
}

static void put_generator(struct draft *d, node_id index, node_id last)
{
    put(d, " for ");
    d->form.binds |= put_index(d, loop_bit(d->graph, index));
    put(d, " in ");
    put_operand(d, operand_of(d->graph, index, 1), TIGHT_SUM);
    put(d, "..");
    put_operand(d, last, TIGHT_SUM);
}

static bool is_filter(const struct graph *graph, node_id id, enum op reduction)
{
    return op_of(graph, id) == OP_SELECT &&
           is_value(graph, operand_of(graph, id, 2), reduction == OP_PROD ? 1 : 0) &&
           !(node_at(graph, operand_of(graph, id, 0))->flags & (NODE_VARYING | NODE_PARAMS));
}

/* Loops that nest directly, and the tests of indices between them, become one generator. */
static void spell_sum_or_product(struct draft *d, node_id id)
{
    struct graph *graph = d->graph;
    enum op op = op_of(graph, id);
    node_id clauses[2 * MAX_LOOP_DEPTH];
    size_t count = 0;
    node_id scope = node_at(graph, id)->scope;
    while (count < COUNT_OF(clauses)) {
        if (op_of(graph, id) == op && node_at(graph, id)->scope == scope)
            scope = operand_of(graph, id, 0);
        else if (!is_filter(graph, id, op))
            break;
        clauses[count++] = operand_of(graph, id, 0);
        id = operand_of(graph, id, 1);
    }
    put(d, names_function(d->speller->names, op_table[op].name));
    put(d, "(");
    put_operand(d, id, TIGHT_OR);
    for (size_t i = 0; i < count; i++) {
        if (op_of(graph, clauses[i]) == OP_INDEX) {
            put_generator(d, clauses[i], operand_of(graph, clauses[i], 2));
        } else {
            put(d, " if ");
            put_operand(d, clauses[i], TIGHT_OR);
        }
    }
    put(d, ")");
}

/* The language refuses an empty min or max, so a loop that may be empty makes one idle pass. */
static void spell_extreme(struct draft *d, enum op op, node_id index, node_id body)
{
    struct graph *graph = d->graph;
    node_id last = operand_of(graph, index, 2);
    put(d, names_function(d->speller->names, op == OP_LEAST ? "min" : "max"));
    put(d, "(");
    if (loop_passes(graph, index).low > 0) {
        put_operand(d, body, TIGHT_OR);
    } else {
        put(d, "if(");
        put_operand(d, index, TIGHT_SUM);
        put(d, " <= ");
        put_operand(d, last, TIGHT_SUM);
        put(d, ", ");
        put_operand(d, body, TIGHT_OR);
        put(d, ", ");
        put(d, names_number(d->speller->names, op == OP_LEAST ? INFINITY : -INFINITY));
        put(d, ")");
        last = node_binary(graph, OP_MAX, operand_of(graph, index, 1), last);
    }
    put_generator(d, index, last);
    put(d, ")");
}

static void put_infix(struct draft *d, node_id a, const char *sign, node_id b, enum tightness own)
{
    enum tightness left = own == TIGHT_PRODUCT ? TIGHT_NEGATIVE : own;
    put_piece(d, (struct piece){ .operand = a, .needs = left, .chains = own >= TIGHT_SUM });
    put(d, sign);
    put_operand(d, b, (enum tightness)(own + 1));
    d->form.tightness = own;
}

static bool is_either(const struct graph *graph, node_id id, enum op one, enum op other)
{
    return op_of(graph, id) == one || op_of(graph, id) == other;
}

/* b + c + a is exactly a + (b + c), with no brackets. */
static void spell_sum(struct draft *d, node_id a, node_id b)
{
    bool swap = is_either(d->graph, b, OP_ADD, OP_SUB) && !is_either(d->graph, a, OP_ADD, OP_SUB);
    put_infix(d, swap ? b : a, " + ", swap ? a : b, TIGHT_SUM);
}

static void spell_product(struct draft *d, node_id a, node_id b)
{
    struct graph *graph = d->graph;
    bool chain = is_either(graph, b, OP_MUL, OP_DIV);
    if (chain && is_const(graph, a) && fabs(log10(fabs(value_of(graph, a)))) <= 9) {
        /* Regrouping with a moderate constant changes only the rounding. */
        put_operand(d, a, TIGHT_NEGATIVE);
        put(d, "*");
        put_operand(d, b, TIGHT_PRODUCT);
        d->form.tightness = TIGHT_PRODUCT;
        return;
    }
    bool swap = chain && !is_either(graph, a, OP_MUL, OP_DIV);
    put_infix(d, swap ? b : a, "*", swap ? a : b, TIGHT_PRODUCT);
}

static void spell_comparison(struct draft *d, enum op op, node_id a, node_id b)
{
    static const char *const signs[][2] = {
        { " < ", " > " }, { " <= ", " >= " }, { " == ", " == " }, { " != ", " != " }
    };
    bool swap = is_const(d->graph, a);
    put_operand(d, swap ? b : a, TIGHT_SUM);
    put(d, signs[(op == OP_TIED ? OP_EQ : op) - OP_LT][swap]);
    put_operand(d, swap ? a : b, TIGHT_SUM);
    d->form.tightness = TIGHT_COMPARISON;
}

static void put_prefix(struct draft *d, const char *sign, node_id a, enum tightness own)
{
    put(d, sign);
    put_operand(d, a, (enum tightness)(own + 1));
    d->form.tightness = own;
}

static void spell_power(struct draft *d, node_id base, node_id exponent)
{
    bool plain = is_const(d->graph, exponent) && is_whole(d->graph, exponent);
    put_operand(d, base, TIGHT_ATOM);
    put(d, "^");
    put_operand(d, exponent, plain ? TIGHT_NEGATIVE : TIGHT_ATOM);
    d->form.tightness = TIGHT_POWER;
}

static void spell_polygamma(struct draft *d, size_t order, node_id a)
{
    struct speller *speller = d->speller;
    for (size_t next = speller->polygamma_names.count; next <= order; next++) {
        const char *wanted = next ? names_text(speller->names, "polygamma%zu", next) : "digamma";
        d->graph->failed |=
            !LIST_PUSH(&speller->polygamma_names, names_claim(speller->names, wanted));
    }
    if (order < speller->polygamma_names.count)
        put_call(d, speller->polygamma_names.items[order], &a, 1);
}

static void spell_operation(struct draft *d, const struct node *node)
{
    node_id a = node->operand[0];
    node_id b = node->operand[1];
    switch (node->op) {
    case OP_ADD:
        spell_sum(d, a, b);
        break;
    case OP_SUB:
        put_infix(d, a, " - ", b, TIGHT_SUM);
        break;
    case OP_MUL:
        spell_product(d, a, b);
        break;
    case OP_DIV:
        put_infix(d, a, "/", b, TIGHT_PRODUCT);
        break;
    case OP_NEG:
        put_prefix(d, "-", a, TIGHT_NEGATIVE);
        break;
    case OP_POW:
        spell_power(d, a, b);
        break;
    case OP_POWI:
        spell_power(d, a, node_const(d->graph, node->value));
        break;
    case OP_QUOTIENT:
        put(d, names_function(d->speller->names, "floor"));
        put(d, "(");
        put_infix(d, a, "/", b, TIGHT_PRODUCT);
        put(d, ")");
        d->form.tightness = TIGHT_ATOM;
        break;
    case OP_AND:
        put_infix(d, a, " and ", b, TIGHT_AND);
        break;
    case OP_OR:
        put_infix(d, a, " or ", b, TIGHT_OR);
        break;
    case OP_NOT:
        put_prefix(d, "not ", a, TIGHT_NOT);
        break;
    case OP_SELECT:
        put_call(d, "if", node->operand, MAX_OPERANDS);
        break;
    case OP_POLYGAMMA:
        spell_polygamma(d, (size_t)value_of(d->graph, a), b);
        break;
    default:
        if (op_table[node->op].traits & TRAIT_CALLABLE)
            put_call(d, names_function(d->speller->names, op_table[node->op].name), node->operand,
                     op_table[node->op].arity);
        else
            refuse(d, op_table[node->op].name);
    }
}

/* A position that is read as a number is plain arithmetic. */
static node_id as_arithmetic(struct graph *graph, node_id id)
{
    while (is_either(graph, id, OP_OFFSET, OP_STRIDE)) {
        const struct node node = *node_at(graph, id);
        id = node.op == OP_OFFSET
                 ? node_plus(graph, node.operand[0], node.value)
                 : node_add(graph, node_times(graph, node.value, node.operand[0]), node.operand[1]);
    }
    return id;
}

struct form spell_node(struct speller *speller, node_id id)
{
    struct graph *graph = &speller->problem->graph;
    struct draft d = { speller,
                       graph,
                       { .begin = speller->pieces.count, .tightness = TIGHT_ATOM } };
    id = as_arithmetic(graph, id);
    const struct node node = *node_at(graph, id);
    if (node.op == OP_CONST)
        spell_constant(&d, node.value);
    else if (node.op == OP_INDEX)
        d.form.mentions = put_index(&d, loop_bit(graph, id));
    else if (free_slot_of(graph, id) >= 0)
        d.form.mentions = put_index(&d, free_slot_of(graph, id));
    else if (node.op == OP_LOAD)
        spell_load(&d, node.operand[0], node.operand[1]);
    else if (node.op == OP_SUM || node.op == OP_PROD)
        spell_sum_or_product(&d, id);
    else if (is_reduction(node.op))
        spell_extreme(&d, node.op, node.operand[0], node.operand[1]);
    else if (node.op >= OP_LT && node.op <= OP_TIED)
        spell_comparison(&d, node.op, node.operand[0], node.operand[1]);
    else
        spell_operation(&d, &node);
    d.form.end = speller->pieces.count;
    return d.form;
}

void speller_free(struct speller *speller)
{
    if (!speller)
        return;
    free(speller->pieces.items);
    free((void *)speller->table_names);
    free((void *)speller->polygamma_names.items);
}
