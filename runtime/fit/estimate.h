/* The uncertainty of a fit's variables, and which of them the data cannot determine. */
#ifndef SCREE_FIT_ESTIMATE_H
#define SCREE_FIT_ESTIMATE_H

#include "fit/polish.h"

/* Times a variable and its scale: with a greater error, its value means nothing. */
#define VAGUE_ERROR 10000

enum doubt {
    DOUBT_NONE,
    DOUBT_NO_EFFECT,  /* its error is infinite */
    DOUBT_CONFOUNDED, /* likewise: others can undo any change in it */
    DOUBT_CORRELATED, /* they nearly can */
    DOUBT_VAGUE,      /* its error dwarfs it */
    DOUBT_COUNT
};

struct estimate {
    double *errors;
    double *covariance; /* may be NULL */
    enum doubt *doubts;
    double freedom;
    unsigned flat_directions;
};

/* Equality constraints, as a row of slopes each. */
struct pins {
    double *slopes;
    size_t count;
};

/* At x, where the polisher has just ended. Bounds count only where they fix a variable. The caller
 * provides the arrays. */
void estimate_errors(struct estimate *estimate, struct polisher *polisher, const double *x,
                     struct pins pins);

#endif
