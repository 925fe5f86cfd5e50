#include "findings/findings.h"
#include "print/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SAMPLE_OF_SOLUTIONS 10
#define MAX_COORDINATES 8
#define SAMPLE_OF_COORDINATES 4
#define BEST_DIGITS 12
#define VALUE_DIGITS 10
#define COORDINATE_DIGITS 7
#define ERROR_DIGITS 5
#define VIOLATION_DIGITS 3
#define LEAST_CHANCE 1e-15
#define AT_BOUND "*"

static struct cell best_cell(const void *context, size_t row, size_t column)
{
    const struct findings *found = context;
    if (column == 0)
        return text_cell(scree_problem_variable_name(found->job->problem, row));
    const double *x = scree_result_best(found->result)->x;
    if (column == 1)
        return rounded_cell(x[row], BEST_DIGITS);
    const double *errors = scree_result_best(found->result)->standard_errors;
    if (column == 2 && errors)
        return format_cell("± %s", rounded_cell(errors[row], ERROR_DIGITS).text);
    const char *side = active_bound(found->job->problem, x, row);
    return side ? format_cell("(%s bound)", side) : text_cell("");
}

static void print_best(const struct findings *found)
{
    const scree_solution *best = scree_result_best(found->result);
    printf("%s: %s%s\n", verdict_of(found), describe_best(found, BEST_DIGITS, rounded_cell).text,
           best ? " at" : "");
    if (!best)
        return;
    size_t shown =
        best->standard_errors ? found->variables : at_most(found->variables, MAX_LISTED_VARIABLES);
    print_table(
        &(struct table){ shown, best->standard_errors ? 4 : 3, ~(1U << 1), best_cell, found });
    print_omitted(shown, found->variables, "variables");
    uint64_t rows = scree_result_describe(found->result)->rows;
    if (best->standard_errors)
        printf("%" PRIu64 " row%s, %.0f degree%s of freedom; ± is one standard error\n", rows,
               rows == 1 ? "" : "s", best->degrees_of_freedom,
               best->degrees_of_freedom == 1 ? "" : "s");
    if (scree_result_describe(found->result)->outcome == SCREE_INFEASIBLE)
        printf("this point misses a constraint by %s\n",
               rounded_cell(best->violation, VIOLATION_DIGITS).text);
}

static size_t coordinates_shown(const struct findings *found)
{
    return found->variables <= MAX_COORDINATES ? found->variables : SAMPLE_OF_COORDINATES;
}

static struct cell coordinate_cell(const struct findings *found, const double *x, size_t variable)
{
    return format_cell("%s%s", rounded_cell(x[variable], COORDINATE_DIGITS).text,
                       active_bound(found->job->problem, x, variable) ? AT_BOUND : "");
}

/* The columns: the value or residual, the hits, the first coordinates, and a remark. */
static struct cell solution_cell(const void *context, size_t row, size_t column)
{
    const struct findings *found = context;
    bool roots = found->quarry == ROOTS;
    const scree_solution *solution = row ? scree_result_solution(found->result, row - 1) : NULL;
    if (column == 0 && !solution)
        return text_cell(roots ? "residual" : "value");
    if (column == 0)
        return roots ? rounded_cell(solution->residual, RESIDUAL_DIGITS)
                     : rounded_cell(solution->value, VALUE_DIGITS);
    if (column == 1)
        return solution ? count_cell(solution->hits) : text_cell("hits");

    size_t variable = column - 2;
    if (variable < coordinates_shown(found))
        return solution ? coordinate_cell(found, solution->x, variable)
                        : text_cell(scree_problem_variable_name(found->job->problem, variable));
    if (solution && !solution->converged && !roots)
        return text_cell("(not converged)");
    return text_cell(variable < found->variables ? "..." : "");
}

static bool shows_a_bound(const struct findings *found, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < coordinates_shown(found); i++)
            if (active_bound(found->job->problem, scree_result_solution(found->result, row)->x, i))
                return true;
    return false;
}

static void print_solutions(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    bool sample = summary->dimension || (found->quarry == ROOTS && summary->more_solutions);
    size_t shown = summary->solution_count;
    if (sample && !found->job->top)
        shown = at_most(shown, SAMPLE_OF_SOLUTIONS);
    size_t remark = 2 + coordinates_shown(found);
    print_table(&(struct table){ shown + 1, remark + 1, 1U << remark, solution_cell, found });
    if (sample)
        printf("  ... a sample%s\n", shown < summary->solution_count || summary->more_solutions
                                         ? "; --top N lists more"
                                         : "");
    print_omitted(coordinates_shown(found), found->variables, "variables");
    if (shows_a_bound(found, shown))
        printf("  " AT_BOUND " at a bound\n");
}

/* A table of one row would only repeat the best, and no root is better than another. */
static void print_answer(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    if (lists_roots(found)) {
        printf("%s: %s\n\n", verdict_of(found), describe_solutions(found).text);
        print_solutions(found);
        return;
    }
    print_best(found);
    if (summary->dimension)
        printf("%s\n", describe_solutions(found).text);
    if (summary->solution_count > 1 && (found->quarry != FITS || found->job->top)) {
        putchar('\n');
        print_solutions(found);
    }
}

/* The chance is a rough estimate, so two digits of the odds are plenty. */
static void print_odds(double odds)
{
    double unit = pow(10, fmax(floor(log10(odds)) - 1, 0));
    struct cell digits = count_cell((uint64_t)(round(odds / unit) * unit));
    for (const char *digit = digits.text; *digit; digit++)
        printf("%s%c", digit > digits.text && strlen(digit) % 3 == 0 ? "," : "", *digit);
}

/* On a curve or a surface every start ends somewhere new, which is no news. */
static void print_chance(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    double chance = summary->chance_of_new;
    if (isnan(chance) || summary->dimension || summary->solution_count == 0)
        return;
    if (chance > 0.5) {
        printf("most further starts would");
    } else if (chance < LEAST_CHANCE) {
        printf("further starts are unlikely to");
    } else {
        printf("about 1 further start in ");
        print_odds(1 / chance);
        printf(" would");
    }
    printf(" find a new %s\n", solution_noun(found, 1));
}

static void print_counts(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    printf("\n%" PRIu64 " start%s: %" PRIu64 " converged", summary->starts,
           summary->starts == 1 ? "" : "s", summary->converged);
    if (summary->diverged)
        printf(", %" PRIu64 " diverged", summary->diverged);
    if (summary->undefined)
        printf(", %" PRIu64 " undefined", summary->undefined);
    putchar('\n');
    print_chance(found);
    printf("%" PRIu64 " gradient%s in %.3g s on %s\n", summary->evaluations,
           summary->evaluations == 1 ? "" : "s", summary->search_seconds,
           scree_device_name(found->job->device));
}

void print_findings_table(const struct findings *found)
{
    (scree_result_describe(found->result)->sets ? print_batch_table : print_answer)(found);
    print_counts(found);
}
