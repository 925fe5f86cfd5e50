/* What is the same for every device that runs a search's waves: the source, sizes and settings. */
#ifndef SCREE_OPTIM_DESCENT_PLAN_H
#define SCREE_OPTIM_DESCENT_PLAN_H

#include "optim/kit.h"
#include "optim/layout.h"
#include "optim/plan.h"

/* So that they fit in the 1,024 bytes of arguments that any device takes. */
#define MAX_HELD_VARIABLES 32

/* The kernel's `struct operands`, in the search's precision. */
#define MAX_OPERAND_REALS (1 + 3 * MAX_HELD_VARIABLES)
struct operands {
    union {
        float f32[MAX_OPERAND_REALS];
        double f64[MAX_OPERAND_REALS];
    };
    size_t bytes;
};

struct descent_shape {
    struct plan plan;
    uint64_t seed;
    double work; /* as in the goal */

    size_t lanes, copies; /* a work-item carries their product of starts */
    size_t planes;
    bool interleaved;
    size_t held; /* the variables in the operands: all, or none */
    double gradient_scales[MAX_HELD_VARIABLES];

    size_t capacity; /* starts in a wave: a power of two */
    size_t buckets;  /* likewise, and no more than that */
    struct operands operands;
};

struct descent_plan {
    struct descent_shape shape;
    struct text source;
    double settings[SETTING_COUNT];
    struct kit kit; /* points at those two, so the plan must stay where it is */
};

/* descent_program.c. Sets the shape's fields from `lanes` to `gradient_scales`. */
bool write_descent_program(struct text *source, struct descent_shape *shape,
                           struct search_goal *goal, const struct device *device, int lanes,
                           struct error *error);

/* Free the source either way. */
bool plan_descent(struct descent_plan *out, struct search_goal *goal, const struct plan *plan,
                  const struct device *device, const struct search_options *options,
                  struct error *error);

#endif
