/* Changes of sign and exchanges of terms that leave a model as it is. They let an answer keep the
 * signs and the order of the user's guess. */
#ifndef SCREE_FIT_SYMMETRY_H
#define SCREE_FIT_SYMMETRY_H

#include "fit/model.h"
#include "io/dataset.h"

#define MAX_MOVED 5

/* Exchanges each variable of `from` with that of `to`, or negates it where they are the same. */
struct symmetry {
    size_t count;
    uint32_t from[MAX_MOVED], to[MAX_MOVED];
};
typedef LIST(struct symmetry) symmetry_list;

/* By trial at arbitrary points, so they are only likely. False if memory ran out. */
bool find_symmetries(symmetry_list *found, struct row_evaluator *rows);

/* A measure of how far x is from the guess. Where that is NULL or NaN, small and positive is near.
 */
double distance_from_guess(const struct model *model, const double *guess, const double *x);

/* Moves x, and the numbers that follow it for each variable, to their nearest image, if that gives
 * the set's rows the same residuals. `scratch` has room for 2 n numbers, a row and a row's terms.
 */
void mirror_toward(const symmetry_list *symmetries, struct row_evaluator *rows,
                   const struct dataset *data, size_t set, const double *guess, double *x,
                   double *scratch);

#endif
