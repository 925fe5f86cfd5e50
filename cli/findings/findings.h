/* What a search found, and the words that its table, JSON and plot share. */
#ifndef SCREE_CLI_FINDINGS_FINDINGS_H
#define SCREE_CLI_FINDINGS_FINDINGS_H

#include "job/job.h"
#include "print/table.h"

enum quarry { MINIMA, ROOTS, FITS };

#define RESIDUAL_DIGITS 2

struct findings {
    const struct job *job;
    enum quarry quarry;
    const scree_result *result;
    size_t variables;
};

const char *verdict_of(const struct findings *found);

/* Such as "maximum" or "roots". */
const char *solution_noun(const struct findings *found, size_t count);

/* Whether the answer is several roots, of which none is the best. */
bool lists_roots(const struct findings *found);

/* Such as "4 roots" or "the best minima form a curve". */
struct cell describe_solutions(const struct findings *found);

/* Such as "best value 3" or "least residual 0.2", with its number as `spell` writes it. */
struct cell describe_best(const struct findings *found, int value_digits,
                          struct cell (*spell)(double value, int digits));

/* "lower" or "upper". NULL if x[variable] is at neither bound, or is fixed. */
const char *active_bound(const scree_problem *problem, const double *x, size_t variable);

/* A batch's row for one set. */
struct set_fit {
    const double *x, *errors;
    double value;
    scree_outcome outcome;
};
struct set_fit fit_of_set(const struct findings *found, size_t set);

/* Its group's name, or else its number, which `number` then holds. */
const char *name_of_set(const struct findings *found, size_t set, struct cell *number);

/* Such as "98 of 100 data sets converged". */
struct cell describe_batch(const struct findings *found);

void print_batch_table(const struct findings *found);
void print_findings_json(const struct findings *found);
void print_findings_table(const struct findings *found);

#endif
