/* Tells which ends in a batch deserve more starts, by how they differ from the best ends of a few
 * sets that were searched in full. */
#ifndef SCREE_FIT_SCREEN_H
#define SCREE_FIT_SCREEN_H

#include "fit/layout.h"
#include "fit/model.h"

#define MAX_PILOTS 32

enum { SCORE_NOISE, SCORE_NOISE_SHARE, SCORE_SMOOTHNESS, SCORE_UNCERTAINTY, SCORE_COUNT };

struct screen {
    double fences[SCORE_COUNT];
    bool ill_posed;   /* most sets are, so it is no sign of a bad end */
    double *examples; /* the pilots' best points */
    size_t example_count;
};

/* `ends` are the pilots' best. False if memory ran out. Free `examples` either way. */
bool screen_make(struct screen *screen, const struct model *model, const double *const *ends,
                 size_t count);

bool screen_passes(const struct screen *screen, const struct model *model, const double *end);

/* Whether the model misses something in this set that it does not in most. */
bool is_stray(const struct screen *screen, const struct model *model, const double *end);

/* The example that lies most in the middle; NULL if there is none. */
const double *typical_example(const struct screen *screen, const struct model *model);

/* Whether its errors can be taken as they are, without a QR factorisation. */
static inline bool is_well_posed(const struct model *model, const double *end)
{
    return END_FIELD(model, end, END_WELL_POSED) != 0;
}

static inline double end_freedom(const struct model *model, const double *end)
{
    return END_FIELD(model, end, END_TERMS) - (double)model->free_count;
}

static inline bool is_exact(const struct model *model, const double *end)
{
    return END_FIELD(model, end, END_SQUARES) <= 1e4 * END_FIELD(model, end, END_FLOOR);
}

/* By Durbin and Watson's statistic: where a model misses, neighbouring residuals are alike. */
static inline bool leaves_only_noise(const struct model *model, const double *end)
{
    return is_exact(model, end) ||
           END_FIELD(model, end, END_ROUGHNESS) >= END_FIELD(model, end, END_SQUARES);
}

#endif
