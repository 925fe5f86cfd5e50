#include "fit/descents.h"

#include "fit/sample.h"
#include "launch/launch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a full step would gain, over the sum of squares: for f32, and for f64. */
static const double tolerances[] = { 1e-6, 1e-11 };

static size_t job_width(const struct descents *descents)
{
    return descents->model->n + FIT_FIELD_COUNT;
}

static size_t stored_size(const struct descents *descents)
{
    return real_size(descents->program->stores_f64);
}

bool descents_open(struct descents *descents, struct device *device, struct error *error)
{
    const struct room *room = &descents->room;
    struct port *ports = descents->ports;
    ports[PORT_DATA].capacity =
        (room->rows * descents->program->own_columns + room->set_rows) * stored_size(descents);
    ports[PORT_JOBS].capacity = room->jobs * job_width(descents) * sizeof(double);
    ports[PORT_ENDS].capacity = room->jobs * END_WIDTH(descents->model) * sizeof(double);
    ports[PORT_ENDS].is_output = true;
    descents->sample = ALLOCATE(size_t, room->set_rows);
    descents->row = ALLOCATE(double, descents->model->columns);
    if (!descents->sample || !descents->row)
        return fail_memory(error);
    if (!relay_open(&descents->relay, device, ports, PORT_COUNT, error))
        return false;
    /* A launch of no jobs makes the driver load the kernel now. */
    return descents_run(descents, 0, NAN, error);
}

void descents_close(struct descents *descents)
{
    relay_close(descents->relay);
    free(descents->sample);
    free(descents->row);
    *descents = (struct descents){ 0 };
}

void descents_clear(struct descents *descents)
{
    descents->placed_rows = 0;
}

bool descents_have_room(const struct descents *descents, size_t set)
{
    size_t rows = lesser(dataset_rows(descents->data, set), descents->room.set_rows);
    return descents->placed_rows + rows <= descents->room.rows;
}

struct placed_set descents_place(struct descents *descents, size_t set)
{
    const struct fit_program *program = descents->program;
    const struct dataset *data = descents->data;
    size_t length = dataset_rows(data, set);
    size_t size = stored_size(descents);
    struct placed_set placed = { descents->placed_rows * program->own_columns, length };
    if (length > descents->room.set_rows)
        placed.rows = choose_sample(descents->sample, descents->room.set_rows, descents->rows, data,
                                    set, descents->row);
    char *to = (char *)descents->ports[PORT_DATA].memory + placed.first * size;
    for (size_t c = 0; c < data->count; c++) {
        if (!is_own_column(program, data, c))
            continue;
        if (placed.rows == length)
            dataset_copy(data, c, set, 0, length, program->stores_f64, to);
        for (size_t k = 0; placed.rows < length && k < placed.rows; k++)
            dataset_copy(data, c, set, descents->sample[k], 1, program->stores_f64, to + k * size);
        to += placed.rows * size;
    }
    descents->placed_rows += placed.rows;
    descents->ports[PORT_DATA].bytes = descents->placed_rows * program->own_columns * size;
    return placed;
}

double *descents_add_job(struct descents *descents, struct placed_set set, bool opens)
{
    double *job =
        (double *)descents->ports[PORT_JOBS].memory + descents->job_count++ * job_width(descents);
    double *fields = job + descents->model->n;
    fields[FIT_FIRST] = (double)set.first;
    fields[FIT_ROWS] = (double)set.rows;
    fields[FIT_OPENS] = opens && descents->model->any_linear;
    return job;
}

void descents_repeat_job(struct descents *descents, size_t first, size_t end)
{
    const struct fit_program *program = descents->program;
    const struct dataset *data = descents->data;
    size_t column = 0;
    while (!is_own_column(program, data, column))
        column++;
    descents->repeats = end - first;
    if (program->own_columns > 1 || data->columns[column].array.fortran_order) {
        for (size_t set = first; set < end; set++)
            (void)descents_place(descents, set);
        return;
    }
    /* The sets adjoin in the array, so one copy takes them all. */
    struct port *port = &descents->ports[PORT_DATA];
    size_t rows = (end - first) * data->longest;
    dataset_copy(data, column, first, 0, rows, program->stores_f64,
                 (char *)port->memory + port->bytes);
    descents->placed_rows += rows;
    port->bytes += rows * stored_size(descents);
}

/* These two work in place. */
static void narrow(char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double wide = 0;
        memcpy(&wide, bytes + i * sizeof wide, sizeof wide);
        float value = (float)fmax(fmin(wide, FLT_MAX), -FLT_MAX);
        memcpy(bytes + i * sizeof value, &value, sizeof value);
    }
}

static void widen(char *bytes, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        float value = 0;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        double wide = value;
        memcpy(bytes + i * sizeof wide, &wide, sizeof wide);
    }
}

static void widen_ends(struct descents *descents, size_t count)
{
    const struct model *model = descents->model;
    widen(descents->ports[PORT_ENDS].memory, count * END_WIDTH(model));
    for (size_t job = 0; job < count; job++) {
        double *end = descents_end(descents, job);
        for (size_t i = 0; i < model->n; i++)
            end[i] = bound_from_device(&model->box.sides[i], false, end[i]);
    }
}

bool descents_launch(struct descents *descents, int32_t max_steps, double tolerance,
                     struct error *error)
{
    const struct fit_program *program = descents->program;
    struct port *ports = descents->ports;
    size_t listed = descents->job_count;
    size_t count = listed + descents->repeats;
    int32_t last_listed = (int32_t)listed - 1;
    int32_t job_count = (int32_t)count;
    float least_gain = (float)(isnan(tolerance) ? tolerances[program->f64]
                               : tolerance > 0  ? fmin(fmax(tolerance, FLT_MIN), 1)
                                                : 0);
    ports[PORT_JOBS].bytes = listed * job_width(descents) * real_size(program->f64);
    ports[PORT_ENDS].bytes = count * END_WIDTH(descents->model) * real_size(program->f64);
    if (!program->f64)
        narrow(ports[PORT_JOBS].memory, listed * job_width(descents));

    struct argument arguments[] = { BUFFER_ARGUMENT(ports[PORT_DATA].buffer),
                                    BUFFER_ARGUMENT(ports[PORT_JOBS].buffer),
                                    BUFFER_ARGUMENT(ports[PORT_ENDS].buffer),
                                    BUFFER_ARGUMENT(program->shared),
                                    BUFFER_ARGUMENT(program->params),
                                    BUFFER_ARGUMENT(program->box),
                                    VALUE_ARGUMENT(last_listed),
                                    VALUE_ARGUMENT(job_count),
                                    VALUE_ARGUMENT(max_steps),
                                    VALUE_ARGUMENT(least_gain) };
    return relay_launch(descents->relay, program->kernel, arguments, COUNT_OF(arguments),
                        count ? divide_up(count, program->lanes) : 1, program->group_size, error);
}

bool descents_collect(struct descents *descents, struct error *error)
{
    if (!relay_collect(descents->relay, descents->program->kernel, error))
        return false;
    if (!descents->program->f64)
        widen_ends(descents, descents->job_count + descents->repeats);
    descents->ports[PORT_DATA].bytes = descents->job_count = descents->repeats = 0;
    return true;
}

bool descents_run(struct descents *descents, int32_t max_steps, double tolerance,
                  struct error *error)
{
    return descents_launch(descents, max_steps, tolerance, error) &&
           descents_collect(descents, error);
}
