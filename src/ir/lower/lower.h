/* From source text to a problem: parsing, name resolution and range checks. */
#ifndef SCREE_IR_LOWER_LOWER_H
#define SCREE_IR_LOWER_LOWER_H

#include "ir/problem.h"
#include "syntax/source.h"

/* `-D name=text`: a constant expression that replaces a `const`. The last for a name wins. */
struct definition_override {
    const char *name;
    const char *text;
};

/* On failure `problem` is left empty. The spans in `error` and `problem` refer to `source`,
 * which the problem does not otherwise need. */
bool problem_from_source(struct problem *problem, const struct source *source,
                         const struct definition_override *overrides, size_t override_count,
                         struct error *error);

/* The same, but it refuses what takes more than this share of each allowance. */
bool problem_from_source_within(struct problem *problem, const struct source *source,
                                const struct definition_override *overrides, size_t override_count,
                                double share, struct error *error);

/* Refuses loops that are too long to evaluate. Lowering does so too, before there is data. */
bool check_evaluation_work(struct problem *problem, struct error *error);

#endif
