#include "codegen/pipeline.h"

#include "codegen/passes.h"
#include "ir/evaluate.h"
#include "ir/transform.h"

#include <math.h>
#include <stdlib.h>

/* In instructions. Unrolled code keeps its state in registers, but takes longer to build, and is
 * harder to read. Inside a loop that stays, only very short loops are unrolled. */
#define UNROLL_ALL_FOR_SEARCH 2500
#define UNROLL_INNER 64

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
    objective = apply_horner(graph, unroll_loops(graph, objective, limit));
    return tabulate(graph, objective, target->standalone ? standalone_limits : own_limits);
}

void finish_outputs(struct graph *graph, node_id *outputs, size_t count,
                    const struct target *target, double *scales)
{
    for (size_t i = 0; scales && i < count; i++)
        scales[i] = 1;
    strip_surrogates(graph, outputs, count);
    if (target->searching)
        fold_factors(graph, outputs, count, scales);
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
