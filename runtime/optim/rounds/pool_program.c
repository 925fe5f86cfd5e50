#include "codegen/objective.h"
#include "optim/inputs.h"
#include "optim/rounds/dispatch.h"
#include "optim/rounds/job.h"

#define MAX_PRIVATE_VARIABLES 256
#define GPU_TILE 32
#define GPU_UNROLL 8

/* Up to these, BFGS keeps its whole matrix. Penalties make narrow valleys, where that pays longer.
 */
#define MAX_DENSE_VARIABLES 24
#define MAX_DENSE_CONSTRAINED 64

#define SPARE_ROWS 32   /* for a method's single numbers */
#define SCALAR_WORK 300 /* on them, in a turn */

static void add_bfgs(struct pool_shape *shape, struct search_goal *goal,
                     struct objective_code *code, struct text *source)
{
    size_t n = goal->box.count;
    size_t m = goal->penalty_count;
    bool dense = n <= (goal->relations.size ? MAX_DENSE_CONSTRAINED : MAX_DENSE_VARIABLES);
    size_t memory = dense ? n * (n + 2) : (n + POOL_HISTORY + 1) * 2 * POOL_HISTORY;
    emit_for_bfgs(goal->problem, goal->objective, m ? &goal->relations : NULL, code, source);
    shape->rows = memory + 4 * n + 3 * m;
    shape->turn_work =
        code->work * (m ? 2 : 1) + (double)((dense ? 4 : 3) * memory + 60 * n + 10 * m);

    add_define(source, "DENSE", dense);
    add_define(source, "IN_GLOBAL", code->in_global);
}

static void add_marquardt(struct pool_shape *shape, struct search_goal *goal,
                          struct objective_code *code, struct text *source)
{
    size_t n = goal->box.count;
    size_t m = goal->relations.size;
    emit_for_marquardt(goal->problem, &goal->relations, code, source);
    shape->rows = m * (n + 2) + n * (n + 3);
    shape->turn_work =
        code->work + (double)(n * n * n) / 3 + (double)(n * n * (m + 20) + 12 * m * n + 60 * n);
    add_define(source, "RELATIONS", m);
}

bool write_pool_program(struct text *source, struct pool_shape *shape, struct search *search,
                        struct error *error)
{
    struct search_goal *goal = &search->goal;
    bool cpu = device_describe(search->device)->kind == DEVICE_CPU;
    bool marquardt = search->plan.method == METHOD_LM;
    /* A GPU's private memory is its registers, or is at least cached better. A CPU's is no faster.
     */
    struct objective_code code = { .in_global = cpu || marquardt || goal->penalty_count ||
                                                goal->box.count > MAX_PRIVATE_VARIABLES };
    code.strided = code.in_global && !cpu;
    *shape = (struct pool_shape){ .tile = cpu ? 1 : GPU_TILE, .job_width = job_width(goal) };
    if (!choose_target(&code.target, search->device, search->plan.f64, search->options->lanes,
                       error))
        return false;
    code.target.searching = true;
    code.target.own_math = true;
    shape->lanes = (size_t)code.target.lanes;

    (marquardt ? add_marquardt : add_bfgs)(shape, goal, &code, source);
    shape->rows += job_width(goal) + 2 * goal->box.count + SPARE_ROWS;
    shape->turn_work += SCALAR_WORK;
    if (shape->rows > INT32_MAX / shape->tile)
        return fail_input(error, "%zu variables are too many to search over", goal->box.count);
    add_define(source, "ROWS", shape->rows);
    add_define(source, "TILE", shape->tile);
    add_define(source, "PENALTIES", goal->penalty_count);
    add_define(source, "EQUALITIES", goal->relations.equalities);
    add_define(source, "HISTORY", POOL_HISTORY);
    add_define(source, "LOOP_UNROLL", cpu ? 1 : GPU_UNROLL);
    add_define(source, "WIDE_LOOP_UNROLL", cpu ? 1 : GPU_UNROLL / 4);
    add_search_prelude(source);
    add_skeleton(source, "kernels/optim/second_order.cl");
    add_skeleton(source, "kernels/optim/pool.cl");
    if (marquardt) {
        add_skeleton(source, "kernels/optim/marquardt.cl");
    } else {
        add_skeleton(source, "kernels/optim/curvature.cl");
        add_skeleton(source, "kernels/optim/bfgs.cl");
    }
    if (goal->penalty_count)
        add_skeleton(source, "kernels/optim/lagrange.cl");
    add_skeleton(source, "kernels/optim/relax.cl");
    return !source->failed || fail_memory(error);
}
