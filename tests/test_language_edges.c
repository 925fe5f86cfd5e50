/* The built-in functions, and values and derivatives at the edges, by the host evaluator. */
#include "tests/support/problems.h"
#include "tests/support/suite.h"

#include <math.h>

static const struct {
    const char *name;
    double (*reference)(double);
} functions[] = {
    { "sin", sin },       { "cos", cos },       { "tan", tan },     { "asin", asin },
    { "acos", acos },     { "atan", atan },     { "sinh", sinh },   { "cosh", cosh },
    { "tanh", tanh },     { "asinh", asinh },   { "acosh", acosh }, { "atanh", atanh },
    { "exp", exp },       { "exp2", exp2 },     { "expm1", expm1 }, { "log", log },
    { "log2", log2 },     { "log10", log10 },   { "log1p", log1p }, { "sqrt", sqrt },
    { "cbrt", cbrt },     { "abs", fabs },      { "floor", floor }, { "ceil", ceil },
    { "round", rint },    { "erf", erf },       { "erfc", erfc },   { "gamma", tgamma },
    { "lgamma", lgamma }, { "arcsin", asin },   { "arccos", acos }, { "arcsinh", asinh },
    { "arccosh", acosh }, { "arctanh", atanh },
};

START_TEST(a_function_matches_the_c_library)
{
    static const double points[] = { -2.5, -0.3, 0.5, 0.7, 1.5, 3.25 };
    struct problem problem;
    struct text text = { 0 };
    text_printf(&text, "%s(x)", functions[_i].name);
    load_problem(&problem, text_string(&text));
    for (size_t k = 0; k < COUNT_OF(points); k++) {
        double got = objective_at(&problem, &points[k], NULL);
        double want = functions[_i].reference(points[k]);
        ck_assert_msg(isnan(want) ? isnan(got) : fabs(got - want) <= 1e-14 * fabs(want),
                      "%s at %g: got %.17g, want %.17g", text_string(&text), points[k], got, want);
    }
    problem_free(&problem);
    text_free(&text);
}
END_TEST

#define THIRD (1.0 / 3)

static const struct sample edges[] = {
    { "atan2(x, y)", { 1, -1 }, 3 * M_PI / 4, { -0.5, -0.5 } },
    { "pow(x, y)", { 2, 3 }, 8, { 12, 8 * M_LN2 } },
    { "hypot(x, y)", { 3, 4 }, 5, { 0.6, 0.8 } },
    { "sigmoid(x) + softplus(y) + relu(z)", { 0, 0, 2 }, 2.5 + M_LN2, { 0.25, 0.5, 1 } },
    { "mod(x, 5) + 100*(y % -5)", { -1, 1 }, -396, { 1, 100 } },
    { "xlogy(0, y) + xlogy(x, 2)", { 3, 0 }, 3 * M_LN2, { M_LN2, 0 } },
    { "0^0 + x^0", { 0 }, 2, { 0 } },
    { "(-8)^(1/3)", { 0 }, NAN, { 0 } },
    { "x^(1/3)", { -8 }, NAN, { 0 } },
    { "const tiny = 1 + 2^-50; minimize (tiny - 1)*x", { 1 }, 0x1p-50, { 0x1p-50 } },

    /* NaN */
    { "0*x", { NAN }, NAN, { 0 } },
    { "min(1, x)", { NAN }, NAN, { 0 } },
    { "max(1, x, 2)", { NAN }, NAN, { 0 } },
    { "var x[3]; minimize max(x)", { 1, NAN, 2 }, NAN, { 0 } },
    { "if(x < 0 or x >= 0 or x == x or x != 0, 1, 2)", { NAN }, 2, { 0 } },
    { "if(not x < 0, 1, 2)", { NAN }, 1, { 0 } },

    /* Kinks, steps and ties */
    { "abs(x) + relu(x) + sign(x) + floor(x) + ceil(x) + round(x)", { 0 }, 0, { 0 } },
    { "min(x, y)", { 1, 1 }, 1, { 0.5, 0.5 } },
    { "max(w, x, y, z)", { 4, 0, 4, 4 }, 4, { THIRD, 0, THIRD, THIRD } },
    { "max(x, x, y)", { 4, 4 }, 4, { 2 * THIRD, THIRD } },
    { "var x[4]; minimize min(x)", { 1, 1, 2, 1 }, 1, { THIRD, THIRD, 0, THIRD } },
    { "clamp(x, 0, 1) + clamp(y, 0, 1) + clamp(z, 0, 1)", { 0, 1, 2 }, 2, { 1, 1, 0 } },

    /* The branch not taken */
    { "if(x > 0, sqrt(x)*log(x), 2x)", { -1 }, -2, { 2 } },
    { "max(sqrt(x), 1) + min(1/x, 2)", { 0 }, 3, { 0 } },
    { "var x[2]; minimize max(log(x[i]) for i in 0..1)", { 0, 1 }, 0, { 0, 1 } },
    { "var x[2]; minimize sum(sqrt(x[i]) for i in 0..1 if x[i] > 0)", { -1, 4 }, 2, { 0, 0.25 } },

    /* Zero against an infinite slope */
    { "hypot(x, y) + sqrt(x^2 + y^2)", { 0, 0 }, 0, { 0, 0 } },
    { "var x[2]; minimize norm(x)", { 0, 0 }, 0, { 0, 0 } },
    { "param c = 0; minimize sqrt(c*x)", { 5 }, 0, { 0 } },
    { "0^b", { 2 }, 0, { 0 } },
    { "var x[3]; minimize prod(x)", { 2, 0, 4 }, 0, { 0, 8, 0 } },
    { "var x[3]; minimize prod(x)", { 0, 0, 4 }, 0, { 0, 0, 0 } },

    /* Powers */
    { "param k = 3; minimize x^k", { -2 }, -8, { 12 } },
    { "param k = 1; minimize x^k + x^(k - 1)", { 0 }, 1, { 1 } },
    { "diff(diff(x^3 + x^2 + x + 1, x), x)", { 0 }, 2, { 6 } },

    /* No overflow */
    { "sigmoid(x) + sigmoid(y)", { -800, 800 }, 1, { 0, 0 } },
    { "softplus(x) + softplus(y)", { -800, 800 }, 800, { 0, 1 } },
    { "tanh(x)", { 800 }, 1, { 0 } },
    { "asinh(x)", { 0x1p600 }, 601 * M_LN2, { 0x1p-600 } },
    { "atan2(x, y)", { 1e200, 1e200 }, M_PI / 4, { 0.5e-200, -0.5e-200 } },
    { "hypot(x, y)", { 3e200, 4e200 }, 5e200, { 0.6, 0.8 } },
    { "var x[2]; minimize logsumexp(x)", { 1e300, 1e300 }, 1e300, { 0.5, 0.5 } },
    { "var x[2]; minimize logsumexp(x)", { -1000, -INFINITY }, -1000, { 1, 0 } },

    /* Simplification */
    { "sqrt(x^2)", { -3 }, 3, { -1 } },
    { "sqrt(x)^2", { -3 }, NAN, { 0 } },
    { "exp(log(x))", { -3 }, NAN, { 0 } },
    { "x/x", { 0 }, NAN, { 0 } },
    { "(x - 1)^8", { 1 + 0x1p-20 }, 0x1p-160, { 0x1p-137 } },
};

START_TEST(an_edge_has_its_value_and_gradient)
{
    check_sample(&edges[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_function_matches_the_c_library, 0, COUNT_OF(functions));
    tcase_add_loop_test(tests, an_edge_has_its_value_and_gradient, 0, COUNT_OF(edges));
}
