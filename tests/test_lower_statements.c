/* Declarations, goals, constraints, losses and -D. */
#include "ir/evaluate.h"
#include "support/number.h"
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>

/* Each variable as `name=guess[lower,upper]`, less the parts that it lacks. */
static const struct {
    const char *text, *variables;
} layouts[] = {
    { "x10 + y + x2 + x1 + x02 + X + x_1", "X x1 x02 x2 x10 x_1 y" },
    { "a2b10 + a2b9 + a10b1", "a2b9 a2b10 a10b1" },
    { "x₁₀ + x₂", "x₂ x₁₀" },
    { "\u00B5 + \u03BC + 𝑥", "x \u00B5" },
    { "g(a) = a; f(z, y) = g(y) + z", "z y" },
    { "r = b*a; minimize r + c", "a b c" },
    { "var z; var b, a; minimize a", "z b a" },
    { "var x, y in [-5, 5]; minimize x", "x[-5,5] y[-5,5]" },
    { "var x in [0, inf], y, z in [2, 2], w; minimize x", "x[0,inf] y[2,2] z[2,2] w" },
    { "var a = 500; var b = 1 in [1, 2*2], c; minimize a", "a=500 b=1[1,4] c" },
    { "const n = 2; var x[n] = 1 in [0, n]; minimize 0", "x[0]=1[0,2] x[1]=1[0,2]" },
    { "var s, p[1..2, -1..0]; minimize s", "s p[1,-1] p[1,0] p[2,-1] p[2,0]" },
    { "var p[2, 2] = [[1, 2], [3, 4]]; minimize 0", "p[0,0]=1 p[0,1]=2 p[1,0]=3 p[1,1]=4" },
    { "const lo = [0, 1], hi = [2, 3]; var x[1..2] = hi in [lo, hi]; minimize 0",
      "x[1]=2[0,2] x[2]=3[1,3]" },
    { "var x[i] = i/2 in [0, i] for i in 1..2; minimize 0", "x[1]=0.5[0,1] x[2]=1[0,2]" },
    { "var p[i, j] = 10i + j for j in 1..2 for i in 0..1; minimize 0",
      "p[0,1]=1 p[0,2]=2 p[1,1]=11 p[1,2]=12" },
    { "minimize x[0]; var x[n] in [0, half(n)]; half(t) = t/2; const n = 1", "x[0][0,0.5]" },
};

START_TEST(variables_have_their_order_guesses_and_bounds)
{
    struct problem problem;
    struct text got = { 0 };
    load_problem(&problem, layouts[_i].text);
    for (uint32_t k = 0; k < problem.variable_count; k++) {
        text_add(&got, k ? " " : "");
        problem_scalar_name(&problem, k, &got);
        if (!isnan(problem.guess[k]))
            text_printf(&got, "=%s", format_double(problem.guess[k]).text);
        if (problem.lower[k] != -INFINITY || problem.upper[k] != INFINITY)
            text_printf(&got, "[%s,%s]", format_double(problem.lower[k]).text,
                        format_double(problem.upper[k]).text);
    }
    ck_assert_str_eq(text_string(&got), layouts[_i].variables);
    text_free(&got);
    problem_free(&problem);
}
END_TEST

static const struct {
    enum goal goal;
    size_t equations;
    struct sample sample;
} goals[] = {
    { GOAL_FUNCTION, 0, { "x*y", { 2, 3 }, 6, { 3, 2 } } },
    { GOAL_FUNCTION, 0, { "g(x) = 1; f(y, x) = x - 2y; const n = 1", { 2, 3 }, -1, { -2, 1 } } },
    { GOAL_FUNCTION, 0, { "g = x + 1; f(x) = g^2", { 2 }, 9, { 6 } } },
    { GOAL_FUNCTION, 0, { "var x[2]; f(x) = sum(x)", { 2, 3 }, 5, { 1, 1 } } },
    { GOAL_MINIMIZE, 0, { "minimise x; f(t) = t", { 2 }, 2, { 1 } } },
    { GOAL_MAXIMIZE, 0, { "maximize 3x", { 2 }, 6, { 3 } } },
    { GOAL_MAXIMIZE, 0, { "loss = x; maximise loss", { 2 }, 2, { 1 } } },
    { GOAL_SOLVE, 3, { "solve x; solve x = 1; solve x == 5", { 2 }, 14, { 0 } } },
    { GOAL_SOLVE,
      1,
      { "var x[1..3]; solve x[i] = i for i in 1..3 if i != 2", { 0 }, 10, { -2, 0, -6 } } },
    { GOAL_MINIMIZE, 0, { "param k = 1/2, m = 3; minimize k*x + m", { 2 }, 4, { 0.5 } } },
    { GOAL_MINIMIZE, 0, { "const c = [1, 2.5]; minimize c[1]*x", { 2 }, 5, { 2.5 } } },
    { GOAL_MINIMIZE,
      0,
      { "const a[1..2, 1..2] = [[1, 2], [3, 4]]; minimize a[2, 1]*x", { 2 }, 6, { 3 } } },
    { GOAL_MINIMIZE,
      0,
      { "const c[i] = i^2 for i in 1..3; minimize sum(c)*x", { 1 }, 14, { 14 } } },
};

START_TEST(a_file_has_its_goal)
{
    struct problem problem;
    load_problem(&problem, goals[_i].sample.text);
    ck_assert_int_eq(problem.goal, goals[_i].goal);
    ck_assert_uint_eq(problem.equations.count, goals[_i].equations);
    problem_free(&problem);
    check_sample(&goals[_i].sample);
}
END_TEST

static double evaluate(struct problem *problem, node_id node, const struct bindings *bindings)
{
    double value = NAN;
    struct evaluator *evaluator = evaluator_create(&problem->graph, &node, 1);
    ck_assert_ptr_nonnull(evaluator);
    evaluator_run(evaluator, bindings, (double *[]){ &value });
    evaluator_free(evaluator);
    return value;
}

START_TEST(constraints_have_their_smaller_side_on_the_left)
{
    static const double sides[][2] = { { 7, 1 }, { 2, 7 }, { 7, 3 }, { 4, 7 },
                                       { 7, 5 }, { 7, 9 }, { 8, 7 } };
    struct problem problem;
    load_problem(&problem, "minimize x; subject to x <= 1; subject to x >= 2; subject to x = 3\n"
                           "subject to 4 <= x <= 5; subject to 9 >= x >= 8\n"
                           "subject to x <= i for i in 1..3");
    struct bindings bindings = { .input = { (double[]){ 7 } } };
    ck_assert_uint_eq(problem.constraints.count, COUNT_OF(sides) + 1);
    for (size_t k = 0; k < COUNT_OF(sides); k++) {
        struct relation constraint = problem.constraints.items[k];
        ck_assert_double_eq(evaluate(&problem, constraint.left, &bindings), sides[k][0]);
        ck_assert_double_eq(evaluate(&problem, constraint.right, &bindings), sides[k][1]);
        ck_assert(constraint.equality == (k == 2));
    }
    struct relation family = problem.constraints.items[COUNT_OF(sides)];
    ck_assert_double_eq(scope_passes(&problem.graph, family.scope), 3);
    problem_free(&problem);
}
END_TEST

/* At y = (1, 2, 3) and t = (0.25, 0, 0.75); a loss by element sees the first of each. */
static const struct {
    const char *text;
    bool by_row;
    uint32_t minimum_columns;
    double value;
} losses[] = {
    { "loss(y, t) = (y - t)^2 / 2", false, 1, 0.28125 },
    { "param k = 2; loss(out, want) = twice(out) - want; twice(x) = k*x", false, 1, 1.75 },
    { "mine(y, t) = y + t; loss = mine", false, 1, 1.25 },
    { "loss = mse", false, 1, 0.5625 },
    { "abs(x) = 0; loss = mae", false, 1, 0.75 },
    { "loss = huber", false, 1, 0.28125 },
    { "loss(y, t) = huber(y, t) + 0.5*y^2", false, 1, 0.78125 },
    { "loss(a, b) = mse(leaky_relu(-a), 4*b)", false, 1, 1.0201 },
    { "mae(y, t) = 7; loss(y, t) = mae(y, t) + mse(y, t)", false, 1, 7.5625 },
    { "loss(y[k], t[k]) = sum(mae(y[i], t[i]) for i in 0..k-1)", true, 1, 5 },
    { "loss = log_cosh", false, 1, 0.2582660974228071 },
    { "loss = binary_cross_entropy", false, 1, 1.0632616875182228 },
    { "loss = cross_entropy", true, 1, 0.9076059644443803 },
    { "loss(y[k], t[k]) = sum(t[i]*(logsumexp(y) - y[i]) for i in 0..k-1)", true, 1,
      0.9076059644443803 },
    { "loss(y[k], t[k]) = dot(y, t)/k + mean(y) + y[k - 1]", true, 1, 2.5 / 3 + 5 },
    { "loss(y[k], t[k]) = y[2]", true, 3, 3 },
    { "const w[3] = [1, 5, 2]; loss(y[k], t[k]) = sum(w[i]*y[i] for i in 0..k-1)", true, 1, 17 },
};

START_TEST(a_loss_has_its_value)
{
    struct problem problem;
    load_problem(&problem, losses[_i].text);
    ck_assert_int_eq(problem.goal, GOAL_LOSS);
    ck_assert(problem.loss_by_row == losses[_i].by_row);
    ck_assert_uint_eq(problem.minimum_columns, losses[_i].minimum_columns);
    struct bindings bindings = { .input = { [INPUT_VARIABLES] = (double[]){ 1, 2, 3 },
                                            [INPUT_PARAMS] = problem.params,
                                            [INPUT_TARGETS] = (double[]){ 0.25, 0, 0.75 } },
                                 .symbol[SYMBOL_COLUMNS] = 3 };
    ck_assert_double_eq_tol(evaluate(&problem, problem.objective, &bindings), losses[_i].value,
                            1e-14);
    problem_free(&problem);
}
END_TEST

static const struct diagnosis faults[] = {
    { "", NULL, "there is no expression, definition or goal", "x^2 + y^2" },
    { "# nothing\n;\nvar x", NULL, "there is no expression", NULL },
    { "const n = 3\nn*x", "2:1", "only as the file's one statement", "'minimize'" },
    { "loss(y[k], t[k]) = 2*focal(y, t)", "1:22", "a loss over a row", "'loss = focal'" },
    { "loss(y, t) = huber(y)", "1:14", "'huber' takes 2 arguments", NULL },
    { "minimize x\nmaximize x", "2:1", "already has a goal", NULL },
    { "minimize x\nsolve x = 1", "2:1", "already has a goal", "'subject to'" },
    { "f = x\nsubject to x >= 1", "2:1", "needs a goal", NULL },
    { "minimize x\nsubject to x > 1", "2:12", "a constraint is L <= R", "'>='" },
    { "minimize x\nsubject to 0 <= x >= 1", "2:12", "a constraint is", NULL },
    { "minimize x\nsubject to x", "2:12", "a constraint is", NULL },
    { "solve x <= 1", "1:7", "one equation", "'subject to'" },
    { "solve x = i for i in 1..0", "1:1", "the family is empty", NULL },
    { "solve x = i for i in 1..2 if x > 0", "1:13", "cannot depend on a variable", NULL },
    { "var x; f(t) = t", "1:10", "its argument 't' is not a var", "state a goal" },

    { "var x in [1, 0]; minimize x", "1:11", "no number lies within the bounds of x", NULL },
    { "var x in [0/0, 1]; minimize x", "1:11", "no number lies within", NULL },
    { "var x in [inf, inf]; minimize x", "1:11", "no number lies within", NULL },
    { "var x[2] = [1, 7] in [0, 2]; minimize 0", "1:12", "x[1] is 7, which is outside", NULL },
    { "var x = inf; minimize x", "1:9", "must be finite", NULL },
    { "var x[2] in [[0, 1], [2, 3]]; minimize 0", "1:14", "a pair for each element", "'const'" },
    { "var x, y in [0, x]; minimize y", "1:17", "in terms of itself", NULL },
    { "var x; var y in [0, x]; minimize y", "1:21", "'x' is a variable", "'subject to'" },
    { "param n = 2; var x[n]; minimize 0", "1:20", "must be a constant, but 'n' is a param", NULL },
    { "var x[0]; minimize 0", "1:7", "at least 1", NULL },
    { "var x[1.5]; minimize 0", "1:7", "whole number", NULL },
    { "var x[2..1]; minimize 0", "1:7", "has no elements", NULL },
    { "var x[1e5, 1e5]; minimize 0", "1:12", "too large", NULL },
    { "var x[6e6], y[6e6]; minimize 0", "1:13", "more than 10000000 variables", NULL },
    { "var x[1,1,1,1,1,1,1,1,1]; minimize 0", "1:23", "at most 8 subscripts", NULL },
    { "var x[i, j] for i in 1..2 for j in 1..i; minimize 0", "1:13", "depend on one another",
      NULL },
    { "var x[2] for i in 1..2; minimize 0", "1:5", "the indices of 'for'", NULL },
    { "const c[3] = [1, 2]; minimize x", "1:14", "needs 3 entries here, not 2", NULL },
    { "const c = [[1, 2], [3]]; minimize x", "1:20", "needs 2 entries here, not 1", NULL },
    { "const c = [1, [2]]; minimize x", "1:15", "expected a number", NULL },
    { "const c = [1, 2]; var x[3] = c; minimize 0", "1:30",
      "c[0..1] does not have the shape of x[0..2]", NULL },

    { "loss = cross_entrpy", "1:8", "no loss named", "did you mean 'cross_entropy'?" },
    { "loss(y) = y", "1:1", "an output and a target", NULL },
    { "loss(y[k], t[m]) = 0", "1:1", "two rows of one length", NULL },
    { "loss(y[k], t[k]) = y[k]", "1:20", "out of range", "y[0..k-1]" },
    { "f(y[k]) = 0", "1:3", "only the arguments of a loss", NULL },

    { "data t, y; var a; minimize a*t", "1:30", "only within a row", "for row in data" },
    { "var a; minimize sum(a for row in data)", "1:23", "uses no column", NULL },
    { "data time; var a; fit tme = a", "1:23", "'tme' is not declared", "'time'" },
};

START_TEST(a_faulty_statement_is_refused)
{
    check_error(&faults[_i], NULL);
}
END_TEST

#define OVERRIDDEN                                                                                 \
    "const n = 2, m = n + 1, c = [1, 2], \u00B5 = 0; param k = 1\n"                                \
    "var x[m]; minimize sum(c)*sum(k for i in 1..m) + \u00B5"

static const struct {
    struct definition_override overrides[2];
    uint32_t variables;
    double value;
} overridden[] = {
    { { { "n", "4" } }, 5, 15 },           { { { "n", "1e1" } }, 11, 33 },
    { { { "m", " 2n + c[1] " } }, 6, 18 }, { { { "c", "[1, 2, 3]" } }, 3, 18 },
    { { { "\u00B5", "-1/2" } }, 3, 8.5 },  { { { "n", "9" }, { "n", "0" } }, 1, 3 },
};

START_TEST(an_override_replaces_a_const)
{
    const struct definition_override *overrides = overridden[_i].overrides;
    struct problem problem;
    struct text printed = { 0 };
    ck_assert_msg(try_problem(&problem, OVERRIDDEN, overrides, overrides[1].name ? 2 : 1, &printed),
                  "%s", text_string(&printed));
    ck_assert_uint_eq(problem.variable_count, overridden[_i].variables);
    ck_assert_double_eq(objective_at(&problem, problem.lower, NULL), overridden[_i].value);
    problem_free(&problem);
}
END_TEST

static const struct {
    struct definition_override override;
    struct diagnosis expected;
} bad_overrides[] = {
    { { "N", "3" }, { OVERRIDDEN, NULL, "no const named 'N'", "did you mean 'n'?" } },
    { { "k", "3" }, { OVERRIDDEN, NULL, "no const named 'k'", "--param" } },
    { { "x", "3" }, { OVERRIDDEN, NULL, "no const named 'x'", NULL } },
    { { "n", "" }, { OVERRIDDEN, "1:7", "-D n=: expected one constant expression", NULL } },
    { { "n", "1; 2" }, { OVERRIDDEN, "1:7", "expected one constant expression", NULL } },
    { { "n", "1,5" }, { OVERRIDDEN, "1:7", "-D n=1,5: expected", "decimal point" } },
    { { "n", "1/2m" }, { OVERRIDDEN, "1:7", "two ways", NULL } },
    { { "n", "ten" }, { OVERRIDDEN, "1:7", "-D n=ten: 'ten' is not declared", NULL } },
    { { "n", "10k" }, { OVERRIDDEN, "1:7", "'k' is a param", NULL } },
    { { "n", "n + 1" }, { OVERRIDDEN, "1:7", "in terms of itself", NULL } },
    { { "n", "0.5" }, { OVERRIDDEN, "2:7", "this is 1.5", NULL } },
    { { "n", "1e12" }, { OVERRIDDEN, "2:7", "too large", NULL } },
};

START_TEST(a_faulty_override_is_refused)
{
    check_error(&bad_overrides[_i].expected, &bad_overrides[_i].override);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, variables_have_their_order_guesses_and_bounds, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, a_file_has_its_goal, 0, COUNT_OF(goals));
    tcase_add_test(tests, constraints_have_their_smaller_side_on_the_left);
    tcase_add_loop_test(tests, a_loss_has_its_value, 0, COUNT_OF(losses));
    tcase_add_loop_test(tests, a_faulty_statement_is_refused, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, an_override_replaces_a_const, 0, COUNT_OF(overridden));
    tcase_add_loop_test(tests, a_faulty_override_is_refused, 0, COUNT_OF(bad_overrides));
}
