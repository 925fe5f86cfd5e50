/* Waves of descents on a device: their buffers, and the launches that work on them. */
#ifndef SCREE_OPTIM_DESCENT_H
#define SCREE_OPTIM_DESCENT_H

#include "optim/kit.h"
#include "optim/layout.h"
#include "optim/watch.h"
#include "optim/waves/descent_plan.h"

struct descent {
    struct device *device;
    struct descent_shape shape;
    struct box box; /* the kit's */
    struct loaded_kit kit;
    struct kernel *measure, *descend, *tally;
    struct buffer *state, *records, *tags, *kept, *counts;
    double *kept_on_host;
    uint64_t *counts_on_host;
    double speed; /* steps of one start in a second, while all are running */

    uint64_t first_start; /* of the current wave */
    size_t starts;
};

/* One device's starts at one time. They never straddle a multiple of 2^32. */
struct wave {
    uint64_t first_start;
    size_t starts;
    bool is_given, reports_ends;
    double cutoff;   /* see harvest.h */
    double fraction; /* of the search, once it has ended */
};

/* Builds the kernels and makes the buffers. Close it either way. */
bool descent_open(struct descent *descent, struct device *device, const struct kit *kit,
                  const struct descent_shape *shape, struct error *error);
void descent_close(struct descent *descent);

/* These three queue their work. `rows` may be NULL, to draw the starts. `last_step` is the plan's
 * last, or a whole number of review periods before it. */
bool wave_begin(struct descent *descent, uint64_t first_start, size_t starts, const double *rows,
                struct error *error);
bool wave_descend(struct descent *descent, int32_t step, int32_t last_step, struct error *error);
bool wave_end(struct descent *descent, struct error *error);

/* All three, in slices, so that progress shows and Ctrl-C is heard. */
bool wave_run(struct descent *descent, struct watch *watch, const struct wave *wave,
              const double *rows, struct error *error);

/* Gives the wave's end points to `take`, a block of rows at a time. */
typedef bool rows_taker(void *context, const double *rows, size_t count, struct error *error);
bool wave_report(struct descent *descent, rows_taker *take, void *context, struct error *error);

#endif
