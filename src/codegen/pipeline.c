#include "codegen/pipeline.h"

#include "codegen/passes.h"
#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/ops.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In instructions. Unrolled code keeps its state in registers, but takes longer to build, and is
 * harder to read. Inside a loop that stays, only very short loops are unrolled. */
#define UNROLL_ALL_FOR_SEARCH 2500
#define UNROLL_INNER 64

#define MAX_HOST_POWER 16 /* Up to this, multiplying loses little, and is far faster than pow. */

/* Some drivers give every work-item of a group its own copy of a private array, on one stack,
 * and the caller of standalone source chooses the group's size. */
static const struct storage_limits standalone_limits = { .table_size = 512, .temporaries = 64 };
static const struct storage_limits own_limits = { .table_size = 4096, .temporaries = 1024 };

node_id shape_objective(struct graph *graph, node_id objective, const struct target *target)
{
    double limit = target->standalone ? 0 : UNROLL_INNER;
    if (target->searching) {
        node_id value = objective;
        strip_surrogates(graph, &value, 1);
        if (estimate_work(graph, &value, 1) <= UNROLL_ALL_FOR_SEARCH)
            limit = INFINITY;
    }
    objective = unroll_loops(graph, objective, limit);
    if (!is_array(graph, objective))
        objective = apply_horner(graph, objective);
    bool has_groups = target->standalone && target->language != LANGUAGE_C;
    return tabulate(graph, objective, has_groups ? standalone_limits : own_limits);
}

node_id shape_for_host(struct graph *graph, node_id root)
{
    return tabulate(graph, unroll_loops(graph, root, UNROLL_INNER), own_limits);
}

static node_id multiply_out(void *context, struct graph *graph, node_id old, const node_id *operand)
{
    (void)context;
    node_id id = node_rebuild(graph, old, operand);
    if (op_of(graph, id) != OP_POWI || fabs(value_of(graph, id)) > MAX_HOST_POWER)
        return id;
    struct application at = application_of(graph, id);
    return op_table[OP_POWI].expand(&at);
}

void finish_for_host(struct graph *graph, node_id *outputs, size_t count)
{
    strip_surrogates(graph, outputs, count);
    graph_map(graph, outputs, count, multiply_out, NULL);
}

/* Regrouping saves multiplications but can lose what sums shared, so each way is tried. */
static void finish_for_search(struct graph *graph, node_id *outputs, size_t count,
                              const struct target *target, double *scales)
{
    node_id *given = ALLOCATE(node_id, 2 * count);
    double *trial_scales = ALLOCATE(double, count);
    graph->failed |= !given || !trial_scales;
    powers_by_logarithm(graph, outputs, count);
    double least = INFINITY;
    for (int way = -1; way <= REGROUP_SHIFTS && given && trial_scales; way++) {
        node_id *trial = given + count;
        if (way < 0)
            memcpy(given, outputs, count * sizeof *given);
        memcpy(trial, given, count * sizeof *given);
        if (way >= 0)
            regroup_sums(graph, trial, count, (enum regrouping)way);
        fold_factors(graph, trial, count, scales ? trial_scales : NULL);
        select_instructions(graph, trial, count, target);
        double work = estimate_work(graph, trial, count);
        if (way >= 0 && !(work < least))
            continue;
        least = work;
        memcpy(outputs, trial, count * sizeof *trial);
        if (scales)
            memcpy(scales, trial_scales, count * sizeof *scales);
    }
    free(given);
    free(trial_scales);
}

void finish_outputs(struct graph *graph, node_id *outputs, size_t count,
                    const struct target *target, double *scales)
{
    for (size_t i = 0; scales && i < count; i++)
        scales[i] = 1;
    if (graph->failed)
        return;
    strip_surrogates(graph, outputs, count);
    if (target->searching)
        finish_for_search(graph, outputs, count, target, scales);
    else
        select_instructions(graph, outputs, count, target);
}

bool fits_float(double value)
{
    return !isfinite(value) || value == 0 || (isfinite((float)value) && (float)value != 0);
}

bool constants_fit_float(struct graph *graph, node_id root, struct error *error)
{
    node_list reached = { 0 };
    graph_reach(graph, &root, 1, 0, &reached);
    bool fit = true;
    for (size_t i = 0; fit && i < reached.count; i++) {
        const struct node *node = node_at(graph, reached.items[i]);
        double extreme =
            fabs(node->range.low) > fabs(node->range.high) ? node->range.low : node->range.high;
        if ((node->op == OP_CONST || node->op == OP_TABLE) && !fits_float(extreme)) {
            fit =
                fail_at(error, node->span, "the constant %g is outside the range of f32", extreme);
            error_hint(error, "use --precision f64");
        }
    }
    free(reached.items);
    return fit;
}
