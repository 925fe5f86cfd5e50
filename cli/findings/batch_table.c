/* A batch's fits, for people. */
#include "findings/findings.h"

#include <stdio.h>

#define MOST_SETS 200 /* Beyond this, or with --output, a few stand for all. */
#define SAMPLE_OF_SETS 10
#define MOST_VARIABLES (MAX_TABLE_COLUMNS - 3)
#define VALUE_DIGITS 6
#define ERROR_DIGITS 2

/* The columns: the set, the first variables, the sum of squares, and a remark. */
static struct cell set_cell(const void *context, size_t row, size_t column)
{
    const struct findings *found = context;
    size_t shown = at_most(found->variables, MOST_VARIABLES);
    if (row == 0 && column > 0 && column <= shown)
        return text_cell(scree_problem_variable_name(found->job->problem, column - 1));
    if (row == 0)
        return text_cell(column == 0 ? "set" : column == shown + 1 ? "sum of squares" : "");

    struct set_fit fit = fit_of_set(found, row - 1);
    struct cell number;
    if (column == 0)
        return text_cell(name_of_set(found, row - 1, &number));
    if (column > shown + 1)
        return text_cell(fit.outcome == SCREE_CONVERGED   ? ""
                         : fit.outcome == SCREE_UNDEFINED ? "(undefined)"
                                                          : "(not converged)");
    if (fit.outcome == SCREE_UNDEFINED)
        return text_cell("");
    if (column > shown)
        return rounded_cell(fit.value, VALUE_DIGITS);
    return format_cell("%s ± %s", rounded_cell(fit.x[column - 1], VALUE_DIGITS).text,
                       rounded_cell(fit.errors[column - 1], ERROR_DIGITS).text);
}

void print_batch_table(const struct findings *found)
{
    size_t sets = scree_result_describe(found->result)->sets;
    printf("%s\n", describe_batch(found).text);
    if (!scree_result_table(found->result))
        return;
    size_t listed = sets > MOST_SETS || found->job->output ? at_most(sets, SAMPLE_OF_SETS) : sets;
    size_t shown = at_most(found->variables, MOST_VARIABLES);
    putchar('\n');
    print_table(&(struct table){ listed + 1, shown + 3, 1U | 1U << (shown + 2), set_cell, found });
    print_omitted(shown, found->variables, "variables");
    if (listed < sets)
        printf("  ... and %zu more%s\n", sets - listed,
               found->job->output ? "" : "; --output FILE or --json gives all");
}
