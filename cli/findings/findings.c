#include "findings/findings.h"

#include <math.h>

const char *verdict_of(const struct findings *found)
{
    static const char *const verdicts[] = {
        [SCREE_CONVERGED] = "converged",  [SCREE_NOT_CONVERGED] = "not converged",
        [SCREE_UNBOUNDED] = "unbounded",  [SCREE_NO_ROOT] = "no root found",
        [SCREE_UNDEFINED] = "undefined",  [SCREE_INTERRUPTED] = "interrupted",
        [SCREE_INFEASIBLE] = "infeasible"
    };
    return verdicts[scree_result_describe(found->result)->outcome];
}

const char *solution_noun(const struct findings *found, size_t count)
{
    if (found->quarry == ROOTS)
        return count == 1 ? "root" : "roots";
    if (scree_problem_goal(found->job->problem) == SCREE_GOAL_MAXIMIZE)
        return count == 1 ? "maximum" : "maxima";
    return count == 1 ? "minimum" : "minima";
}

bool lists_roots(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    return found->quarry == ROOTS && summary->solution_count > 0 &&
           (summary->solution_count > 1 || summary->more_solutions || summary->dimension);
}

struct cell describe_solutions(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    if (summary->dimension == 0)
        return format_cell("%s%zu %s", summary->more_solutions ? "more than " : "",
                           summary->solution_count, solution_noun(found, summary->solution_count));
    struct cell shape = summary->dimension > 2
                            ? format_cell("set of %u or more dimensions", summary->dimension)
                            : text_cell(summary->dimension == 1 ? "curve" : "surface");
    return format_cell("the %s%s form a %s", found->quarry == ROOTS ? "" : "best ",
                       solution_noun(found, 2), shape.text);
}

struct cell describe_best(const struct findings *found, int value_digits,
                          struct cell (*spell)(double value, int digits))
{
    const scree_solution *best = scree_result_best(found->result);
    if (!best)
        return text_cell("no start ended at a number");
    if (found->quarry != ROOTS)
        return format_cell("%s %s", found->quarry == FITS ? "sum of squares" : "best value",
                           spell(best->value, value_digits).text);
    bool is_root = scree_result_describe(found->result)->solution_count > 0;
    return format_cell("%s residual %s", is_root ? "a root with" : "least",
                       spell(best->residual, RESIDUAL_DIGITS).text);
}

const char *active_bound(const scree_problem *problem, const double *x, size_t variable)
{
    double lower = scree_problem_lower_bounds(problem)[variable];
    double upper = scree_problem_upper_bounds(problem)[variable];
    if (lower == upper || !isfinite(x[variable]))
        return NULL;
    if (x[variable] == lower)
        return "lower";
    return x[variable] == upper ? "upper" : NULL;
}

struct set_fit fit_of_set(const struct findings *found, size_t set)
{
    static const scree_outcome outcomes[] = { SCREE_CONVERGED, SCREE_NOT_CONVERGED,
                                              SCREE_UNDEFINED };
    size_t n = found->variables;
    const double *row = scree_result_table(found->result) + set * (2 * n + 2);
    return (struct set_fit){ row, row + n, row[2 * n], outcomes[(size_t)row[2 * n + 1]] };
}

const char *name_of_set(const struct findings *found, size_t set, struct cell *number)
{
    const char *name = scree_problem_group_name(found->job->problem, set);
    *number = count_cell(set);
    return name ? name : number->text;
}

struct cell describe_batch(const struct findings *found)
{
    const scree_summary *summary = scree_result_describe(found->result);
    return format_cell("%s%zu of %zu data set%s converged",
                       summary->outcome == SCREE_INTERRUPTED ? "interrupted: " : "",
                       summary->sets_converged, summary->sets, summary->sets == 1 ? "" : "s");
}
