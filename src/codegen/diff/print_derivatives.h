/* The .expr text that `scree diff` writes. */
#ifndef SCREE_CODEGEN_DIFF_PRINT_DERIVATIVES_H
#define SCREE_CODEGEN_DIFF_PRINT_DERIVATIVES_H

#include "ir/problem.h"

bool print_derivatives(struct problem *problem, bool hessian, struct text *out,
                       struct error *error);

#endif
