/* Lowers `data`, `for row in data` and `fit`. */
#include "ir/fit_terms.h"
#include "ir/lower/lowering.h"

#include <math.h>
#include <string.h>

static bool add_column(struct lowering *lowering, struct declared *declared)
{
    struct problem *problem = lowering->problem;
    const struct statement *statement = declared->statement;
    struct data_column added = { .number = statement->value
                                               ? (uint32_t)fmin(statement->value->number, MAX_WHOLE)
                                               : 0,
                                 .used = declared->reached,
                                 .place = declared->column = problem->used_columns,
                                 .span = statement->span };
    if (!LIST_PUSH(&problem->columns, added))
        return fail_memory(lowering->error);
    problem->used_columns += added.used;

    struct data_column *column = &problem->columns.items[problem->columns.count - 1];
    struct span quoted = statement->header;
    column->name = strdup(declared->name->spelling);
    if (quoted.end)
        column->header =
            strndup(lowering->outline->text + quoted.begin + 1, quoted.end - quoted.begin - 2);
    return (column->name && (column->header || !quoted.end)) || fail_memory(lowering->error);
}

bool lower_columns(struct lowering *lowering)
{
    const declared_list *statements = &lowering->outline->statements;
    for (size_t k = 0; k < statements->count; k++)
        if (statements->items[k]->kind == STATEMENT_DATA &&
            !add_column(lowering, statements->items[k]))
            return false;
    return true;
}

bool lower_column(struct lowering *lowering, const struct ast *name, struct value *out)
{
    struct graph *graph = lowering->graph;
    node_id row = lowering->context.row;
    if (!row) {
        error_set(lowering->error, ERROR_INPUT, name->span,
                  "'%s' is a column of data, so has a value only within a row", name->name->text);
        error_hint(lowering->error, "use it in a 'fit', or in sum(... for row in data)");
        return false;
    }
    node_id position = node_const(graph, name->name->declared->column);
    if (op_of(graph, row) != OP_INPUT) {
        position =
            node_with_value(graph, OP_STRIDE, row, position, lowering->problem->used_columns);
        row = node_input(graph, INPUT_DATA, (uint32_t)MAX_WHOLE);
    }
    *out = number_value(node_binary(graph, OP_LOAD, row, position));
    return true;
}

bool open_rows(struct lowering *lowering, struct span span)
{
    struct graph *graph = lowering->graph;
    if (lowering->problem->used_columns == 0) {
        error_set(lowering->error, ERROR_INPUT, span, "this uses no column of data");
        error_hint(lowering->error, "declare the columns, as in 'data x, y'");
        return false;
    }
    if (!lowering->problem->first_data.end)
        lowering->problem->first_data = span;
    node_id last = node_plus(graph, node_symbol(graph, SYMBOL_ROWS), -1);
    if (!open_loop(lowering, lowering->zero, last, NULL, span))
        return false;
    lowering->context.row = lowering->context.loop;
    return true;
}

static bool lower_sides(struct lowering *lowering, const struct statement *statement,
                        struct fit_statement *fit)
{
    const struct ast *equation = statement->value;
    *fit = (struct fit_statement){ .weight = lowering->one,
                                   .span = statement->span,
                                   .left_span = equation->first->span,
                                   .right_span = equation->last->span };
    if (statement->weight)
        fit->weight_span = statement->weight->span;
    return lower_stated(lowering, equation->first, &fit->left) &&
           lower_stated(lowering, equation->last, &fit->right) &&
           (!statement->weight || lower_stated(lowering, statement->weight, &fit->weight));
}

/* Twice: as a sum over the rows, like any other objective; and for one row alone. */
bool lower_fit(struct lowering *lowering, const struct declared *declared)
{
    struct graph *graph = lowering->graph;
    struct problem *problem = lowering->problem;
    const struct ast *equation = declared->statement->value;
    if (equation->kind != AST_COMPARISON || equation->count != 2 ||
        equation->last->link != LINK_EQ) {
        error_set(lowering->error, ERROR_INPUT, equation->span, "'fit' takes one equation, L = R");
        error_hint(lowering->error, "put what was measured on one side, as in 'fit y = a*x + b'");
        return false;
    }
    struct fit_statement fit;
    if (!open_rows(lowering, declared->span) || !lower_sides(lowering, declared->statement, &fit))
        return false;
    graph->span = declared->span;
    node_id square = node_power(graph, node_sub(graph, fit.left, fit.right), 2);
    node_id term = weighted_term(graph, fit.weight, node_mul(graph, fit.weight, square));
    problem->objective = node_accumulate(graph, problem->objective,
                                         node_binary(graph, OP_SUM, lowering->context.row, term));

    if (!begin_statement(lowering, declared))
        return false;
    lowering->context.row = node_input(graph, INPUT_TARGETS, problem->used_columns);
    return lower_sides(lowering, declared->statement, &fit) &&
           (LIST_PUSH(&problem->fits, fit) || fail_memory(lowering->error));
}
