/* The generated half of scree's own kernels: the functions that a skeleton in kernels/optim calls.
 *
 * They come after the prelude, and after these macros:
 *   VARIABLES     how many there are
 *   STATE         the address space of x and gradient
 *   STRIDED       1 if element i is at [i * stride], 0 if at [i]
 *
 * Where there is data, `params` goes on with the count of its rows, as two digits that an f32 can
 * hold, and then the rows. */
#ifndef SCREE_CODEGEN_OBJECTIVE_H
#define SCREE_CODEGEN_OBJECTIVE_H

#include "codegen/target.h"
#include "ir/relations.h"

#define ROW_COUNT_BASE 65536

struct objective_code {
    struct target target;
    bool in_global, strided;

    /* Filled in. */
    bool unrolled;  /* no variable is reached by a computed position */
    double work;    /* about how many instructions a gradient takes */
    double *scales; /* each GRADIENT_SCALE, if `unrolled` for a descent; the caller frees it */
};

/* objective_value and objective_gradient, which leaves out the factor GRADIENT_SCALE(i).
 * Also defines UNROLLED. */
void emit_for_descent(struct problem *problem, node_id objective, struct objective_code *code,
                      struct text *out);

/* objective_evaluate, which also takes the penalties that `objective` may read as INPUT_TARGETS;
 * and, for any `constraints`, relation_residuals, relation_terms and objective_value, which has no
 * penalties. Also defines UNROLLED. */
void emit_for_bfgs(struct problem *problem, node_id objective, const struct relations *constraints,
                   struct objective_code *code, struct text *out);

/* relation_residuals, and relation_slopes for one column of their Jacobian. */
void emit_for_marquardt(struct problem *problem, const struct relations *relations,
                        struct objective_code *code, struct text *out);

/* objective_evaluate, for the value with the gradient; and, if asked, objective_hessian_row. */
void emit_for_points(struct problem *problem, bool hessian, struct objective_code *code,
                     struct text *out);

/* fit_terms, which gives for one row and each `fit` the slopes, and then the parts of
 * ir/fit_terms.h. Also defines UNROLLED, FITS and TERM_WIDTH. */
void emit_for_fit(struct problem *problem, struct objective_code *code, struct text *out);

#endif
