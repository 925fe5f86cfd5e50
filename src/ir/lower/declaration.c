/* Lowers const, param and var: shapes, tables, bounds and guesses. */
#include "ir/analyse.h"
#include "ir/lower/lowering.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With `for` clauses, `position` is that of the element at the open loops' indices. */
struct layout {
    struct variable shape;
    node_id position;
};

static bool lower_constant(struct lowering *lowering, const struct ast *node, double *out)
{
    node_id value = NO_NODE;
    if (!lower_number(lowering, node, &value))
        return false;
    if (node_at(lowering->graph, value)->scope != ROOT_SCOPE)
        return fail_at(lowering->error, node->span, "this cannot depend on an index");
    return compute_constant(lowering, value, node->span, out);
}

static bool add_axis(struct lowering *lowering, struct variable *shape, double first, double last,
                     struct span span)
{
    double extent = last - first + 1;
    if (shape->rank == MAX_RANK)
        return fail_at(lowering->error, span, "an array has at most %d subscripts", MAX_RANK);
    if (extent < 1)
        return fail_at(lowering->error, span, "'%s' has no elements: this range is %s..%s",
                       shape->name, format_double(first).text, format_double(last).text);
    if (extent * shape->size > MAX_ELEMENTS)
        return fail_at(lowering->error, span, "'%s' is too large: the limit is %d elements",
                       shape->name, MAX_ELEMENTS);
    if (!is_whole_number(first) || !is_whole_number(last))
        return fail_at(lowering->error, span,
                       "an array's subscripts must be whole numbers, not %s..%s",
                       format_double(first).text, format_double(last).text);
    shape->first[shape->rank] = (int32_t)first;
    shape->extent[shape->rank++] = (uint32_t)extent;
    shape->size *= (uint32_t)extent;
    return true;
}

static bool add_written_axis(struct lowering *lowering, struct variable *shape,
                             const struct ast *axis)
{
    double first = 0;
    double last = 0;
    if (axis->kind == AST_RANGE)
        return lower_constant(lowering, axis->first, &first) &&
               lower_constant(lowering, axis->last, &last) &&
               add_axis(lowering, shape, first, last, axis->span);
    if (!lower_constant(lowering, axis, &last))
        return false;
    if (!(last >= 1) || last != floor(last))
        return fail_at(lowering->error, axis->span,
                       "a size must be a whole number of at least 1, but this is %s",
                       format_double(last).text);
    return add_axis(lowering, shape, 0, last - 1, axis->span);
}

static bool fail_indexed_form(struct lowering *lowering, struct span span, const char *message)
{
    error_set(lowering->error, ERROR_INPUT, span, "%s", message);
    error_hint(lowering->error, "the form is x[i, j] ... for i in 1..m for j in 1..n");
    return false;
}

static bool check_indexed_form(struct lowering *lowering, const struct statement *statement)
{
    for (const struct ast *clause = statement->clauses->first; clause; clause = clause->next) {
        if (clause->kind != AST_FOR)
            return fail_indexed_form(lowering, clause->span, "a declaration takes no filter");
        int uses = 0;
        for (const struct ast *axis = statement->head->first; axis; axis = axis->next)
            uses += axis->kind == AST_NAME && axis->name == clause->name;
        if (uses != 1 || statement->head->count != statement->clauses->count)
            return fail_indexed_form(lowering, statement->head->span,
                                     "the subscripts must be the indices of 'for', each once");
    }
    return true;
}

static bool lay_out_indexed(struct lowering *lowering, const struct statement *statement,
                            struct layout *layout)
{
    struct graph *graph = lowering->graph;
    struct terms terms;
    node_id steps[MAX_RANK] = { NO_NODE };
    if (!check_indexed_form(lowering, statement) ||
        !open_clauses(lowering, statement->clauses, &terms))
        return false;
    if (!terms.body)
        return fail_at(lowering->error, statement->clauses->span, "'%s' has no elements",
                       layout->shape.name);
    for (const struct ast *axis = statement->head->first; axis; axis = axis->next) {
        node_id loop = slot_at(lowering, axis->slot)->node;
        struct interval range = node_at(graph, loop)->range;
        if (!is_const(graph, operand_of(graph, loop, 1)) ||
            !is_const(graph, operand_of(graph, loop, 2)))
            return fail_indexed_form(lowering, statement->clauses->span,
                                     "an array's ranges cannot depend on one another");
        if (!add_axis(lowering, &layout->shape, range.low, range.high, axis->span))
            return false;
        steps[layout->shape.rank - 1] = node_plus(graph, loop, -range.low);
    }
    layout->position = position_in(graph, &layout->shape, steps);
    return true;
}

/* Begins the statement, and leaves its loops open. */
static bool lay_out(struct lowering *lowering, const struct declared *declared,
                    struct layout *layout)
{
    const struct statement *statement = declared->statement;
    *layout = (struct layout){
        .shape = { .name = (char *)declared->name->spelling, .size = 1, .span = declared->span }
    };
    if (!statement)
        return true;
    if (!begin_statement(lowering, declared))
        return false;
    if (statement->clauses)
        return lay_out_indexed(lowering, statement, layout);
    for (const struct ast *axis = statement->head->first; axis; axis = axis->next) {
        if (!add_written_axis(lowering, &layout->shape, axis))
            return false;
    }
    return true;
}

static bool fill_from_list(struct lowering *lowering, const struct ast *list,
                           const struct variable *shape, int axis, double **next)
{
    if (axis == shape->rank) {
        if (list->kind == AST_LIST)
            return fail_at(lowering->error, list->span, "expected a number, since '%s' has %d %s",
                           shape->name, axis, axis == 1 ? "subscript" : "subscripts");
        return lower_constant(lowering, list, (*next)++);
    }
    if (list->kind != AST_LIST)
        return fail_at(lowering->error, list->span, "expected a row of %u, in [ and ]",
                       shape->extent[axis]);
    if (list->count != shape->extent[axis])
        return fail_at(lowering->error, list->span, "'%s' needs %u entries here, not %u",
                       shape->name, shape->extent[axis], list->count);
    for (const struct ast *entry = list->first; entry; entry = entry->next) {
        if (!fill_from_list(lowering, entry, shape, axis + 1, next))
            return false;
    }
    return true;
}

static bool fill_from_table(struct lowering *lowering, const struct array *table,
                            const struct variable *shape, struct span span, double *out)
{
    const struct graph *graph = lowering->graph;
    if (same_extents(&table->shape, shape)) {
        memcpy(out, table_of(graph, node_at(graph, table->data))->values,
               shape->size * sizeof *out);
        return true;
    }
    struct text shapes = { 0 };
    describe_shape(&table->shape, &shapes);
    text_add(&shapes, " does not have the shape of ");
    describe_shape(shape, &shapes);
    error_set(lowering->error, ERROR_INPUT, span, "%s", text_or_excuse(&shapes));
    text_free(&shapes);
    return false;
}

/* A value for each element: from a table, from a formula of the indices, or one for all. */
static bool fill(struct lowering *lowering, const struct ast *node, const struct layout *layout,
                 double *out)
{
    const struct variable *shape = &layout->shape;
    struct value value;
    if (node->kind == AST_LIST)
        return fill_from_list(lowering, node, shape, 0, &out);
    if (!lower_value(lowering, node, &value))
        return false;
    if (value.kind == VALUE_ARRAY)
        return fill_from_table(lowering, value.array, shape, node->span, out);
    if (!expect_number(lowering, value, node->span))
        return false;
    if (node_at(lowering->graph, value.node)->scope != ROOT_SCOPE)
        return compute_scattered(lowering, lowering->context.loop, layout->position, value.node,
                                 shape->size, node->span, out);
    if (!compute_constant(lowering, value.node, node->span, out))
        return false;
    for (uint32_t k = 1; k < shape->size; k++)
        out[k] = out[0];
    return true;
}

static bool give_value(struct lowering *lowering, struct declared *declared, struct value value)
{
    struct value *kept = ARENA_NEW(&lowering->outline->syntax.arena, struct value, 1);
    if (!kept || lowering->graph->failed)
        return fail_memory(lowering->error);
    *kept = value;
    declared->value = kept;
    return true;
}

static bool give_array(struct lowering *lowering, struct declared *declared, struct array array)
{
    struct array *kept = ARENA_NEW(&lowering->outline->syntax.arena, struct array, 1);
    if (!kept)
        return fail_memory(lowering->error);
    *kept = array;
    return give_value(lowering, declared, (struct value){ .kind = VALUE_ARRAY, .array = kept });
}

static bool lower_table(struct lowering *lowering, struct declared *declared,
                        const struct layout *layout)
{
    if (!spend_on_table(lowering, layout->shape.size, declared->span))
        return false;
    double *values = ALLOCATE(double, layout->shape.size);
    bool lowered = (values || fail_memory(lowering->error)) &&
                   fill(lowering, declared->statement->value, layout, values);
    node_id table = lowered ? node_table(lowering->graph, values, layout->shape.size) : NO_NODE;
    free(values);
    return lowered &&
           give_array(lowering, declared, (struct array){ .shape = layout->shape, .data = table });
}

bool lower_const(struct lowering *lowering, struct declared *declared)
{
    const struct ast *written = declared->statement->value;
    struct layout layout;
    struct value value;
    if (!lay_out(lowering, declared, &layout))
        return false;
    bool takes_shape = layout.shape.rank == 0;
    for (const struct ast *row = written; takes_shape && row->kind == AST_LIST; row = row->first) {
        if (!add_axis(lowering, &layout.shape, 0, row->count - 1, row->span))
            return false;
    }
    if (layout.shape.rank > 0)
        return lower_table(lowering, declared, &layout);
    return lower_value(lowering, written, &value) &&
           (value.kind == VALUE_ARRAY || fold_if_closed(lowering, &value.node, written->span)) &&
           give_value(lowering, declared, value);
}

static struct value scalar_of(struct graph *graph, node_id input, size_t position)
{
    return number_value(node_binary(graph, OP_LOAD, input, node_const(graph, (double)position)));
}

bool lower_params(struct lowering *lowering)
{
    struct problem *problem = lowering->problem;
    const declared_list *statements = &lowering->outline->statements;
    uint32_t count = 0;
    for (size_t k = 0; k < statements->count; k++)
        count += statements->items[k]->kind == STATEMENT_PARAM;
    problem->params = ALLOCATE(double, count);
    if (!problem->params)
        return fail_memory(lowering->error);

    for (size_t k = 0; k < statements->count; k++) {
        struct declared *param = statements->items[k];
        size_t position = problem->param_names.count;
        if (param->kind != STATEMENT_PARAM)
            continue;
        if (!LIST_PUSH(&problem->param_names, strdup(param->name->spelling)) ||
            !problem->param_names.items[position])
            return fail_memory(lowering->error);
        if (!begin_statement(lowering, param) ||
            !lower_constant(lowering, param->statement->value, &problem->params[position]))
            return false;
        lowering->graph->span = param->span;
        node_id input = node_input(lowering->graph, INPUT_PARAMS, count);
        if (!give_value(lowering, param, scalar_of(lowering->graph, input, position)))
            return false;
    }
    return true;
}

static bool add_variable(struct lowering *lowering, const struct declared *declared)
{
    struct problem *problem = lowering->problem;
    struct layout layout;
    if (!lay_out(lowering, declared, &layout))
        return false;
    struct variable variable = layout.shape;
    lowering->left.variables -= variable.size;
    if (lowering->left.variables < 0)
        return fail_at(lowering->error, declared->span, "there are more than %d variables",
                       MAX_ELEMENTS);
    variable.offset = problem->variable_count;
    variable.name = strdup(variable.name);
    if (!variable.name || !LIST_PUSH(&problem->variables, variable)) {
        free(variable.name);
        return fail_memory(lowering->error);
    }
    problem->variable_count += variable.size;
    return true;
}

static bool check_scalar(struct lowering *lowering, const struct statement *statement,
                         uint32_t position)
{
    const struct problem *problem = lowering->problem;
    double lower = problem->lower[position];
    double upper = problem->upper[position];
    double guess = problem->guess[position];
    bool bounds_hold =
        !statement->lower || (lower <= upper && lower < INFINITY && upper > -INFINITY);
    if (bounds_hold && (!statement->value || (isfinite(guess) && guess >= lower && guess <= upper)))
        return true;

    struct text name = { 0 };
    problem_scalar_name(problem, position, &name);
    if (!bounds_hold)
        error_set(lowering->error, ERROR_INPUT,
                  (struct span){ statement->lower->span.begin, statement->upper->span.end },
                  "no number lies within the bounds of %s, [%s, %s]", text_or_excuse(&name),
                  format_double(lower).text, format_double(upper).text);
    else if (!isfinite(guess))
        error_set(lowering->error, ERROR_INPUT, statement->value->span,
                  "the guess for %s is %s, but must be finite", text_or_excuse(&name),
                  format_double(guess).text);
    else
        error_set(lowering->error, ERROR_INPUT, statement->value->span,
                  "the guess for %s is %s, which is outside its bounds, [%s, %s]",
                  text_or_excuse(&name), format_double(guess).text, format_double(lower).text,
                  format_double(upper).text);
    text_free(&name);
    return false;
}

static bool check_bounds_form(struct lowering *lowering, const struct statement *statement,
                              const struct variable *variable)
{
    if (statement->lower->kind != AST_LIST || statement->upper->kind != AST_LIST ||
        variable->size != 2)
        return true;
    error_set(lowering->error, ERROR_INPUT,
              (struct span){ statement->lower->span.begin, statement->upper->span.end },
              "these can be read as a pair for each element, or as lower and upper bounds");
    error_hint(lowering->error, "name the two tables with 'const', and write 'in [lower, upper]'");
    return false;
}

static bool fill_variable(struct lowering *lowering, const struct declared *declared,
                          const struct variable *variable)
{
    const struct statement *statement = declared->statement;
    struct problem *problem = lowering->problem;
    uint32_t offset = variable->offset;
    struct layout layout;
    for (uint32_t k = offset; k < offset + variable->size; k++) {
        problem->lower[k] = -INFINITY;
        problem->upper[k] = INFINITY;
        problem->guess[k] = NAN;
    }
    if (!statement)
        return true;
    if (!lay_out(lowering, declared, &layout) ||
        (statement->value && !fill(lowering, statement->value, &layout, problem->guess + offset)))
        return false;
    if (statement->lower && !check_bounds_form(lowering, statement, variable))
        return false;
    if (statement->lower && (!fill(lowering, statement->lower, &layout, problem->lower + offset) ||
                             !fill(lowering, statement->upper, &layout, problem->upper + offset)))
        return false;
    for (uint32_t k = offset; k < offset + variable->size; k++) {
        if (!check_scalar(lowering, statement, k))
            return false;
    }
    return true;
}

bool lower_variables(struct lowering *lowering)
{
    struct problem *problem = lowering->problem;
    const declared_list *variables = &lowering->outline->variables;
    for (size_t k = 0; k < variables->count; k++) {
        if (!add_variable(lowering, variables->items[k]))
            return false;
    }
    problem->input = node_input(lowering->graph, INPUT_VARIABLES, problem->variable_count);
    problem->lower = ALLOCATE(double, problem->variable_count);
    problem->upper = ALLOCATE(double, problem->variable_count);
    problem->guess = ALLOCATE(double, problem->variable_count);
    if (!problem->lower || !problem->upper || !problem->guess)
        return fail_memory(lowering->error);

    for (size_t k = 0; k < variables->count; k++) {
        struct declared *declared = variables->items[k];
        const struct variable *variable = &problem->variables.items[k];
        lowering->graph->span = declared->span;
        bool given = variable->rank > 0
                         ? give_array(lowering, declared,
                                      (struct array){ *variable, problem->input, true, NO_NODE })
                         : give_value(lowering, declared,
                                      scalar_of(lowering->graph, problem->input, variable->offset));
        if (!given || !fill_variable(lowering, declared, variable))
            return false;
    }
    return true;
}
