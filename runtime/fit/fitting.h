/* What the parts of one fit share. */
#ifndef SCREE_FIT_FITTING_H
#define SCREE_FIT_FITTING_H

#include "fit/descents.h"
#include "fit/estimate.h"
#include "fit/fit.h"
#include "fit/symmetry.h"

#include <stdatomic.h>

struct fitting {
    const struct search_options *options;
    const struct dataset *data;
    struct device *device;
    struct search_result *found;
    struct fit_result *result;

    struct model model;
    symmetry_list symmetries;
    bool general; /* the kernel cannot descend it, so it is searched as any other objective is */
    struct fit_program program;
    struct fit_program *more_programs; /* of a batch, on the options' further devices */
    struct long_set long_set;          /* opened when it is first needed */

    struct watch watch; /* for the leading worker alone */
    atomic_bool interrupted, out_of_time;
};

struct tally {
    uint64_t starts, converged, undefined, evaluations;
};

static inline void tally_end(struct tally *tally, const struct model *model, const double *end)
{
    tally->starts++;
    tally->converged += END_FIELD(model, end, END_OUTCOME) == OUTCOME_CONVERGED;
    tally->undefined += END_FIELD(model, end, END_OUTCOME) == OUTCOME_UNDEFINED;
    tally->evaluations += (uint64_t)END_FIELD(model, end, END_STEPS);
}

static inline void tally_add(struct tally *tally, struct tally more)
{
    tally->starts += more.starts;
    tally->converged += more.converged;
    tally->undefined += more.undefined;
    tally->evaluations += more.evaluations;
}

/* One thread's means. */
struct worker {
    struct fitting *fitting;
    bool leads; /* it is the caller's thread */
    struct descents descents;
    struct polisher polisher;
    struct estimate estimate;
    double *scratch; /* as mirror_toward needs */
    struct tally tally;
};

/* It must then stay where it is. Close it either way, which adds its tally to the result. `seat` is
 * 0 for the fitting's own device, and from 1 for the further ones. */
bool worker_open(struct worker *worker, struct fitting *fitting, struct room room, size_t seat,
                 struct error *error);

/* Gives its tally so far, and begins another. */
struct tally worker_take_tally(struct worker *worker);
void worker_close(struct worker *worker);

/* The leader also reports the progress. */
bool worker_is_interrupted(struct worker *worker);
bool worker_must_stop(struct worker *worker); /* or time is up */

void worker_mirror(struct worker *worker, size_t set, const double *guess, double *end);

/* Estimated, so that a fit can be repeated: the seconds that a step takes one descent on a busy
 * device, and on an idle one. */
double step_seconds(const struct fitting *fitting, size_t rows);
double step_latency(const struct fitting *fitting, size_t rows);

/* Less of it, where the device's largest buffer calls for that. */
struct room shrink_room(const struct fitting *fitting, struct room room);

/* The user's guess for a set, with NaN where there is none; NULL if there is none at all. */
const double *guess_for(const struct fitting *fitting, size_t set);

/* single.c. Searches and refines one set, and leaves its errors in the worker's estimate. Free
 * `found` either way. */
struct room room_for_one_set(const struct fitting *fitting);
bool fit_one_set(struct worker *worker, size_t set, struct search_result *found,
                 struct error *error);

/* general.c. The caller frees the pins' slopes. */
bool search_in_general(struct worker *worker, size_t set, struct search_result *found,
                       struct error *error);
bool find_pins(struct problem *problem, const double *x, struct pins *pins, struct error *error);

/* batch.c. A longer set is fitted on its own, with its rows shared among the work-items. */
size_t longest_batched(const struct fitting *fitting);
bool fit_batch(struct fitting *fitting, struct error *error);

/* cause.c. Names the first row of a set where the fit is undefined at x, if there is one. That may
 * be the fault of the data alone, as a negative weight is. */
bool find_undefined_row(struct worker *worker, size_t set, const double *x, struct error *cause,
                        bool *bad_weight, struct error *error);

/* advice.c */
void advise_on_one_set(const struct worker *worker, struct search_result *found);
void note_crowd(size_t searched_rows, size_t rows, struct text *advice);
/* `doubted` counts the sets for each variable and doubt, out of `sets`, which is 0 for one set. */
void advise_on_doubts(const struct model *model, const size_t *doubted, size_t sets,
                      struct text *advice);

#endif
