/* Makes the buffers that all of a device's waves share, and paces their launches. */
#include "optim/waves/descent.h"

#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

bool descent_open(struct descent *descent, struct device *device, const struct kit *kit,
                  const struct descent_shape *shape, struct error *error)
{
    *descent = (struct descent){ .device = device,
                                 .shape = *shape,
                                 .box = kit->box,
                                 .speed = guess_speed(device_describe(device)) / shape->work };
    size_t n = kit->box.count;
    size_t size = real_size(kit->f64);
    size_t row = shape->capacity * size;
    descent->kept_on_host = allocate(2 * shape->buckets, (n + 2) * sizeof(double));
    descent->counts_on_host = allocate(shape->buckets, COUNT_COUNT * sizeof(uint64_t));
    if (!descent->kept_on_host || !descent->counts_on_host)
        return fail_memory(error);

    /* Clearing makes a driver find the memory now. An empty wave makes it load the kernels. */
    return kit_load(&descent->kit, kit, device, error) &&
           program_kernel(&descent->measure, descent->kit.program, "measure", error) &&
           program_kernel(&descent->descend, descent->kit.program, "descend", error) &&
           program_kernel(&descent->tally, descent->kit.program, "tally", error) &&
           create_cleared(&descent->state, device, shape->planes * n * row, error) &&
           create_cleared(&descent->records, device, RECORD_COUNT * row, error) &&
           create_cleared(&descent->tags, device, 2 * row, error) &&
           create_cleared(&descent->kept, device, 2 * (n + 2) * shape->buckets * size, error) &&
           create_cleared(&descent->counts, device, COUNT_COUNT * shape->buckets * sizeof(int64_t),
                          error) &&
           wave_begin(descent, 0, 0, NULL, error) && wave_descend(descent, 0, 0, error) &&
           wave_end(descent, error) && device_finish(device, error);
}

void descent_close(struct descent *descent)
{
    struct buffer *buffers[] = { descent->state, descent->records, descent->tags, descent->kept,
                                 descent->counts };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(descent->kept_on_host);
    free(descent->counts_on_host);
    loaded_kit_free(&descent->kit);
    *descent = (struct descent){ 0 };
}

static int32_t slice_end(const struct plan *plan, int32_t step, double length)
{
    double periods_left = floor((plan->steps - step - fmax(length, 1)) / REVIEW_PERIOD);
    return plan->steps - (int32_t)fmax(periods_left, 0) * REVIEW_PERIOD;
}

static bool descend_in_slices(struct descent *descent, struct watch *watch, double last_fraction,
                              struct error *error)
{
    const struct plan *plan = &descent->shape.plan;
    double first_fraction = watch->fraction;
    /* A small wave leaves much of the device idle, and takes as long as a full one. */
    double width = fmax((double)descent->starts, descent->shape.interleaved ? 65536 : 1);
    double length = SLICE_SECONDS * descent->speed / width;
    for (int32_t step = 0; step < plan->steps && !watch->interrupted && !watch->out_of_time;) {
        int32_t last_step = slice_end(plan, step, length);
        double began = clock_seconds();
        if (!wave_descend(descent, step, last_step, error) ||
            !device_finish(descent->device, error))
            return false;
        double growth = fmin(SLICE_SECONDS / (clock_seconds() - began), MAX_SLICE_GROWTH);
        length = growth * (last_step - step);
        if (step == 0)
            descent->speed = length * width / SLICE_SECONDS;
        step = last_step;
        watch->fraction = first_fraction + (last_fraction - first_fraction) * step / plan->steps;
        if (step < plan->steps)
            watch_report(watch);
    }
    return true;
}

bool wave_run(struct descent *descent, struct watch *watch, const struct wave *wave,
              const double *rows, struct error *error)
{
    return wave_begin(descent, wave->first_start, wave->starts, rows, error) &&
           descend_in_slices(descent, watch, wave->fraction, error) && wave_end(descent, error);
}
