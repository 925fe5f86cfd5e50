/* One thread's descents on the device: it places data sets there, and runs jobs on them. */
#ifndef SCREE_FIT_DESCENTS_H
#define SCREE_FIT_DESCENTS_H

#include "device/relay.h"
#include "fit/layout.h"
#include "fit/program.h"

enum { PORT_DATA, PORT_JOBS, PORT_ENDS, PORT_COUNT };

struct room {
    size_t jobs, rows; /* at once */
    size_t set_rows;   /* A longer set is sampled. */
};

struct descents {
    const struct fit_program *program;
    const struct model *model;
    const struct dataset *data;
    struct row_evaluator *rows;
    struct room room;
    struct relay *relay;
    struct port ports[PORT_COUNT];
    size_t placed_rows, job_count, repeats;
    size_t *sample; /* the rows of the last set placed, if it was sampled */
    double *row;
};

struct placed_set {
    size_t first, rows;
};

/* The caller sets the fields up to `room`. It must then stay where it is. Close it either way. */
bool descents_open(struct descents *descents, struct device *device, struct error *error);
void descents_close(struct descents *descents);

/* Makes room for other sets. */
void descents_clear(struct descents *descents);

bool descents_have_room(const struct descents *descents, size_t set);
struct placed_set descents_place(struct descents *descents, size_t set);

/* Returns where the job's start goes. */
double *descents_add_job(struct descents *descents, struct placed_set set, bool opens);

/* Places the sets from `first` up to `end`, which are whole rows of arrays, and repeats the last
 * job on each. That job is on the last set placed, and none may follow these. */
void descents_repeat_job(struct descents *descents, size_t first, size_t end);

/* Runs the jobs that were added. A NaN `tolerance` is the default. */
bool descents_run(struct descents *descents, int32_t max_steps, double tolerance,
                  struct error *error);

/* The halves of a run. Nothing may be placed or added between them. */
bool descents_launch(struct descents *descents, int32_t max_steps, double tolerance,
                     struct error *error);
bool descents_collect(struct descents *descents, struct error *error);

/* Valid until the next launch, or until its collection where the relay keeps its outputs. */
static inline double *descents_end(const struct descents *descents, size_t job)
{
    return (double *)descents->ports[PORT_ENDS].memory + job * END_WIDTH(descents->model);
}

#endif
