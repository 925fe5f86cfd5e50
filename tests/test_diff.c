/* The text of `scree diff` parses back to the derivatives that the host evaluator computes. */
#include "codegen/diff/print_derivatives.h"
#include "ir/derive.h"
#include "ir/evaluate.h"
#include "tests/support/problems.h"
#include "tests/support/random_expression.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 1e-9
#define SEED_BATCHES 8
#define SEEDS_PER_BATCH 150
#define MOST_FOR_HESSIAN 16

/* A problem, and its printed text read back with one equation for each number to compare: the
 * value, the gradient, and the Hessian's blocks that the text has. */
struct pair {
    struct problem original, reread;
    struct text text;
    bool hessian;
    LIST(size_t) places; /* of each equation, in the value, gradient and Hessian laid end to end */
};

static void print_text(struct problem *problem, bool hessian, struct text *out)
{
    struct error error;
    bool printed = print_derivatives(problem, hessian, out, &error);
    ck_assert_msg(printed, "%s", error.message);
}

static const struct variable *variable_at(const struct problem *problem, uint32_t position)
{
    const struct variable *variable = problem->variables.items;
    while (position >= variable->offset + variable->size)
        variable++;
    return variable;
}

static void add_subscripts(const struct variable *variable, uint32_t position, struct text *out)
{
    uint32_t stride = variable->size;
    for (int axis = 0; axis < variable->rank; axis++) {
        stride /= variable->extent[axis];
        uint32_t step = (position - variable->offset) / stride % variable->extent[axis];
        text_printf(out, "%s%d", out->length ? ", " : "", variable->first[axis] + (int)step);
    }
}

static void ask_for(struct pair *pair, const uint32_t *by, int order, size_t place)
{
    struct text arguments = { 0 };
    static const char *const prefixes[] = { "", "d", "d2" };
    text_printf(&pair->text, "solve %s%s", prefixes[order], pair->original.name);
    for (int k = 0; k < order; k++) {
        const struct variable *variable = variable_at(&pair->original, by[k]);
        text_printf(&pair->text, "_d%s", variable->name);
        add_subscripts(variable, by[k], &arguments);
    }
    text_printf(&pair->text, arguments.length ? "(%s)\n" : "%s\n", text_string(&arguments));
    text_free(&arguments);
    ck_assert(LIST_PUSH(&pair->places, place));
}

static void reread(struct pair *pair)
{
    struct text diagnostics = { 0 };
    bool loaded = try_problem(&pair->reread, text_string(&pair->text), NULL, 0, &diagnostics);
    ck_assert_msg(loaded && !diagnostics.length, "%.1000s\n%.2500s", text_string(&diagnostics),
                  text_string(&pair->text));
    text_free(&diagnostics);
}

/* `original` is loaded. */
static void complete_pair(struct pair *pair, bool hessian)
{
    uint32_t n = pair->original.variable_count;
    pair->hessian = hessian;
    print_text(&pair->original, hessian, &pair->text);
    reread(pair);
    ck_assert_uint_eq(pair->reread.variable_count, n);
    problem_free(&pair->reread);

    ask_for(pair, NULL, 0, 0);
    for (uint32_t i = 0; i < n; i++)
        ask_for(pair, &i, 1, 1 + i);
    for (uint32_t i = 0; hessian && i < n; i++)
        for (uint32_t j = variable_at(&pair->original, i)->offset; j < n; j++)
            ask_for(pair, (uint32_t[]){ i, j }, 2, 1 + n + (size_t)j * n + i);
    reread(pair);
    ck_assert_uint_eq(pair->reread.equations.count, pair->places.count);
}

static void pair_free(struct pair *pair)
{
    problem_free(&pair->original);
    problem_free(&pair->reread);
    text_free(&pair->text);
    free(pair->places.items);
}

static void evaluate_original(struct pair *pair, const double *x, double *out)
{
    struct problem *problem = &pair->original;
    struct graph *graph = &problem->graph;
    size_t n = problem->variable_count;
    out[0] = objective_at(problem, x, out + 1);
    if (!pair->hessian)
        return;
    node_id row = derive_tangent(graph, derive_gradient(graph, problem->objective, problem->input),
                                 problem->input, node_symbol(graph, SYMBOL_DIRECTION));
    struct evaluator *evaluator = evaluator_create(graph, &row, 1);
    ck_assert_ptr_nonnull(evaluator);
    struct bindings bindings = { .input = { x, problem->params } };
    for (size_t i = 0; i < n; i++) {
        bindings.symbol[SYMBOL_DIRECTION] = (double)i;
        evaluator_run(evaluator, &bindings, (double *[]){ out + 1 + n + i * n });
    }
    evaluator_free(evaluator);
}

static void evaluate_reread(struct pair *pair, const double *x, double *out)
{
    size_t count = pair->places.count;
    node_id *outputs = ALLOCATE(node_id, count);
    double **results = ALLOCATE(double *, count);
    ck_assert(outputs && results);
    for (size_t k = 0; k < count; k++) {
        outputs[k] = pair->reread.equations.items[k].left;
        results[k] = out + k;
    }
    struct evaluator *evaluator = evaluator_create(&pair->reread.graph, outputs, count);
    ck_assert_ptr_nonnull(evaluator);
    evaluator_run(evaluator, &(struct bindings){ .input = { x, pair->reread.params } }, results);
    evaluator_free(evaluator);
    free(outputs);
    free((void *)results);
}

/* Where the original is not finite, the order of the terms may decide between NaN and infinity. */
static void compare_at(struct pair *pair, const double *x, const char *label)
{
    size_t n = pair->original.variable_count;
    size_t size = 1 + n + (pair->hessian ? n * n : 0);
    double *expected = ALLOCATE(double, size);
    double *got = ALLOCATE(double, pair->places.count);
    ck_assert(expected && got);
    evaluate_original(pair, x, expected);
    evaluate_reread(pair, x, got);

    double scale = 1;
    bool has_gradient = true;
    for (size_t i = 0; i < size; i++) {
        scale = isfinite(expected[i]) ? fmax(scale, fabs(expected[i])) : scale;
        has_gradient = has_gradient && (i > n || isfinite(expected[i]));
    }
    for (size_t k = 0; k < pair->places.count; k++) {
        size_t place = pair->places.items[k];
        double want = expected[place];
        bool same = isfinite(want) ? fabs(got[k] - want) <= TOLERANCE * scale : !isfinite(got[k]);
        bool means_nothing = (place > 0 && !isfinite(expected[0])) ||
                             (place > n && (!has_gradient || !isfinite(want)));
        if (same || means_nothing)
            continue;
        struct text point = { 0 };
        for (size_t i = 0; i < n; i++)
            text_printf(&point, " %.17g", x[i]);
        ck_abort_msg("%.1000s\nat%.500s\nnumber %zu is %.17g, not %.17g\n%.2000s", label,
                     text_string(&point), place, got[k], want, text_string(&pair->text));
    }
    free(expected);
    free(got);
}

/* Every other point is drawn from a few round numbers, so it is full of ties and zeros. */
static void compare_at_seeded_points(struct pair *pair, int count, uint64_t seed, const char *label)
{
    static const double round_numbers[] = { 0, 0, 1, 1, -1, 0.5, 2 };
    size_t choices = COUNT_OF(round_numbers);
    double *x = ALLOCATE(double, pair->original.variable_count);
    ck_assert_ptr_nonnull(x);
    for (int p = 0; p < count; p++) {
        for (size_t i = 0; i < pair->original.variable_count; i++) {
            double u = random_uniform(&seed);
            x[i] = p % 2 ? round_numbers[(size_t)(u * (double)choices)] : 4 * u - 2;
        }
        compare_at(pair, x, label);
    }
    free(x);
}

static void assert_parses_back(const char *source, int points, uint64_t seed)
{
    for (int hessian = 0; hessian < 2; hessian++) {
        struct pair pair = { 0 };
        load_problem(&pair.original, source);
        complete_pair(&pair, hessian);
        compare_at_seeded_points(&pair, points, seed, source);
        pair_free(&pair);
    }
}

START_TEST(random_expressions_parse_back)
{
    for (uint64_t k = 0; k < SEEDS_PER_BATCH; k++) {
        uint64_t seed = (uint64_t)_i * SEEDS_PER_BATCH + k;
        struct text source = { 0 };
        random_problem(seed, 1, &source);
        /* At round numbers a factor may be rounding error alone, which a Hessian magnifies. */
        bool has_product = strstr(text_string(&source), "prod") != NULL;
        assert_parses_back(text_string(&source), has_product ? 1 : 6, seed);
        text_free(&source);
    }
}
END_TEST

static const char *const edge_sources[] = {
    "abs(x) + relu(y) + sign(x)*floor(y) + clamp(x*y, 0, 1)",
    "max(x, y) + min(x, y, z)^2 + max(x*y, y*z, 1)",
    "if(x > 0, sqrt(x)*log(x + y), x*y^2) + if(y < 5, y, exp(exp(y^6)))",
    "max(x, log(y^2)) + min(1/x^2, y)",
    "if(x > 0, y*sin(log(x)), y^2)*cos(y)",
    "r = sqrt(x); f(x, y) = if(x > 0, r*y, 0) + if(x > 1, r, y)",
    "hypot(x, y) + sqrt(x^2 + z^2)",
    "param c = 0; var x, b; minimize sqrt(c*x) + c^(b^2 + 1)",
    "param h = 1; var c; minimize 1 + 3*c^h/(0.5^h + c^h)",
    "param h = 3; var x; minimize x^h + x^(h - 1)",
    "xlogy(x, y^2) + atan2(x, y) + mod(x, y^2 + 1)",
    "sqrt(x)^2 + cbrt(y)*x + sqrt(y^2)",
    "sigmoid(800*x) + softplus(800*y) + tanh(800*x) + asinh(exp(300*y))",
    "gamma(x^2 + 1) + diff(lgamma(y^2 + 1), y)",
    "-x^2 + (-x)^4 - (-y)^3 + 3*2^-x + (x^2)^3 + 2^3^y + (-2)^2*x",
    "x - (y - z) - (x + y*z)/(2 + z^2)/(1 + x^2) + x/(1 + y^2)*(3/(1 + z^2))",
    "if(not (x < 0 or y < 0) and 0 < z < 2, x*y*z, -x)",
    "1e-300*x^2*1e290 + 1e300*(1e-300*y)^2 + pi*x*y - x/(2*pi) + pi/180*y^2",
    "var x, unused; minimize x^2",
    "var x; minimize 3",
    "var x, y; solve x^2 + y^2 = 2; solve x*y = 1",
    "var x, y; maximize x*y - y^4",
    "3*x**3 - 2*x**2 - 3*x + 1 + 2*y**2 - 2*x*y + 2*x**2*y + x*y*z",
    "energy(θ, é) = sin(θ)*é^2",

    /* Names that the printer would otherwise use. */
    "var t1, t2, i, k, c1; minimize sin(t1*t2 + i*k*c1)^2*cos(t1*t2 + i*k*c1)",
    "var cos, pi, inf, sign; minimize sin(cos*3.141592653589793) + abs(pi)*inf*sign",
    "var k[2], i[2], sum; const w = [2, 3]; minimize dot(k, i)^2*sum + dot(w, k)^2",

    "var x[4]; minimize prod(x) + sum(x)",
    "var x[4]; minimize max(x)^2 + min(x[i]*(i + 1) for i in 0..3)",
    "var x[3]; minimize logsumexp(x) + norm(x) + mean(x)^2",
    "var x[5]; minimize sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..3)",
    "var x[-2..2]; minimize sum(x[i]^2*x[-i] + x[abs(i)]^3 for i in -2..2)",
    "var x[5]; minimize sum(x[i]*x[mod(i + 1, 5)]^2 for i in 0..4)",
    "var x[6]; minimize sum(x[2*i]^2*x[2*i + 1] + x[floor(i/2)]^3 for i in 0..2)",
    "var x[4]; minimize sum(if(i > 0, x[i - 1], x[3])*x[i]^2 for i in 0..3)",
    "var x[4]; minimize sum(x[i + 1]*x[j - 1]^2 for i in 0..3 if i < 3 for j in 0..3 if j > i)",
    "var x[4]; minimize sum(sum(x[j] for j in 0..i)^3 for i in 0..3)",
    "var x[4]; minimize sum(prod(x[j] for j in 0..3 if j != i) for i in 0..3)",
    "var x[4]; minimize sum(max(x[j] for j in 0..i - 1)*x[i] for i in 0..3 if i > 0)",
    "var x[4]; minimize max(sum(x[j]*x[i]/(1 + i + j) for j in 0..3) for i in 0..3)",
    "var x[4]; const p = [2, 0, 3, 0]; minimize sum(x[p[i]]^2*x[i] for i in 0..3)",
    "var x[4]; solve x[i]*x[i + 1] = i for i in 0..2; solve sum(x) = 1",
    "var x[1], a; minimize sum(a*x[i]^2 for i in 0..0) + sum(x[i] for i in 1..0)",
    "var x[3]; minimize sum(diff(x[0]*x[1]^2*x[2]^3, x[i])^2 for i in 0..2)",
    "var m[3, 3]; minimize sum(m[i, i]^3 + m[i, j]*m[j, i]^2 for i in 0..2 for j in 0..2)",
    "var a, m[1..2, 0..2], v[3]; minimize sum(sum(m[i, j]*v[j] for j in 0..2)^2 for i in 1..2)*a",
    "var m[3, 3]; minimize sum(m[i - 1, j]*m[i, 2]^2 for i in 0..2 for j in 0..2 if i > 0)",
    "var m[2, 1, 3]; minimize sum(m[i, 0, j]^2*m[1 - i, 0, 2 - j] for i in 0..1 for j in 0..2)",
    ("var p[1..3, 1..2]; d(i, j) = sum((p[i, k] - p[j, k])^2 for k in 1..2)\n"
     "minimize sum(1/(1 + d(i, j)) + sqrt(d(i, j)) for i in 1..3 for j in i + 1..3)"),
    ("const a[1..2, 1..3] = [[1, 2, 3], [4, 5, 6]]; var x[1..3]\n"
     "minimize sum(exp(-sum(a[i, j]*x[j]^2 for j in 1..3)) for i in 1..2)"),
};

START_TEST(edges_and_loops_parse_back)
{
    assert_parses_back(edge_sources[_i], 80, (uint64_t)_i);
}
END_TEST

static void assert_files_parse_back(const glob_t *files)
{
    for (size_t i = 0; i < files->gl_pathc; i++) {
        struct pair pair = { 0 };
        load_problem_file(&pair.original, files->gl_pathv[i]);
        complete_pair(&pair, pair.original.variable_count <= MOST_FOR_HESSIAN);
        compare_at_seeded_points(&pair, 1, i, files->gl_pathv[i]);
        pair_free(&pair);
    }
}

START_TEST(published_problems_parse_back)
{
    const char *shared = getenv("SCREE_SHARED");
    struct text pattern = { 0 };
    glob_t files;
    text_printf(&pattern, "%s/problems/[cms]*/*.expr", shared ? shared : "../shared");
    if (glob(text_string(&pattern), 0, NULL, &files) == 0)
        assert_files_parse_back(&files);
    else
        printf("skipped: there is no %s\n", text_string(&pattern));
    globfree(&files);
    text_free(&pattern);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_expressions_parse_back, 0, SEED_BATCHES);
    tcase_add_loop_test(tests, edges_and_loops_parse_back, 0, COUNT_OF(edge_sources));
    tcase_add_test(tests, published_problems_parse_back);
}
