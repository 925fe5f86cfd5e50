/* Waves of descents on a device: their buffers, and the launches that work on them. */
#ifndef SCREE_OPTIM_DESCENT_H
#define SCREE_OPTIM_DESCENT_H

#include "optim/layout.h"
#include "optim/waves/descent_program.h"

/* End points that the device kept: every one, where there were few starts. */
struct end_points {
    size_t count;
    double *x; /* a row each; the first is the first start's, if `has_first` */
    double *values;
    enum outcome *outcomes;
    bool has_first;
    uint64_t counts[COUNT_COUNT]; /* over all starts */
};

/* The kernel's `struct operands`, in the search's precision. */
#define MAX_OPERAND_REALS (1 + 3 * MAX_HELD_VARIABLES)
struct operands {
    union {
        float f32[MAX_OPERAND_REALS];
        double f64[MAX_OPERAND_REALS];
    };
    size_t bytes;
};

struct descent {
    struct descent_program program;
    const struct search_goal *goal;
    const struct plan *plan;
    struct device *device;
    uint64_t seed;
    size_t capacity; /* starts in a wave: a power of two */
    size_t buckets;  /* likewise, and no more than that */
    struct buffer *state, *records, *tags, *params, *box, *settings, *kept, *counts;
    struct operands operands;

    uint64_t first_start; /* of the current wave */
    size_t starts;
};

/* Builds the kernels and makes the buffers. Close it either way. */
bool descent_open(struct descent *descent, struct search_goal *goal, const struct plan *plan,
                  struct device *device, const struct search_options *options, struct error *error);
void descent_close(struct descent *descent);

/* These three queue their work. `rows` may be NULL, to draw the starts. `last_step` is the plan's
 * last, or a whole number of review periods before it. */
bool wave_begin(struct descent *descent, uint64_t first_start, size_t starts, const double *rows,
                struct error *error);
bool wave_descend(struct descent *descent, int32_t step, int32_t last_step, struct error *error);
bool wave_end(struct descent *descent, struct error *error);

/* Passes the wave's end points to `options->end_points`. */
bool wave_report(struct descent *descent, const struct search_options *options,
                 struct error *error);

/* Of all waves that have ended. Free it either way. */
bool descent_collect(struct descent *descent, struct end_points *out, struct error *error);
void end_points_free(struct end_points *points);

#endif
