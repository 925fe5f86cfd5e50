/* The source that `scree compile` writes. */
#ifndef SCREE_CODEGEN_STANDALONE_H
#define SCREE_CODEGEN_STANDALONE_H

#include "codegen/target.h"
#include "ir/problem.h"

struct standalone_options {
    const char *name; /* a C identifier, which starts every name in the source */
    bool f64, hessian;
    enum language language;
};

bool emit_standalone(struct problem *problem, const struct standalone_options *options,
                     struct text *out, struct error *error);

#endif
