/* Launches one wave's kernels, and moves points between the host's rows and the device's packs. */
#include "launch/launch.h"
#include "optim/waves/descent.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS 16
#define BLOCK_REALS ((size_t)1 << 20)

/* Every kernel begins with WAVE_PARAMETERS. */
static bool launch(struct descent *descent, struct kernel *kernel, size_t items,
                   const struct argument *more, size_t more_count, struct error *error)
{
    int32_t packs = (int32_t)(descent->shape.capacity / descent->shape.lanes);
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
    return divide_up(descent->starts, descent->shape.lanes * descent->shape.copies);
}

static bool measure(struct descent *descent, int32_t stage, struct error *error)
{
    /* A wave never straddles a multiple of 2^32, so the start's high half can go in the key. */
    uint64_t key = scramble(descent->shape.seed) + (descent->first_start >> 32);
    uint32_t numbers[] = { (uint32_t)descent->first_start, (uint32_t)key, (uint32_t)(key >> 32) };
    int32_t with_guess = descent->first_start == 0;
    struct argument arguments[] = { BUFFER_ARGUMENT(descent->kit.params),
                                    BUFFER_ARGUMENT(descent->kit.box),
                                    VALUE_ARGUMENT(stage),
                                    VALUE_ARGUMENT(numbers[0]),
                                    VALUE_ARGUMENT(numbers[1]),
                                    VALUE_ARGUMENT(numbers[2]),
                                    VALUE_ARGUMENT(with_guess) };
    return launch(descent, descent->measure, descending_items(descent) * descent->shape.copies,
                  arguments, COUNT_OF(arguments), error);
}

/* Some of a wave's starts, as the device lays them out. */
struct block {
    size_t first, width; /* in starts; both are whole packs */
    double *reals;
};

static bool block_begin(struct block *block, const struct descent *descent, struct error *error)
{
    size_t n = descent->box.count;
    *block = (struct block){ .width = descent->shape.capacity };
    while (block->width > descent->shape.lanes && block->width * n > BLOCK_REALS)
        block->width /= 2;
    block->reals = ALLOCATE(double, block->width *n);
    return block->reals || fail_memory(error);
}

static double *block_element(const struct block *block, const struct descent *descent, size_t row,
                             size_t i)
{
    size_t lanes = descent->shape.lanes;
    if (descent->shape.interleaved)
        return &block->reals[i * block->width + row];
    return &block->reals[(row / lanes * descent->box.count + i) * lanes + row % lanes];
}

static bool block_transfer(const struct block *block, struct descent *descent, bool sending,
                           struct error *error)
{
    size_t n = descent->box.count;
    bool whole = !descent->shape.interleaved || block->width == descent->shape.capacity;
    size_t count = whole ? block->width * n : block->width;
    bool ok = true;
    for (size_t i = 0; ok && i < (whole ? 1 : n); i++) {
        size_t offset = whole ? block->first * n : i * descent->shape.capacity + block->first;
        double *reals = block->reals + i * count;
        ok = sending ? buffer_write_reals(descent->state, descent->shape.plan.f64, offset, count,
                                          reals, error)
                     : buffer_read_reals(descent->state, descent->shape.plan.f64, offset, count,
                                         reals, error);
    }
    return ok;
}

static bool send_starts(struct descent *descent, const double *rows, struct error *error)
{
    const struct box *box = &descent->box;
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
    const struct plan *plan = &descent->shape.plan;
    /* Adam works out its pace afresh at each review, so for it they must fall on fixed steps. */
    bool unreviewed = plan->tolerance == 0 &&
                      (plan->method == METHOD_MOMENTUM || plan->method == METHOD_NESTEROV);
    int32_t first_review = unreviewed ? plan->steps - REVIEW_PERIOD : 0;
    struct argument operands = { descent->shape.operands.f64, descent->shape.operands.bytes };
    struct argument arguments[] = { BUFFER_ARGUMENT(descent->kit.params),
                                    BUFFER_ARGUMENT(descent->kit.box),
                                    BUFFER_ARGUMENT(descent->kit.settings),
                                    operands,
                                    VALUE_ARGUMENT(step),
                                    VALUE_ARGUMENT(last_step),
                                    VALUE_ARGUMENT(plan->steps),
                                    VALUE_ARGUMENT(first_review) };
    return launch(descent, descent->descend, descending_items(descent), arguments,
                  COUNT_OF(arguments), error);
}

bool wave_end(struct descent *descent, struct error *error)
{
    int32_t buckets = (int32_t)(descent->shape.buckets / descent->shape.lanes);
    struct argument arguments[] = { BUFFER_ARGUMENT(descent->kept),
                                    BUFFER_ARGUMENT(descent->counts), VALUE_ARGUMENT(buckets) };
    return measure(descent, STAGE_END, error) &&
           launch(descent, descent->tally, (size_t)buckets, arguments, COUNT_OF(arguments), error);
}

bool wave_report(struct descent *descent, rows_taker *take, void *context, struct error *error)
{
    const struct box *box = &descent->box;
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
        ok = ok && take(context, rows, count, error);
    }
    free(rows);
    free(block.reals);
    return ok;
}
