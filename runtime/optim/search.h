/* The multi-start search for minima, maxima and roots. */
#ifndef SCREE_OPTIM_SEARCH_H
#define SCREE_OPTIM_SEARCH_H

#include "cluster/cluster.h"
#include "codegen/target.h"
#include "device/device.h"
#include "ir/problem.h"

enum method { METHOD_AUTO, METHOD_MOMENTUM, METHOD_NESTEROV, METHOD_ADAM, METHOD_BFGS, METHOD_LM };

struct search_progress {
    double fraction;
    uint64_t starts; /* finished */
    double seconds;
};

/* Start from search_defaults(). NaN, or 0 starts, leaves a choice to the search. */
struct search_options {
    bool solve; /* seek roots: of the equations, or of a function with no goal */
    enum method method;
    enum precision precision;
    uint64_t seed, starts;
    int64_t steps; /* negative leaves the choice to the search */
    double learning_rate, momentum, tolerance;
    double time_limit, target;
    double start_low, start_high;
    bool polish;
    size_t top;     /* 0 for the default */
    int lanes;      /* 0 for the device's own */
    size_t workers; /* the threads of a batch fit, likewise */

    /* Who else works. A crew takes descents, as crew.h says. A batch fit's sets go to `ranks`,
     * which each run it too, and to `more_devices`. Each may be NULL. */
    struct cluster *crew, *ranks;
    struct device *const *more_devices;
    size_t more_device_count;

    const double *initial; /* `starts` rows to start from, or NULL to draw them */

    /* Each may be NULL. `progress` runs between launches, and returns false to interrupt.
     * `end_points` gets each start's end point, a block of rows at a time, in order. */
    bool (*progress)(void *context, const struct search_progress *progress);
    bool (*end_points)(void *context, const double *rows, size_t count, struct error *error);
    void *context;
};

enum search_status {
    SEARCH_CONVERGED,
    SEARCH_NOT_CONVERGED,
    SEARCH_UNBOUNDED,
    SEARCH_NO_ROOT,
    SEARCH_UNDEFINED,
    SEARCH_INTERRUPTED,
    SEARCH_INFEASIBLE
};

struct found_point {
    double *x;
    double value;         /* with the user's sign; for roots, the sum of the squared residuals */
    double residual;      /* for roots, its square root */
    double gradient_norm; /* without the parts that push against a bound */
    double violation;     /* by how much it misses its worst constraint, or 0 */
    uint64_t hits;
    bool converged;
};

/* The best so far, with the user's sign; for roots, the least sum of squares. */
struct milestone {
    uint64_t evaluations;
    double value;
    size_t roots;
};
typedef LIST(struct milestone) milestone_list;

struct search_result {
    enum search_status status;
    struct found_point best;         /* its x is NULL where no start ended at a number */
    LIST(struct found_point) points; /* the distinct minima, best first, or the roots */
    bool more_points;                /* the list was cut at its limit */
    unsigned dimension;              /* of the set of best points: 1 for a curve, 2 a surface */
    double chance_of_new;   /* that one more start ends at a new minimum or root; NaN if unknown */
    milestone_list history; /* each gain or new root, and the end; may be empty */
    uint64_t starts, converged, diverged, undefined, evaluations;
    bool f64; /* the precision of the search */
    double compile_seconds, search_seconds;
    struct text advice; /* lines for the user, such as that the steps diverged */
    struct error cause; /* where the source is NaN or infeasible; its kind is ERROR_NONE if not */
};

struct search_options search_defaults(void);

/* Finding no answer is a status, not a failure. Free the result either way. */
bool search_run(struct problem *problem, struct device *device,
                const struct search_options *options, struct search_result *result,
                struct error *error);
void search_result_free(struct search_result *result);

#endif
