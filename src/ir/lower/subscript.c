/* Makes subscripts and the ends of ranges exactly whole, and checks that elements exist. */
#include "ir/analyse.h"
#include "ir/lower/witness.h"
#include "support/number.h"

#include <math.h>

#define MAX_FRACTION_DEPTH 8 /* Anything deeper is tabulated. */
#define MAX_DENOMINATOR 65536

/* A whole node over a positive constant. `top` is NO_NODE where there is no such form. */
struct fraction {
    node_id top;
    double bottom;
};

static struct fraction fraction_of_constant(struct graph *graph, double value)
{
    for (int bottom = 1; bottom <= MAX_DENOMINATOR; bottom *= 2) {
        if (is_whole_number(value * bottom))
            return (struct fraction){ node_const(graph, value * bottom), bottom };
    }
    return (struct fraction){ 0 };
}

static struct fraction combine(struct graph *graph, enum op op, struct fraction a,
                               struct fraction b)
{
    node_id bottom = node_const(graph, a.bottom);
    switch (op) {
    case OP_NEG:
    case OP_ABS:
        return (struct fraction){ node_unary(graph, op, a.top), a.bottom };
    case OP_FLOOR:
        return (struct fraction){ node_binary(graph, OP_QUOTIENT, a.top, bottom), 1 };
    case OP_CEIL:
        return (struct fraction){
            node_binary(graph, OP_QUOTIENT, node_plus(graph, a.top, a.bottom - 1), bottom), 1
        };
    case OP_ADD:
    case OP_SUB:
        return (struct fraction){ node_binary(graph, op, node_times(graph, b.bottom, a.top),
                                              node_times(graph, a.bottom, b.top)),
                                  a.bottom * b.bottom };
    case OP_MUL:
        return (struct fraction){ node_mul(graph, a.top, b.top), a.bottom * b.bottom };
    case OP_DIV:
        if (!is_const(graph, b.top) || value_of(graph, b.top) <= 0)
            return (struct fraction){ 0 };
        return (struct fraction){ node_times(graph, b.bottom, a.top),
                                  a.bottom * value_of(graph, b.top) };
    default:
        return (struct fraction){ 0 };
    }
}

static struct fraction fraction_of(struct graph *graph, node_id id, int depth)
{
    const struct node node = *node_at(graph, id);
    struct fraction none = { 0 };
    if (node.type == TYPE_WHOLE)
        return (struct fraction){ id, 1 };
    if (node.op == OP_CONST)
        return fraction_of_constant(graph, node.value);
    if (depth == MAX_FRACTION_DEPTH || !node.operand[0])
        return none;
    struct fraction a = fraction_of(graph, node.operand[0], depth + 1);
    if (node.op == OP_MARK || !a.top)
        return a;
    struct fraction b = node.operand[1] ? fraction_of(graph, node.operand[1], depth + 1) : a;
    struct fraction result = b.top ? combine(graph, node.op, a, b) : none;
    return result.top && is_whole(graph, result.top) && result.bottom <= MAX_DENOMINATOR ? result
                                                                                         : none;
}

/* Asks whether `fault` holds anywhere that the text is reached. */
static bool ask_where_reached(struct lowering *lowering, struct question *question,
                              struct witness *witness)
{
    question->loop = lowering->context.loop;
    question->condition = lowering->context.condition;
    if (question->fault != lowering->zero)
        lowering->reliance |= RELIES_ON_REACH;
    if (!find_witness(lowering, question, witness))
        return false;
    lowering->blames_reach = witness->found;
    return true;
}

static bool check_whole(struct lowering *lowering, node_id value, node_id not_whole,
                        const char *role, struct span span)
{
    struct question question = { .fault = not_whole, .shown = { value }, .span = span };
    struct witness witness;
    if (!ask_where_reached(lowering, &question, &witness))
        return false;
    if (!witness.found)
        return true;
    double shown = witness.shown[0];
    struct text found = { 0 };
    text_add(&found, isnan(shown) ? "is not" : "is ");
    text_add(&found, isnan(shown) ? "" : format_double(shown).text);
    describe_witness(lowering, question.loop, &witness, &found);
    bool too_large = fabs(shown) > MAX_WHOLE;
    error_set(lowering->error, ERROR_INPUT, span, "%s must be a whole number%s, but this %s", role,
              too_large ? " of at most 2147483647" : "", text_or_excuse(&found));
    if (!too_large)
        error_hint(lowering->error, "round it with floor, ceil or round");
    text_free(&found);
    return false;
}

bool lower_whole(struct lowering *lowering, const struct ast *node, const char *role, node_id *out)
{
    struct graph *graph = lowering->graph;
    node_id value = NO_NODE;
    node_id not_whole = NO_NODE;
    if (!lower_number(lowering, node, &value))
        return false;
    *out = value;
    if (is_whole(graph, value))
        return true;
    if (is_lane_or_param(graph, value)) {
        error_set(lowering->error, ERROR_INPUT, node->span,
                  "%s cannot depend on a variable, a param or the data", role);
        error_hint(lowering->error, "declare a size with 'const', as in 'const n = 10'");
        return false;
    }

    struct fraction fraction = fraction_of(graph, value, 0);
    if (fraction.top) {
        node_id bottom = node_const(graph, fraction.bottom);
        *out = fraction.bottom == 1 ? fraction.top
                                    : node_binary(graph, OP_QUOTIENT, fraction.top, bottom);
        not_whole = node_binary(graph, OP_NE, node_binary(graph, OP_MOD, fraction.top, bottom),
                                lowering->zero);
    } else if (node_at(graph, value)->flags & NODE_SYMBOLIC) {
        return fail_at(lowering->error, node->span,
                       "%s must be a whole number of at most 2147483647 for a row of any length",
                       role);
    } else if (!tabulate_whole(lowering, value, node->span, out, &not_whole)) {
        return false;
    }
    return check_whole(lowering, value, not_whole, role, node->span);
}

void describe_shape(const struct variable *shape, struct text *out)
{
    text_add(out, shape->name);
    for (int axis = 0; axis < shape->rank && shape->size > 0; axis++)
        text_printf(out, "%s%d..%lld%s", axis ? ", " : "[", (int)shape->first[axis],
                    (long long)shape->first[axis] + shape->extent[axis] - 1,
                    axis + 1 == shape->rank ? "]" : "");
}

bool same_extents(const struct variable *a, const struct variable *b)
{
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = a->extent[axis] == b->extent[axis];
    return same;
}

node_id last_subscript(struct graph *graph, const struct array *array, int axis)
{
    double first = array->shape.first[axis];
    return array->columns ? node_plus(graph, array->columns, -1)
                          : node_const(graph, first + array->shape.extent[axis] - 1);
}

node_id position_in(struct graph *graph, const struct variable *shape, const node_id *steps)
{
    node_id position = steps[0];
    for (int axis = 1; axis < shape->rank; axis++)
        position = node_with_value(graph, OP_STRIDE, position, steps[axis], shape->extent[axis]);
    return position;
}

node_id load_element(struct graph *graph, const struct array *array, const node_id *steps)
{
    node_id position = position_in(graph, &array->shape, steps);
    if (array->among_variables)
        position = node_with_value(graph, OP_OFFSET, position, NO_NODE, array->shape.offset);
    return node_binary(graph, OP_LOAD, array->data, position);
}

static bool fail_out_of_range(struct lowering *lowering, const struct array *array,
                              const struct question *question, const struct witness *witness)
{
    struct text text = { 0 };
    text_add(&text, array->shape.name);
    for (int axis = 0; axis < array->shape.rank; axis++)
        text_printf(&text, "%s%s", axis ? ", " : "[",
                    isnan(witness->shown[axis]) ? "?"
                                                : format_double(witness->shown[axis] + 0.0).text);
    text_add(&text, "] is out of range");
    describe_witness(lowering, question->loop, witness, &text);
    error_set(lowering->error, ERROR_INPUT, question->span, "%s", text_or_excuse(&text));
    text_free(&text);

    describe_shape(&array->shape, &text);
    if (array->columns)
        text_printf(&text, "[0..%s-1]", lowering->index_names[0]);
    error_hint(lowering->error, "its elements are %s", text_or_excuse(&text));
    text_free(&text);
    return false;
}

/* Kernels compute both sides of a branch, so a subscript that only a condition or an empty inner
 * loop keeps in range is clamped as well. So is one that is checked for only some row lengths. */
static bool check_axis(struct lowering *lowering, const struct array *array, int axis,
                       struct question *question, node_id *step)
{
    struct graph *graph = lowering->graph;
    node_id subscript = question->shown[axis];
    double first = array->shape.first[axis];
    node_id low = node_const(graph, first);
    node_id high = last_subscript(graph, array, axis);
    bool ends_there =
        op_of(graph, subscript) == OP_INDEX && operand_of(graph, subscript, 2) == high;
    node_id above = ends_there ? lowering->zero : node_binary(graph, OP_LT, high, subscript);
    question->fault = node_binary(graph, OP_OR, node_binary(graph, OP_LT, subscript, low), above);
    question->loop = node_at(graph, subscript)->scope;
    question->condition = lowering->one;

    bool symbolic =
        (node_at(graph, question->fault)->flags | node_at(graph, question->loop)->flags) &
        NODE_SYMBOLIC;
    struct witness witness = { .found = question->fault != lowering->zero };
    if (!symbolic && !find_witness(lowering, question, &witness))
        return false;
    if (witness.found) {
        if (!ask_where_reached(lowering, question, &witness))
            return false;
        if (witness.found)
            return fail_out_of_range(lowering, array, question, &witness);
        subscript = node_binary(graph, OP_MIN, node_binary(graph, OP_MAX, subscript, low), high);
    }
    *step = node_plus(graph, subscript, -first);
    return is_whole(graph, *step) ||
           fail_at(lowering->error, question->span, "this subscript's arithmetic is too large");
}

bool lower_element(struct lowering *lowering, const struct ast *element, const struct array *array,
                   node_id *out)
{
    int rank = array->shape.rank;
    if (element->count != (uint32_t)rank)
        return fail_at(lowering->error, element->span, "'%s' takes %d subscript%s, not %u",
                       element->name->text, rank, rank == 1 ? "" : "s", element->count);
    struct question question = { .in_table = !array->columns, .span = element->span };
    node_id steps[MAX_RANK] = { NO_NODE };
    int axis = 0;
    for (const struct ast *subscript = element->first; subscript; subscript = subscript->next) {
        if (!lower_whole(lowering, subscript, "a subscript", &question.shown[axis++]))
            return false;
    }
    lowering->graph->span = element->span;
    for (axis = 0; axis < rank; axis++) {
        if (!check_axis(lowering, array, axis, &question, &steps[axis]))
            return false;
    }
    *out = load_element(lowering->graph, array, steps);
    return true;
}
