/* Joins an objective's generated functions with the descent's skeletons. */
#include "codegen/objective.h"
#include "optim/waves/descent_plan.h"

#include <stdlib.h>

#define MAX_PRIVATE_VARIABLES 256

/* A step is one chain of dependent instructions, so a CPU needs about this many variables in
 * flight to keep busy, unless the gradient is so long that it has work enough in itself. */
#define VARIABLES_IN_FLIGHT 12
#define MAX_COPIES 4
#define MAX_COPIED_WORK 400

#define MAX_LEAN_WORK 30 /* for each variable */

/* Of AVX-512's 32 registers, those that the gradient leaves for positions and momenta. */
#define STATE_REGISTERS 24

/* On a GPU the loop's own instructions take the place of arithmetic. */
#define UNROLLED_LOOP_WORK 256
#define MAX_STEP_UNROLL 8

/* Whether the update is much of a step, so that it pays to build it in several forms. */
static bool is_lean(const struct objective_code *code, enum method method, size_t variables)
{
    return (method == METHOD_MOMENTUM || method == METHOD_NESTEROV) && code->unrolled &&
           code->work <= MAX_LEAN_WORK * (double)variables;
}

static bool has_wide_registers(const struct target *target)
{
    return (size_t)target->lanes * real_size(target->f64) >= 64;
}

/* With few registers the chain passes through memory, which doubles its length. */
static size_t choose_copies(const struct objective_code *code, bool lean, size_t variables)
{
    size_t slack = lean && !has_wide_registers(&code->target) ? 2 : 1;
    size_t copies = 1;
    while (code->target.lanes > 1 && code->unrolled && copies < slack * MAX_COPIES &&
           2 * copies * variables <= slack * VARIABLES_IN_FLIGHT &&
           2 * (double)copies * code->work <= MAX_COPIED_WORK)
        copies *= 2;
    return copies;
}

static size_t choose_step_unroll(const struct objective_code *code, size_t copies, size_t variables)
{
    if (code->target.lanes > 1) {
        /* State that is spilled gets shuffled back into place once a turn of the loop. */
        bool spills =
            !has_wide_registers(&code->target) || 2 * copies * variables > STATE_REGISTERS;
        return spills && (double)copies * code->work <= MAX_COPIED_WORK ? 2 : 1;
    }
    size_t unroll = 1;
    while (unroll < MAX_STEP_UNROLL &&
           (double)unroll * (code->work + 4 * (double)variables) < UNROLLED_LOOP_WORK)
        unroll *= 2;
    return unroll;
}

bool write_descent_program(struct text *source, struct descent_shape *shape,
                           struct search_goal *goal, const struct device *device, int lanes,
                           struct error *error)
{
    static const char *const skeletons[] = { "kernels/optim/wave.cl",    "kernels/math/threefry.cl",
                                             "kernels/optim/random.cl",  "kernels/optim/measure.cl",
                                             "kernels/optim/bounds.cl",  "kernels/optim/step.cl",
                                             "kernels/optim/descend.cl", "kernels/optim/tally.cl" };
    size_t variables = goal->box.count;
    const struct plan *plan = &shape->plan;
    shape->interleaved = device_describe(device)->kind != DEVICE_CPU;
    struct objective_code code = { .in_global = variables > MAX_PRIVATE_VARIABLES };
    code.strided = code.in_global && shape->interleaved;
    if (!choose_target(&code.target, device, plan->f64, lanes, error))
        return false;
    code.target.searching = true;
    code.target.own_math = true;

    emit_for_descent(goal->problem, goal->objective, &code, source);
    shape->lanes = (size_t)code.target.lanes;
    bool lean = is_lean(&code, plan->method, variables);
    shape->copies = choose_copies(&code, lean, variables);
    shape->planes = code.in_global ? PLANE_COUNT : PLANE_X;
    shape->held = code.scales && variables <= MAX_HELD_VARIABLES ? variables : 0;
    for (size_t i = 0; i < shape->held; i++)
        shape->gradient_scales[i] = code.scales[i];
    free(code.scales);

    add_search_prelude(source);
    add_define(source, "METHOD_NESTEROV", METHOD_NESTEROV);
    add_define(source, "METHOD_ADAM", METHOD_ADAM);
    add_define(source, "HELD", shape->held > 0);
    add_define(source, "METHOD", plan->method);
    add_define(source, "COPIES", shape->copies);
    add_define(source, "STEP_UNROLL",
               lean ? choose_step_unroll(&code, shape->copies, variables) : 1);
    add_define(source, "CENTRED_LOOP", lean);
    add_define(source, "IN_GLOBAL", code.in_global);
    add_define(source, "INTERLEAVED", shape->interleaved);
    for (size_t i = 0; i < COUNT_OF(skeletons); i++)
        add_skeleton(source, skeletons[i]);
    return !source->failed || fail_memory(error);
}
