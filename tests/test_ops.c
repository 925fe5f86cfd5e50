/* Every row of the operation table. */
#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/ops.h"
#include "tests/support/random_expression.h"
#include "tests/support/suite.h"

#include <math.h>

#define TRIALS 2000
#define STEP 1e-6

static const double landmarks[] = { 0,   1,  -1, 2,     -2,   3,      0.5,      -0.5,
                                    1.5, -7, 40, 1e-20, 1e20, -1e300, INFINITY, -INFINITY };

static bool takes_condition(enum op op, int operand)
{
    return op == OP_AND || op == OP_OR || op == OP_NOT || (op == OP_SELECT && operand == 0);
}

static bool takes_constant(enum op op, int operand)
{
    return op == OP_POLYGAMMA && operand == 0;
}

static double draw_whole(uint64_t *state, int low, int high)
{
    return low + floor(random_uniform(state) * (high - low + 1));
}

static double draw_real(uint64_t *state, bool with_landmarks)
{
    if (with_landmarks && random_uniform(state) < 0.5)
        return landmarks[(size_t)draw_whole(state, 0, (int)COUNT_OF(landmarks) - 1)];
    return 6 * random_uniform(state) - 3;
}

static double draw_operand(uint64_t *state, enum op op, int operand, bool with_landmarks)
{
    if (takes_condition(op, operand))
        return draw_whole(state, 0, 1);
    return takes_constant(op, operand) ? draw_whole(state, 0, 3) : draw_real(state, with_landmarks);
}

/* The operands, and then the node's `value`. */
static void draw_arguments(uint64_t *state, enum op op, bool with_landmarks, double *x)
{
    for (int k = 0; k < op_table[op].arity; k++)
        x[k] = draw_operand(state, op, k, with_landmarks);
    x[op_table[op].arity] = op == OP_POWI ? draw_whole(state, 2, 7) : 1;
    if (op == OP_POWI && random_uniform(state) < 0.5)
        x[1] = -x[1];
}

/* The operation on the variables, which stand for x. */
static struct application apply(struct graph *graph, enum op op, const double *x)
{
    node_id input = node_input(graph, INPUT_VARIABLES, MAX_OPERANDS);
    node_id operand[MAX_OPERANDS] = { NO_NODE };
    for (int k = 0; k < op_table[op].arity; k++) {
        operand[k] = node_binary(graph, OP_LOAD, input, node_const(graph, k));
        if (takes_condition(op, k))
            operand[k] = node_equals(graph, operand[k], 1);
        if (takes_constant(op, k))
            operand[k] = node_const(graph, x[k]);
    }
    node_id y = node_make(graph, op, operand, x[op_table[op].arity]);
    ck_assert_int_eq(op_of(graph, y), op);
    return application_of(graph, y);
}

static double value_at(struct graph *graph, node_id node, const double *x)
{
    double value = 0;
    struct evaluator *evaluator = evaluator_create(graph, &node, 1);
    if (!evaluator)
        ck_abort_msg("out of memory");
    evaluator_run(evaluator, &(struct bindings){ .input = { x } }, (double *[]){ &value });
    evaluator_free(evaluator);
    return value;
}

static double central_difference(enum op op, double *x, int operand, double step)
{
    double middle = x[operand];
    x[operand] = middle + step;
    double above = op_table[op].evaluate(x);
    x[operand] = middle - step;
    double below = op_table[op].evaluate(x);
    x[operand] = middle;
    return (above - below) / (2 * step);
}

/* These carry another derivative than their value's, or are made after differentiation. */
static bool has_plain_derivative(enum op op)
{
    static const enum op others[] = { OP_SURROGATE, OP_STRIDE,    OP_OFFSET,   OP_FMA,
                                      OP_FMOD,      OP_SIN_TURNS, OP_COS_TURNS };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i] == op)
            return false;
    return op_table[op].evaluate != NULL;
}

static bool check_partial(struct graph *graph, enum op op, double *x, int operand)
{
    double expected = central_difference(op, x, operand, STEP);
    double coarser = central_difference(op, x, operand, 10 * STEP);
    if (takes_condition(op, operand) || takes_constant(op, operand) ||
        !(fabs(expected - coarser) <= 1e-6 * (1 + fabs(expected))))
        return false; /* outside the domain, or beside a pole or a jump */
    struct application at = apply(graph, op, x);
    struct partial partial = { NO_NODE, NO_NODE };
    if (op_table[op].partial)
        partial = op_table[op].partial(&at, operand);
    double got =
        partial.slope ? value_at(graph, node_where(graph, partial.condition, partial.slope), x) : 0;
    ck_assert_msg(fabs(got - expected) <= 1e-5 * (1 + fabs(expected)),
                  "%s at (%g, %g, %g), operand %d: got %g, expected %g", op_table[op].name, x[0],
                  x[1], x[2], operand, got, expected);
    return true;
}

START_TEST(partials_match_central_differences)
{
    for (enum op op = 0; op < OP_COUNT; op++) {
        if (!has_plain_derivative(op) || takes_condition(op, 1))
            continue;
        struct graph graph;
        ck_assert(graph_init(&graph));
        uint64_t state = op;
        int checked = 0;
        for (int trial = 0; trial < 100; trial++) {
            double x[MAX_OPERANDS + 1] = { 0 };
            draw_arguments(&state, op, false, x);
            for (int k = 0; k < op_table[op].arity; k++)
                checked += check_partial(&graph, op, x, k);
        }
        ck_assert_msg(checked >= 20, "%s was checked %d times", op_table[op].name, checked);
        graph_free(&graph);
    }
}
END_TEST

static void check_bound(uint64_t *state, enum op op)
{
    double x[MAX_OPERANDS + 1] = { 0 };
    struct interval ranges[MAX_OPERANDS] = { 0 };
    draw_arguments(state, op, true, x);
    for (int k = 0; k < op_table[op].arity; k++) {
        ranges[k] = (struct interval){ x[k], x[k] };
        for (int more = (int)draw_whole(state, 0, 2); more > 0; more--) {
            double other = draw_operand(state, op, k, true);
            ranges[k] =
                (struct interval){ fmin(ranges[k].low, other), fmax(ranges[k].high, other) };
        }
    }
    struct interval bound = op_bound(op, ranges, x[op_table[op].arity]);
    double y = op_table[op].evaluate(x);
    if (y < bound.low || y > bound.high || !(bound.low <= bound.high))
        ck_abort_msg("%s(%g in [%g, %g], %g in [%g, %g], %g) is %.17g, outside [%.17g, %.17g]",
                     op_table[op].name, x[0], ranges[0].low, ranges[0].high, x[1], ranges[1].low,
                     ranges[1].high, x[2], y, bound.low, bound.high);
}

START_TEST(bounds_hold_every_sampled_value)
{
    uint64_t state = (uint64_t)_i;
    for (enum op op = 0; op < OP_COUNT; op++)
        for (int trial = 0; op_table[op].evaluate && trial < 10 * TRIALS; trial++)
            check_bound(&state, op);
}
END_TEST

START_TEST(expansions_match_their_evaluators)
{
    for (enum op op = 0; op < OP_COUNT; op++) {
        struct graph graph;
        ck_assert(graph_init(&graph));
        uint64_t state = op;
        for (int trial = 0; op_table[op].expand && trial < TRIALS; trial++) {
            double x[MAX_OPERANDS + 1] = { 0 };
            draw_arguments(&state, op, true, x);
            if (trial % 16 == 0)
                x[trial / 16 % op_table[op].arity] = NAN;
            struct application at = apply(&graph, op, x);
            double got = value_at(&graph, op_table[op].expand(&at), x);
            double expected = op_table[op].evaluate(x);
            if (got != expected && !(isnan(got) && isnan(expected)) &&
                !(fabs(got - expected) <= 1e-14 * fabs(expected)))
                ck_abort_msg("%s at (%g, %g, %g): got %.17g, expected %.17g", op_table[op].name,
                             x[0], x[1], x[2], got, expected);
        }
        graph_free(&graph);
    }
}
END_TEST

START_TEST(every_operation_can_be_emitted)
{
    for (enum op op = 0; op < OP_COUNT; op++) {
        const struct op_info *info = &op_table[op];
        ck_assert_msg(info->name != NULL, "operation %d has no row", op);
        if (info->evaluate && op != OP_SURROGATE && op != OP_MARK)
            ck_assert_msg(info->opencl || info->routine || info->expand, "%s", info->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, partials_match_central_differences);
    tcase_add_loop_test(tests, bounds_hold_every_sampled_value, 0, seed_count(1));
    tcase_add_test(tests, expansions_match_their_evaluators);
    tcase_add_test(tests, every_operation_can_be_emitted);
}
