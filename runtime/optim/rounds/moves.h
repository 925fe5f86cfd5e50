/* Where descents begin: fresh starts, and hops from the ends of earlier ones.
 * Each depends only on the seed, its own number and its parents. */
#ifndef SCREE_OPTIM_MOVES_H
#define SCREE_OPTIM_MOVES_H

#include "optim/searching.h"

#define KICK_SIZES 5
#define NUDGE_SIZES 3

enum move {
    MOVE_FRESH,
    MOVE_KICK,                           /* every variable, by one of several sizes */
    MOVE_NUDGE = MOVE_KICK + KICK_SIZES, /* a few, likewise */
    MOVE_REDRAW = MOVE_NUDGE + NUDGE_SIZES,
    MOVE_BORROW,     /* a few take values near those of others in their array */
    MOVE_CROSS,      /* some take a mate's values */
    MOVE_DIFFERENCE, /* by the difference of two mates */
    MOVE_RESUME,
    MOVE_COUNT
};

struct mover {
    const struct search *search;
    uint64_t *strides;    /* of the low-discrepancy sequence, in each variable */
    uint64_t fresh, wide; /* places in it: plain starts count up from 0, and wide ones down */
    uint64_t random;
};

/* False if memory ran out. Free it either way. */
bool mover_make(struct mover *mover, const struct search *search);
void mover_free(struct mover *mover);

/* Sets the random numbers to those of one start. */
void mover_begin(struct mover *mover, uint64_t start);
double mover_uniform(struct mover *mover);
size_t mover_choose(struct mover *mover, size_t count);

void make_fresh_job(struct mover *mover, double *job);

/* From x, whose NaNs are drawn. A gentle descent stays in the basin where it begins. */
void make_job_at(struct mover *mover, const double *x, double *job);

struct parents {
    const double *own, *mate, *other_mate;
};
void make_hop(struct mover *mover, enum move move, struct parents parents, double *job);

#endif
