#include "ir/problem.h"

#include <stdlib.h>

void problem_free(struct problem *problem)
{
    if (!problem)
        return;
    for (size_t k = 0; k < problem->variables.count; k++)
        free(problem->variables.items[k].name);
    for (size_t k = 0; k < problem->param_names.count; k++)
        free(problem->param_names.items[k]);
    for (size_t k = 0; k < problem->columns.count; k++) {
        free(problem->columns.items[k].name);
        free(problem->columns.items[k].header);
    }
    for (size_t k = 0; k < problem->network.layers.count; k++)
        free(problem->network.layers.items[k].name);
    free(problem->network.layers.items);
    free(problem->columns.items);
    free(problem->rows);
    free(problem->fits.items);
    free(problem->name);
    free(problem->equations.items);
    free(problem->constraints.items);
    free(problem->variables.items);
    free(problem->lower);
    free(problem->upper);
    free(problem->guess);
    free((void *)problem->param_names.items);
    free(problem->params);
    free(problem->warnings.items);
    transcript_free(&problem->transcript);
    graph_free(&problem->graph);
    *problem = (struct problem){ 0 };
}

struct bindings problem_bindings(const struct problem *problem, const double *x)
{
    return (struct bindings){ .input = { [INPUT_VARIABLES] = x,
                                         [INPUT_PARAMS] = problem->params,
                                         [INPUT_DATA] = problem->rows },
                              .symbol[SYMBOL_ROWS] = problem->graph.data_rows };
}

const struct data_column *problem_used_column(const struct problem *problem, uint32_t place)
{
    const struct data_column *column = problem->columns.items;
    while (!column->used || column->place != place)
        column++;
    return column;
}

uint32_t problem_variable_at(const struct problem *problem, double position)
{
    size_t low = 0;
    size_t high = problem->variables.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (problem->variables.items[middle].offset <= position)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

void problem_scalar_name(const struct problem *problem, uint32_t position, struct text *out)
{
    const struct variable *variable =
        &problem->variables.items[problem_variable_at(problem, position)];
    text_add(out, variable->name);
    uint32_t stride = variable->size;
    for (int axis = 0; axis < variable->rank; axis++) {
        stride /= variable->extent[axis];
        uint32_t step = (position - variable->offset) / stride % variable->extent[axis];
        text_printf(out, "%c%lld", axis ? ',' : '[', (long long)variable->first[axis] + step);
    }
    if (variable->rank)
        text_add(out, "]");
}
