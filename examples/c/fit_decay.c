/* Fits a decay to measurements in memory, and prints each parameter with its standard error.
 * It compiles as C99 and as C++. */
#include <scree/scree.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 8 };

static const char source[] = "data t, y\n"
                             "var height, tau\n"
                             "fit y = height*exp(-t/tau)\n";
static const double times[ROWS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
static const double counts[ROWS] = { 5.02, 3.33, 2.26, 1.49, 1.03, 0.67, 0.46, 0.29 };

/* Finding no answer is not a failure of the call, so the outcome must be read. */
static bool print_fit(const scree_problem *problem, const scree_result *result)
{
    scree_outcome outcome = scree_result_describe(result)->outcome;
    if (outcome != SCREE_CONVERGED) {
        (void)fprintf(stderr, "%s\n%s", scree_outcome_name(outcome), scree_result_advice(result));
        return false;
    }
    const scree_solution *best = scree_result_best(result);
    for (size_t i = 0; i < scree_problem_variable_count(problem); i++)
        printf("%s = %.6f +- %.6f\n", scree_problem_variable_name(problem, i), best->x[i],
               best->standard_errors[i]);
    return true;
}

int main(void)
{
    scree_problem *problem = NULL;
    scree_device *device = NULL;
    scree_result *result = NULL;
    scree_error *error = NULL;
    bool found = false;

    if (scree_problem_parse(&problem, "decay", source, strlen(source), NULL, &error) ||
        scree_problem_set_data(problem, "t", times, 0, ROWS, &error) ||
        scree_problem_set_data(problem, "y", counts, 0, ROWS, &error) ||
        scree_device_open(&device, NULL, &error) ||
        scree_fit(&result, problem, device, NULL, &error))
        (void)fputs(scree_error_report(error), stderr);
    else
        found = print_fit(problem, result);

    scree_result_free(result);
    scree_device_free(device);
    scree_problem_free(problem);
    scree_error_free(error);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
