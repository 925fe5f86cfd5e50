/* Problems from source text, for tests. */
#ifndef SCREE_TESTS_PROBLEMS_H
#define SCREE_TESTS_PROBLEMS_H

#include "ir/lower/lower.h"

/* Each fails the test with the rendered error. Free the problem with problem_free. */
void load_problem(struct problem *problem, const char *text);
void load_problem_file(struct problem *problem, const char *path);

/* Appends the error, or else the warnings, as rendered for a file named `t`. */
bool try_problem(struct problem *problem, const char *text,
                 const struct definition_override *overrides, size_t override_count,
                 struct text *diagnostics);

/* The objective by the host evaluator, with the params' own values. `gradient` may be NULL. */
double objective_at(struct problem *problem, const double *point, double *gradient);

#define MAX_SAMPLE_VARIABLES 6

/* A source, and the value and gradient that its objective must have at a point. */
struct sample {
    const char *text;
    double at[MAX_SAMPLE_VARIABLES];
    double value;
    double gradient[MAX_SAMPLE_VARIABLES];
};

/* Also fails on a warning. */
void check_sample(const struct sample *sample);

/* `place` is "line:column", or NULL for none. The other two are parts of what is printed. */
struct diagnosis {
    const char *text, *place, *message, *hint;
};

void check_error(const struct diagnosis *expected, const struct definition_override *override);
void check_warning(const struct diagnosis *expected);

#endif
