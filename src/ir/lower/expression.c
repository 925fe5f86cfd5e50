/* Lowers operators, names and conditions. */
#include "ir/lower/lowering.h"
#include "ir/ops.h"

#include <math.h>

bool expect_number(struct lowering *lowering, struct value value, struct span span)
{
    if (value.kind == VALUE_NUMBER)
        return true;
    if (value.kind == VALUE_CONDITION) {
        error_set(lowering->error, ERROR_INPUT, span, "expected a number, not a condition");
        error_hint(lowering->error, "write if(condition, 1, 0) to count it");
    } else {
        const char *name = value.array->shape.name;
        error_set(lowering->error, ERROR_INPUT, span, "expected a number, but '%s' is an array",
                  name);
        error_hint(lowering->error, "give it a subscript, as in sum(%s[i]^2 for i in ...)", name);
    }
    return false;
}

written_id transcribe(struct lowering *lowering, struct written entry, const char *spelling)
{
    entry.span = lowering->graph->span;
    lowering->last_written = transcript_add(&lowering->problem->transcript, entry, spelling);
    lowering->graph->failed |= !lowering->last_written;
    return lowering->last_written;
}

bool lower_number(struct lowering *lowering, const struct ast *node, node_id *out)
{
    struct value value;
    if (!lower_value(lowering, node, &value) || !expect_number(lowering, value, node->span))
        return false;
    *out = value.node;
    return true;
}

bool lower_condition(struct lowering *lowering, const struct ast *node, struct value *out)
{
    if (!lower_value(lowering, node, out))
        return false;
    if (out->kind == VALUE_CONDITION)
        return true;
    error_set(lowering->error, ERROR_INPUT, node->span, "expected a condition, not %s",
              out->kind == VALUE_ARRAY ? "an array" : "a number");
    error_hint(lowering->error, "compare it, as in x != 0");
    return false;
}

void assume(struct lowering *lowering, node_id condition)
{
    lowering->context.condition = node_and(lowering->graph, lowering->context.condition, condition);
}

static struct value negated(struct graph *graph, struct value condition)
{
    return (struct value){ .kind = VALUE_CONDITION,
                           .node = node_unary(graph, OP_NOT, condition.node),
                           .when_true = condition.when_false,
                           .when_false = condition.when_true };
}

static struct value joined(struct graph *graph, enum op op, struct value a, struct value b)
{
    enum op dual = op == OP_AND ? OP_OR : OP_AND;
    return (struct value){ .kind = VALUE_CONDITION,
                           .node = node_binary(graph, op, a.node, b.node),
                           .when_true = node_binary(graph, op, a.when_true, b.when_true),
                           .when_false = node_binary(graph, dual, a.when_false, b.when_false) };
}

static struct value condition_value(struct lowering *lowering, node_id node)
{
    struct value value = { .kind = VALUE_CONDITION,
                           .node = node,
                           .when_true = lowering->one,
                           .when_false = lowering->one };
    if (!is_lane_or_param(lowering->graph, node)) {
        value.when_true = node;
        value.when_false = node_unary(lowering->graph, OP_NOT, node);
    }
    return value;
}

static enum op op_of_link(enum link link)
{
    static const enum op ops[] = {
        [LINK_PLUS] = OP_ADD, [LINK_MINUS] = OP_SUB,  [LINK_TIMES] = OP_MUL, [LINK_BESIDE] = OP_MUL,
        [LINK_OVER] = OP_DIV, [LINK_MODULO] = OP_MOD, [LINK_LT] = OP_LT,     [LINK_LE] = OP_LE,
        [LINK_GT] = OP_LT,    [LINK_GE] = OP_LE,      [LINK_EQ] = OP_EQ,     [LINK_NE] = OP_NE
    };
    return ops[link];
}

static node_id apply_link(struct graph *graph, enum link link, node_id a, node_id b)
{
    bool swapped = link == LINK_GT || link == LINK_GE;
    return node_binary(graph, op_of_link(link), swapped ? b : a, swapped ? a : b);
}

static const char *sign_before(const struct lowering *lowering, const struct ast *operand,
                               enum op op)
{
    if (op == OP_POW)
        return character_before(lowering->outline->text, operand->span) == '*' ? "**" : "^";
    return op == OP_MOD ? "%" : op_table[op].name;
}

static bool lower_arithmetic(struct lowering *lowering, const struct ast *chain, struct value *out)
{
    if (!lower_number(lowering, chain->first, &out->node))
        return false;
    out->written = lowering->last_written;
    for (const struct ast *child = chain->first->next; child; child = child->next) {
        node_id operand = NO_NODE;
        if (!lower_number(lowering, child, &operand))
            return false;
        lowering->graph->span = (struct span){ chain->first->span.begin, child->span.end };
        enum op op = chain->kind == AST_POWER ? OP_POW : op_of_link(child->link);
        struct written entry = { .form = WRITTEN_OPERATOR,
                                 .op = (uint8_t)op,
                                 .operand = { out->node, operand },
                                 .source = { out->written, lowering->last_written } };
        entry.result = out->node = node_binary(lowering->graph, op, out->node, operand);
        out->written = transcribe(lowering, entry, sign_before(lowering, child, op));
    }
    return true;
}

/* Each part is reached only if those before it leave the outcome open. */
static bool lower_comparison(struct lowering *lowering, const struct ast *chain, struct value *out)
{
    struct graph *graph = lowering->graph;
    node_id left = NO_NODE;
    node_id right = NO_NODE;
    if (!lower_number(lowering, chain->first, &left))
        return false;
    *out = condition_value(lowering, lowering->one);
    for (const struct ast *child = chain->first->next; child && out->node != lowering->zero;
         child = child->next, left = right) {
        if (!lower_number(lowering, child, &right))
            return false;
        graph->span = chain->span;
        struct value part = condition_value(lowering, apply_link(graph, child->link, left, right));
        *out = joined(graph, OP_AND, *out, part);
        if (child->next)
            assume(lowering, part.when_true);
    }
    return true;
}

static bool lower_logic(struct lowering *lowering, const struct ast *chain, struct value *out)
{
    bool is_and = chain->kind == AST_AND;
    node_id decided = is_and ? lowering->zero : lowering->one;
    *out = condition_value(lowering, is_and ? lowering->one : lowering->zero);
    for (const struct ast *child = chain->first; child && out->node != decided;
         child = child->next) {
        struct value part;
        if (!lower_condition(lowering, child, &part))
            return false;
        lowering->graph->span = chain->span;
        *out = joined(lowering->graph, is_and ? OP_AND : OP_OR, *out, part);
        if (child->next)
            assume(lowering, is_and ? part.when_true : part.when_false);
    }
    return true;
}

static bool lower_branch(struct lowering *lowering, const struct ast *branch, node_id known,
                         struct written *choice, int side)
{
    node_id outer = lowering->context.condition;
    assume(lowering, known);
    bool lowered = lower_number(lowering, branch, &choice->operand[side]);
    choice->source[side] = lowering->last_written;
    lowering->context.condition = outer;
    return lowered;
}

bool lower_choice(struct lowering *lowering, const struct ast *call, struct value *out)
{
    struct value condition;
    struct written choice = { .form = WRITTEN_CHOICE,
                              .operand = { lowering->zero, lowering->zero } };
    if (!lower_condition(lowering, call->first, &condition))
        return false;
    if (condition.node != lowering->zero &&
        !lower_branch(lowering, call->first->next, condition.when_true, &choice, 0))
        return false;
    if (condition.node != lowering->one &&
        !lower_branch(lowering, call->last, condition.when_false, &choice, 1))
        return false;
    lowering->graph->span = call->span;
    choice.result =
        node_select(lowering->graph, condition.node, choice.operand[0], choice.operand[1]);
    *out = number_value(choice.result);
    out->written = transcribe(lowering, choice, "");
    return true;
}

static struct value literal_value(struct lowering *lowering, double number)
{
    struct value value = number_value(node_const(lowering->graph, number));
    if (isinf(number))
        value.written = transcribe(
            lowering, (struct written){ .form = WRITTEN_INFINITY, .result = value.node }, "");
    return value;
}

static bool lower_name(struct lowering *lowering, const struct ast *node, struct value *out)
{
    if (node->meaning == MEANS_BUILTIN) {
        double constant = 0;
        (void)builtin_constant(node->name->text, &constant);
        *out = literal_value(lowering, constant);
    } else if (node->meaning != MEANS_DECLARED) {
        *out = *slot_at(lowering, node->slot);
    } else if (node->name->declared->kind == STATEMENT_DEFINITION) {
        return lower_definition(lowering, node->name->declared, NULL, out);
    } else if (node->name->declared->kind == STATEMENT_DATA) {
        return lower_column(lowering, node, out);
    } else {
        *out = *node->name->declared->value;
    }
    return true;
}

static bool lower_subscripted(struct lowering *lowering, const struct ast *node, struct value *out)
{
    if (!lower_name(lowering, node, out))
        return false;
    if (out->kind != VALUE_ARRAY) {
        const char *name = node->name->text;
        error_set(lowering->error, ERROR_INPUT, node->span, "'%s' is not an array", name);
        error_hint(lowering->error, "an array is declared with its size, as in 'var %s[10]'", name);
        return false;
    }
    const struct array *array = out->array;
    *out = number_value(NO_NODE);
    if (!lower_element(lowering, node, array, &out->node))
        return false;
    lowering->graph->span = node->span;
    out->written =
        transcribe(lowering, (struct written){ .form = WRITTEN_ELEMENT, .result = out->node },
                   node->name->spelling);
    return true;
}

static bool lower_by_kind(struct lowering *lowering, const struct ast *node, struct value *out)
{
    struct graph *graph = lowering->graph;
    switch (node->kind) {
    case AST_NUMBER:
        *out = literal_value(lowering, node->number);
        return true;
    case AST_NAME:
        return lower_name(lowering, node, out);
    case AST_ELEMENT:
        return lower_subscripted(lowering, node, out);
    case AST_CALL:
        return lower_call(lowering, node, out);
    case AST_ACTIVATED:
        *out = number_value(activation_argument(lowering));
        return true;
    case AST_NEGATE:
        if (!lower_number(lowering, node->first, &out->node))
            return false;
        graph->span = node->span;
        out->node = node_neg(graph, out->node);
        out->written = transcribe(lowering,
                                  (struct written){ .form = WRITTEN_NEGATION,
                                                    .result = out->node,
                                                    .source = { lowering->last_written } },
                                  "");
        return true;
    case AST_NOT:
        if (!lower_condition(lowering, node->first, out))
            return false;
        *out = negated(graph, *out);
        return true;
    case AST_POWER:
    case AST_SUM:
    case AST_PRODUCT:
        return lower_arithmetic(lowering, node, out);
    case AST_COMPARISON:
        return lower_comparison(lowering, node, out);
    case AST_AND:
    case AST_OR:
        return lower_logic(lowering, node, out);
    default:
        error_set(lowering->error, ERROR_INPUT, node->span, "a table cannot stand here");
        error_hint(lowering->error, "name it with 'const', or group with ( and )");
        return false;
    }
}

bool spend_steps(struct lowering *lowering, double steps, struct span span)
{
    const struct graph *graph = lowering->graph;
    lowering->left.steps -= steps;
    if (lowering->left.steps >= 0 && graph->nodes.count <= MAX_FORMULA_NODES &&
        graph->walked <= lowering->left.checks)
        return true;
    error_set(lowering->error, ERROR_INPUT, span,
              "the formula grows too large here, once its definitions and derivatives are "
              "written out");
    error_hint(lowering->error, "write repeated terms as a sum over an index");
    return false;
}

bool lower_value(struct lowering *lowering, const struct ast *node, struct value *out)
{
    struct graph *graph = lowering->graph;
    if (graph->failed)
        return fail_memory(lowering->error);
    if (lowering->depth == MAX_CALL_NESTING)
        return fail_at(lowering->error, node->span,
                       "calls and expressions are nested more than %d deep here", MAX_CALL_NESTING);
    if (!spend_steps(lowering, 1, node->span))
        return false;

    node_id condition = lowering->context.condition;
    *out = number_value(NO_NODE);
    graph->span = node->span;
    lowering->depth++;
    bool lowered = lower_by_kind(lowering, node, out);
    lowering->depth--;
    lowering->last_written = out->written;
    lowering->context.condition = condition;
    return lowered;
}
