#include "optim/inputs.h"

#include "codegen/objective.h"
#include "optim/layout.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void add_search_prelude(struct text *source)
{
    static const struct named_value names[] = { NAMED(REVIEW_PERIOD) OUTCOMES(NAMED) STAGES(NAMED)
                                                    PLANES(NAMED) RECORDS(NAMED) COUNTS(NAMED)
                                                        BOX_ROWS(NAMED) SETTINGS(NAMED)
                                                            JOB_FIELDS(NAMED) POOL_SETTINGS(NAMED)
                                                                QUEUE_COUNTERS(NAMED) };
    add_defines(source, names, COUNT_OF(names));
    add_skeleton(source, "kernels/optim/common.cl");
}

struct objective_inputs inputs_of(const struct problem *problem)
{
    return (struct objective_inputs){ problem->params, problem->rows, problem->param_names.count,
                                      (size_t)problem->graph.data_rows, problem->used_columns };
}

bool upload_inputs(struct buffer **out, struct device *device, bool f64,
                   const struct objective_inputs *inputs, struct error *error)
{
    size_t params = inputs->param_count;
    double rows = (double)inputs->row_count;
    const double digits[] = { floor(rows / ROW_COUNT_BASE), fmod(rows, ROW_COUNT_BASE) };
    size_t head = params + COUNT_OF(digits);
    size_t numbers = inputs->row_count * inputs->columns;
    return buffer_create(out, device, (head + numbers) * real_size(f64), error) &&
           buffer_write_reals(*out, f64, 0, params, inputs->params, error) &&
           buffer_write_reals(*out, f64, params, COUNT_OF(digits), digits, error) &&
           buffer_write_reals(*out, f64, head, numbers, inputs->rows, error);
}

bool upload_params(struct buffer **out, struct device *device, bool f64,
                   const struct problem *problem, struct error *error)
{
    struct objective_inputs inputs = inputs_of(problem);
    return upload_inputs(out, device, f64, &inputs, error);
}

bool upload_box(struct buffer **out, struct device *device, bool f64, const struct box *box,
                struct error *error)
{
    double *rows = ALLOCATE(double, BOX_ROW_COUNT * box->count);
    if (!rows)
        return fail_memory(error);
    for (size_t i = 0; i < box->count; i++) {
        const struct side *side = &box->sides[i];
        struct side bounds = bounds_on_device(side, f64);
        const double column[BOX_ROW_COUNT] = {
            [BOX_LOWER] = bounds.lower,
            [BOX_UPPER] = bounds.upper,
            [BOX_GUESS] = side_clamp(&bounds, side->guess),
            [BOX_FROM] = side->from,
            [BOX_TO] = side->to,
            [BOX_OPEN] = side->open,
            [BOX_SCALE] = fmin(side->scale, f64 ? DBL_MAX : FLT_MAX),
            [BOX_INVERSE_SCALE] = 1 / side->scale,
            [BOX_LEAP] = bounds.lower < bounds.upper ? 0.999 * (bounds.upper - bounds.lower) : NAN,
        };
        for (size_t row = 0; row < BOX_ROW_COUNT; row++)
            rows[row * box->count + i] = column[row];
    }
    bool ok = upload_reals(out, device, f64, rows, BOX_ROW_COUNT * box->count, error);
    free(rows);
    return ok;
}
