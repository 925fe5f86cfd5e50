#include "fit/fitting.h"

#include "optim/plan.h"
#include "support/clock.h"
#include "support/sizes.h"

#include <stdlib.h>

#define GPU_LANE_SPEED 3e8 /* instructions a second */

struct room shrink_room(const struct fitting *fitting, struct room room)
{
    size_t reals = device_describe(fitting->device)->max_buffer_bytes / sizeof(double);
    while (room.jobs > 1 && room.jobs * END_WIDTH(&fitting->model) > reals)
        room.jobs /= 2;
    size_t longest = divide_up(reals / 2, fitting->model.columns + 1);
    if (room.set_rows > longest)
        room.rows = room.set_rows = longest;
    return room;
}

bool worker_open(struct worker *worker, struct fitting *fitting, struct room room, size_t seat,
                 struct error *error)
{
    const struct model *model = &fitting->model;
    struct device *device = seat ? fitting->options->more_devices[seat - 1] : fitting->device;
    double began = clock_seconds();
    *worker = (struct worker){
        .fitting = fitting,
        .descents = { .program = seat ? &fitting->more_programs[seat - 1] : &fitting->program,
                      .model = model,
                      .data = fitting->data,
                      .rows = &worker->polisher.rows,
                      .room = room },
        .estimate = { .errors = ALLOCATE(double, model->n),
                      .doubts = ALLOCATE(enum doubt, model->n) },
        .scratch = allocate(2 * model->n + model->columns + model->fits * term_width(model),
                            sizeof(double)),
    };
    if (!polisher_make(&worker->polisher, model, fitting->data) || !worker->estimate.errors ||
        !worker->estimate.doubts || !worker->scratch)
        return fail_memory(error);
    bool ok = fitting->general || descents_open(&worker->descents, device, error);
    watch_built(&fitting->watch, began);
    return ok;
}

struct tally worker_take_tally(struct worker *worker)
{
    struct tally tally = worker->tally;
    tally.evaluations += worker->polisher.evaluations;
    worker->tally = (struct tally){ 0 };
    worker->polisher.evaluations = 0;
    return tally;
}

void worker_close(struct worker *worker)
{
    if (!worker->fitting)
        return;
    struct search_result *found = worker->fitting->found;
    struct tally tally = worker_take_tally(worker);
    found->starts += tally.starts;
    found->converged += tally.converged;
    found->undefined += tally.undefined;
    found->evaluations += tally.evaluations;
    descents_close(&worker->descents);
    polisher_free(&worker->polisher);
    free(worker->estimate.errors);
    free(worker->estimate.doubts);
    free(worker->scratch);
    worker->fitting = NULL;
}

bool worker_is_interrupted(struct worker *worker)
{
    struct fitting *fitting = worker->fitting;
    if (worker->leads && watch_says_stop(&fitting->watch)) {
        fitting->interrupted = fitting->interrupted || fitting->watch.interrupted;
        fitting->out_of_time = fitting->watch.out_of_time;
    }
    return fitting->interrupted;
}

bool worker_must_stop(struct worker *worker)
{
    return worker_is_interrupted(worker) || worker->fitting->out_of_time;
}

void worker_mirror(struct worker *worker, size_t set, const double *guess, double *end)
{
    mirror_toward(&worker->fitting->symmetries, &worker->polisher.rows, worker->fitting->data, set,
                  guess, end, worker->scratch);
}

static double step_work(const struct fitting *fitting, size_t rows)
{
    return (double)rows * fitting->program.row_work + fitting->program.step_work;
}

double step_seconds(const struct fitting *fitting, size_t rows)
{
    return step_work(fitting, rows) / guess_speed(device_describe(fitting->device));
}

double step_latency(const struct fitting *fitting, size_t rows)
{
    return device_describe(fitting->device)->kind == DEVICE_CPU
               ? 0
               : step_work(fitting, rows) / GPU_LANE_SPEED;
}

const double *guess_for(const struct fitting *fitting, size_t set)
{
    const struct search_options *options = fitting->options;
    const struct model *model = &fitting->model;
    if (options->initial)
        return options->initial +
               (fitting->data->is_batch && options->starts > 1 ? set * model->n : 0);
    for (size_t i = 0; i < model->n; i++)
        if (!isnan(model->problem->guess[i]))
            return model->problem->guess;
    return NULL;
}
