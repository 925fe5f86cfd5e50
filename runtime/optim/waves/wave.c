/* Launches one wave's kernels, and moves points between the host's rows and the device's packs. */
#include "optim/launch.h"
#include "optim/waves/descent.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS 16
#define BLOCK_REALS ((size_t)1 << 20)

/* Every kernel begins with WAVE_PARAMETERS. */
static bool launch(struct descent *descent, struct kernel *kernel, size_t items,
                   const struct argument *more, size_t more_count, struct error *error)
{
    int32_t packs = (int32_t)(descent->capacity / descent->program.lanes);
    int32_t starts = (int32_t)descent->starts;
    struct argument arguments[MAX_ARGUMENTS] = { BUFFER_ARGUMENT(descent->state),
                                                 BUFFER_ARGUMENT(descent->records),
                                                 BUFFER_ARGUMENT(descent->tags),
                                                 VALUE_ARGUMENT(packs), VALUE_ARGUMENT(starts) };
    size_t shared = 5;
    memcpy(arguments + shared, more, more_count * sizeof *more);
    return kernel_launch(kernel, arguments, shared + more_count, items ? items : 1,
                         choose_group_size(descent->device, kernel), error);
}

static size_t descending_items(const struct descent *descent)
{
    return divide_up(descent->starts, descent->program.lanes * descent->program.copies);
}

static bool measure(struct descent *descent, int32_t stage, struct error *error)
{
    /* A wave never straddles a multiple of 2^32, so the start's high half can go in the key. */
    uint64_t key = scramble(descent->seed) + (descent->first_start >> 32);
    uint32_t numbers[] = { (uint32_t)descent->first_start, (uint32_t)key, (uint32_t)(key >> 32) };
    int32_t with_guess = descent->first_start == 0;
    struct argument arguments[] = {
        BUFFER_ARGUMENT(descent->params), BUFFER_ARGUMENT(descent->box), VALUE_ARGUMENT(stage),
        VALUE_ARGUMENT(numbers[0]),       VALUE_ARGUMENT(numbers[1]),    VALUE_ARGUMENT(numbers[2]),
        VALUE_ARGUMENT(with_guess)
    };
    return launch(descent, descent->program.measure,
                  descending_items(descent) * descent->program.copies, arguments,
                  COUNT_OF(arguments), error);
}

/* Some of a wave's starts, as the device lays them out. */
struct block {
    size_t first, width; /* in starts; both are whole packs */
    double *reals;
};

static bool block_begin(struct block *block, const struct descent *descent, struct error *error)
{
    size_t n = descent->goal->box.count;
    *block = (struct block){ .width = descent->capacity };
    while (block->width > descent->program.lanes && block->width * n > BLOCK_REALS)
        block->width /= 2;
    block->reals = ALLOCATE(double, block->width *n);
    return block->reals || fail_memory(error);
}

static double *block_element(const struct block *block, const struct descent *descent, size_t row,
                             size_t i)
{
    size_t lanes = descent->program.lanes;
    if (descent->program.interleaved)
        return &block->reals[i * block->width + row];
    return &block->reals[(row / lanes * descent->goal->box.count + i) * lanes + row % lanes];
}

static bool block_transfer(const struct block *block, struct descent *descent, bool sending,
                           struct error *error)
{
    size_t n = descent->goal->box.count;
    bool whole = !descent->program.interleaved || block->width == descent->capacity;
    size_t count = whole ? block->width * n : block->width;
    bool ok = true;
    for (size_t i = 0; ok && i < (whole ? 1 : n); i++) {
        size_t offset = whole ? block->first * n : i * descent->capacity + block->first;
        double *reals = block->reals + i * count;
        ok = sending ? buffer_write_reals(descent->state, descent->plan->f64, offset, count, reals,
                                          error)
                     : buffer_read_reals(descent->state, descent->plan->f64, offset, count, reals,
                                         error);
    }
    return ok;
}

static bool send_starts(struct descent *descent, const double *rows, struct error *error)
{
    const struct box *box = &descent->goal->box;
    struct block block;
    bool ok = block_begin(&block, descent, error);
    for (; ok && block.first < descent->starts; block.first += block.width) {
        for (size_t row = 0; row < lesser(block.width, descent->starts - block.first); row++)
            for (size_t i = 0; i < box->count; i++)
                *block_element(&block, descent, row, i) = side_clamp(&box->sides[i], *rows++);
        ok = block_transfer(&block, descent, true, error);
    }
    free(block.reals);
    return ok;
}

bool wave_begin(struct descent *descent, uint64_t first_start, size_t starts, const double *rows,
                struct error *error)
{
    descent->first_start = first_start;
    descent->starts = starts;
    return (!rows || send_starts(descent, rows, error)) &&
           measure(descent, rows ? STAGE_GIVEN : STAGE_DRAW, error);
}

bool wave_descend(struct descent *descent, int32_t step, int32_t last_step, struct error *error)
{
    const struct plan *plan = descent->plan;
    /* Adam works out its pace afresh at each review, so for it they must fall on fixed steps. */
    bool unreviewed = plan->tolerance == 0 &&
                      (plan->method == METHOD_MOMENTUM || plan->method == METHOD_NESTEROV);
    int32_t first_review = unreviewed ? plan->steps - REVIEW_PERIOD : 0;
    struct argument operands = { descent->operands.f64, descent->operands.bytes };
    struct argument arguments[] = { BUFFER_ARGUMENT(descent->params),
                                    BUFFER_ARGUMENT(descent->box),
                                    BUFFER_ARGUMENT(descent->settings),
                                    operands,
                                    VALUE_ARGUMENT(step),
                                    VALUE_ARGUMENT(last_step),
                                    VALUE_ARGUMENT(plan->steps),
                                    VALUE_ARGUMENT(first_review) };
    return launch(descent, descent->program.descend, descending_items(descent), arguments,
                  COUNT_OF(arguments), error);
}

bool wave_end(struct descent *descent, struct error *error)
{
    int32_t buckets = (int32_t)(descent->buckets / descent->program.lanes);
    int32_t first_wave = descent->first_start == 0;
    struct argument arguments[] = { BUFFER_ARGUMENT(descent->kept),
                                    BUFFER_ARGUMENT(descent->counts), VALUE_ARGUMENT(buckets),
                                    VALUE_ARGUMENT(first_wave) };
    return measure(descent, STAGE_END, error) &&
           launch(descent, descent->program.tally, (size_t)buckets, arguments, COUNT_OF(arguments),
                  error);
}

bool wave_report(struct descent *descent, const struct search_options *options, struct error *error)
{
    const struct box *box = &descent->goal->box;
    struct block block;
    bool ok = block_begin(&block, descent, error);
    double *rows = ALLOCATE(double, block.width * box->count);
    ok = ok && (rows || fail_memory(error));
    for (; ok && block.first < descent->starts; block.first += block.width) {
        size_t count = lesser(block.width, descent->starts - block.first);
        ok = block_transfer(&block, descent, false, error);
        for (size_t row = 0; ok && row < count; row++)
            for (size_t i = 0; i < box->count; i++)
                rows[row * box->count + i] =
                    side_clamp(&box->sides[i], *block_element(&block, descent, row, i));
        ok = ok && options->end_points(options->context, rows, count, error);
    }
    free(rows);
    free(block.reals);
    return ok;
}

static void unpack_kept(const struct descent *descent, const double *kept, struct end_points *out)
{
    const struct box *box = &descent->goal->box;
    size_t n = box->count;
    size_t buckets = descent->buckets;
    uint64_t starts = descent->first_start + descent->starts;
    for (size_t slot = 0; slot < 2 * buckets && slot < starts; slot++) {
        const double *column = kept + slot / buckets * (n + 2) * buckets + slot % buckets;
        if (isnan(column[n * buckets]))
            continue;
        for (size_t i = 0; i < n; i++)
            out->x[out->count * n + i] =
                bound_from_device(&box->sides[i], descent->plan->f64, column[i * buckets]);
        out->values[out->count] = column[n * buckets];
        out->outcomes[out->count++] = (enum outcome)column[(n + 1) * buckets];
        out->has_first |= slot == 0;
    }
}

bool descent_collect(struct descent *descent, struct end_points *out, struct error *error)
{
    size_t n = descent->goal->box.count;
    size_t slots = 2 * descent->buckets;
    *out = (struct end_points){ .x = ALLOCATE(double, slots *n),
                                .values = ALLOCATE(double, slots),
                                .outcomes = ALLOCATE(enum outcome, slots) };
    double *kept = ALLOCATE(double, slots *(n + 2));
    uint64_t *counts = ALLOCATE(uint64_t, COUNT_COUNT * descent->buckets);
    bool ok = (out->x && out->values && out->outcomes && kept && counts) || fail_memory(error);
    ok = ok &&
         buffer_read_reals(descent->kept, descent->plan->f64, 0, slots * (n + 2), kept, error) &&
         buffer_read(descent->counts, 0, COUNT_COUNT * descent->buckets * sizeof *counts, counts,
                     error);
    if (ok) {
        unpack_kept(descent, kept, out);
        for (size_t i = 0; i < COUNT_COUNT * descent->buckets; i++)
            out->counts[i / descent->buckets] += counts[i];
    }
    free(kept);
    free(counts);
    return ok;
}

void end_points_free(struct end_points *points)
{
    free(points->x);
    free(points->values);
    free(points->outcomes);
}
