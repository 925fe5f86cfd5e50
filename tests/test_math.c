/* The elementary routines of kernels/math, on the default device, against long double libm. */
#include "codegen/prelude.h"
#include "device/device.h"
#include "ir/op_values.h"
#include "ir/ops.h"
#include "support/memory.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846264338327950288L
#define SAMPLE_COUNT (1 << 17)
#define RUN_OF_ONE_ORDER 16 /* samples in a row share the order of polygamma, as lanes must */

static long double exact_sin_turns(long double x)
{
    long double r = x - rintl(x);
    return sinl(2 * PI * (fabsl(r) > 0.25L ? copysignl(0.5L, r) - r : r));
}

static long double exact_cos_turns(long double x)
{
    return sinl(2 * PI * (0.25L - fabsl(x - rintl(x))));
}

enum trait {
    WITHIN_ONE = 1,     /* the result is never outside [-1, 1] */
    UNSIGNED_ZERO = 2,  /* a zero result may have either sign */
    FAR_BY_DRIVER = 4,  /* large arguments, and all of them without FMA, go to the driver */
    EXACT_QUARTERS = 8, /* exact where 4x is whole */
    DIVIDES = 16,       /* inherits the error of a GPU's f32 division */
    SHORT_IN_F32 = 32,  /* trades 4 ulp for speed */
};
#define RADIANS (WITHIN_ONE | FAR_BY_DRIVER)
#define TURNS (WITHIN_ONE | UNSIGNED_ZERO | EXACT_QUARTERS)

/* The bounds are those of docs/math.md. */
static const struct routine {
    const char *name, *call;
    long double (*reference)(long double);
    double ulps;
    unsigned traits;
} routines[] = {
    { "scree_rint", "y = scree_rint(x)", rintl, 0, 0 },
    { "scree_floor", "y = scree_floor(x)", floorl, 0, 0 },
    { "scree_ceil", "y = scree_ceil(x)", ceill, 0, 0 },
    { "scree_sin_turns", "y = scree_sin_turns(x)", exact_sin_turns, 3, TURNS | SHORT_IN_F32 },
    { "scree_cos_turns", "y = scree_cos_turns(x)", exact_cos_turns, 3, TURNS },
    { "scree_sincos_turns", "y = scree_sincos_turns(x, &other)", exact_sin_turns, 3,
      TURNS | SHORT_IN_F32 },
    { "scree_sincos_turns", "other = scree_sincos_turns(x, &y)", exact_cos_turns, 3, TURNS },
    { "scree_sin", "y = scree_sin(x)", sinl, 2, RADIANS },
    { "scree_cos", "y = scree_cos(x)", cosl, 2, RADIANS },
    { "scree_sincos", "y = scree_sincos(x, &other)", sinl, 2, RADIANS },
    { "scree_sincos", "other = scree_sincos(x, &y)", cosl, 2, RADIANS },
    { "scree_tan", "y = scree_tan(x)", tanl, 4, FAR_BY_DRIVER | DIVIDES },
    { "scree_exp", "y = scree_exp(x)", expl, 2.5, 0 },
    { "scree_expm1", "y = scree_expm1(x)", expm1l, 2.5, 0 },
    { "scree_tanh", "y = scree_tanh(x)", tanhl, 3, WITHIN_ONE | DIVIDES },
    { "scree_log", "y = scree_log(x)", logl, 2, 0 },
    { "scree_log1p", "y = scree_log1p(x)", log1pl, 2.5, 0 },
};
#define ROUTINE_COUNT COUNT_OF(routines)

struct samples {
    bool f64;
    uint64_t state;
    size_t count;
    double x[SAMPLE_COUNT];
};

static uint64_t draw(struct samples *samples)
{
    samples->state = samples->state * 6364136223846793005U + 1442695040888963407U;
    return samples->state >> 11;
}

static double uniform(struct samples *samples)
{
    return ldexp((double)draw(samples), -53);
}

static void add_both_signs(struct samples *samples, double x)
{
    if (samples->count + 2 > SAMPLE_COUNT)
        ck_abort_msg("too many samples");
    x = samples->f64 ? x : (float)x;
    samples->x[samples->count++] = x;
    samples->x[samples->count++] = -x;
}

static void add_with_neighbours(struct samples *samples, double x)
{
    add_both_signs(samples, x);
    add_both_signs(samples, samples->f64 ? nextafter(x, 0) : nextafterf((float)x, 0));
    add_both_signs(samples, samples->f64 ? nextafter(x, INFINITY) : nextafterf((float)x, INFINITY));
}

/* In each binade, the numbers nearest to a multiple of pi/2: their significands are the
 * denominators of the continued fraction of ulp / (pi/2). */
static void add_hardest_reductions(struct samples *samples, int digits)
{
    for (int exponent = 1; exponent <= 42; exponent++) {
        long double rest = fmodl(ldexpl(2 / PI, exponent - digits), 1), older = 0, old = 1;
        while (old < ldexpl(1, digits) && rest > 0) {
            add_both_signs(samples, ldexp((double)old, exponent - digits));
            long double term = floorl(1 / rest), next = term * old + older;
            rest = 1 / rest - term;
            older = old;
            old = next;
        }
    }
}

static void add_special_points(struct samples *samples)
{
    const double points[] = { 0,       INFINITY,     NAN,     FLT_TRUE_MIN, FLT_MIN,
                              FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX,      0x1p17,
                              0x1p22,  0x1p23,       0x1p24,  0x1p40,       0x1p51,
                              0x1p52,  0x1p53 };
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        add_with_neighbours(samples, points[i]);
        if (points[i] > 0)
            add_with_neighbours(samples, log(points[i]));
    }
    for (int k = 1; k <= 256; k++) {
        add_with_neighbours(samples, k / 8.0);
        add_with_neighbours(samples, (double)(k * PI / 4));
        add_with_neighbours(samples, k * log(2) / 2);
    }
}

static struct samples *make_samples(bool f64)
{
    struct samples *samples = ALLOCATE(struct samples, 1);
    ck_assert_ptr_nonnull(samples);
    samples->f64 = f64;
    int digits = f64 ? DBL_MANT_DIG : FLT_MANT_DIG, highest = f64 ? DBL_MAX_EXP : FLT_MAX_EXP;

    add_special_points(samples);
    add_hardest_reductions(samples, digits);
    for (int exponent = 3 - highest - digits; exponent < highest; exponent++)
        for (int i = 0; i < (abs(exponent) <= digits ? 128 : 4); i++)
            add_both_signs(samples, ldexp(1 + uniform(samples), exponent));

    /* The peaks of the sines, the zero of the logarithm, and the ends of the exponential. */
    const double centres[] = {
        0.25, 1, (double)(PI / 2), (double)PI, highest * log(2), (highest + digits / 2.0) * log(2)
    };
    for (int i = 0; i < 24000; i++) {
        double offset = ldexp(uniform(samples) - 0.5, -(int)(draw(samples) % (unsigned)digits));
        add_both_signs(samples, centres[i % COUNT_OF(centres)] * (1 + offset));
    }
    while (samples->count < SAMPLE_COUNT)
        add_both_signs(samples, 4 * uniform(samples));

    /* So that a vector mixes ordinary lanes with huge and special ones. */
    for (size_t i = SAMPLE_COUNT - 1; i > 0; i--) {
        size_t j = draw(samples) % (i + 1);
        double held = samples->x[i];
        samples->x[i] = samples->x[j];
        samples->x[j] = held;
    }
    return samples;
}

static void write_source(struct text *source, const struct target *target)
{
    const char *names[ROUTINE_COUNT + 1] = { [ROUTINE_COUNT] = "scree_polygamma" };
    for (size_t i = 0; i < ROUTINE_COUNT; i++)
        names[i] = routines[i].name;
    if (!target->fma)
        text_add(source, "#pragma OPENCL FP_CONTRACT OFF\n");
    emit_prelude(source, target);
    emit_routines(source, names, COUNT_OF(names));
    text_add(source, "kernel void apply(global const vreal *in, global vreal *out)\n{\n"
                     "    size_t id = get_global_id(0), size = get_global_size(0);\n"
                     "    vreal x = in[id], y, other;\n");
    for (size_t i = 0; i < ROUTINE_COUNT; i++)
        text_printf(source, "    %s;\n    out[%zu * size + id] = y;\n", routines[i].call, i);
    text_printf(source,
                "    out[%zu * size + id] = scree_polygamma(id * LANES / %d %% %d, x);\n}\n",
                ROUTINE_COUNT, RUN_OF_ONE_ORDER, MAX_POLYGAMMA_ORDER + 1);
    ck_assert(!source->failed);
}

/* Gives a row of SAMPLE_COUNT results for each routine, then one for polygamma. */
static double *run(struct device *device, const struct target *target, const double *x)
{
    size_t total = (ROUTINE_COUNT + 1) * SAMPLE_COUNT;
    double *y = ALLOCATE(double, total);
    ck_assert_ptr_nonnull(y);
    struct text source = { 0 };
    write_source(&source, target);

    struct error error = { 0 };
    struct program *program = NULL;
    struct kernel *kernel = NULL;
    struct buffer *in = NULL, *out = NULL;
    bool ok = program_build(&program, device, text_string(&source), &error) &&
              program_kernel(&kernel, program, "apply", &error) &&
              buffer_create(&in, device, SAMPLE_COUNT * sizeof *x, &error) &&
              buffer_create(&out, device, total * sizeof *y, &error) &&
              buffer_write_reals(in, target->f64, 0, SAMPLE_COUNT, x, &error);
    struct argument arguments[] = { BUFFER_ARGUMENT(in), BUFFER_ARGUMENT(out) };
    ok = ok && kernel_launch(kernel, arguments, 2, SAMPLE_COUNT / target->lanes, 32, &error) &&
         buffer_read_reals(out, target->f64, 0, total, y, &error);
    ck_assert_msg(ok, "%s", error.message);

    buffer_free(in);
    buffer_free(out);
    program_free(program);
    text_free(&source);
    return y;
}

static double ulps_between(double got, long double want, bool f64)
{
    double rounded = f64 ? (double)want : (float)want;
    if (!isfinite(got) || !isfinite(rounded))
        return got == rounded || (isnan(got) && isnan(rounded)) ? 0 : INFINITY;
    int exponent = ilogbl(fmaxl(fabsl(want), f64 ? DBL_MIN : FLT_MIN));
    return (double)ldexpl(fabsl(got - want), (f64 ? DBL_MANT_DIG : FLT_MANT_DIG) - 1 - exponent);
}

static double allowed_ulps(const struct routine *routine, const struct target *target, bool cpu,
                           double x)
{
    if (x == 0 || ((routine->traits & EXACT_QUARTERS) && target->fma && 4 * x == rint(4 * x)))
        return 0;
    double ulps = routine->ulps;
    if ((routine->traits & FAR_BY_DRIVER) &&
        (!target->fma || fabs(x) > (target->f64 ? 0x1p40 : 0x1p17)))
        ulps *= 2; /* OpenCL allows its sin and cos 4 ulp */
    else if (ulps > 0 && !target->fma)
        ulps += 1;
    if ((routine->traits & DIVIDES) && !cpu && !target->f64)
        ulps += 2;
    return (routine->traits & SHORT_IN_F32) && !target->f64 ? ulps + 4 : ulps;
}

/* Where terms cancel, beside a zero of the function, the error is relative to their size. */
static void check_polygamma(const struct target *target, const double *x, const double *y)
{
    double epsilon = target->f64 ? DBL_EPSILON : FLT_EPSILON;
    double least = target->f64 ? DBL_MIN : FLT_MIN, most = target->f64 ? DBL_MAX : FLT_MAX;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        if (i >= SAMPLE_COUNT / 16 && isnormal((float)x[i]))
            continue; /* the reference is slow */
        int order = (int)(i / RUN_OF_ONE_ORDER % (MAX_POLYGAMMA_ORDER + 1));
        double want = polygamma(order, x[i]), size = fmax(fabs(want), least);
        if (order == 0)
            size = fmax(size, log(8 + fabs(x[i])));
        else if (order % 2 == 0 && x[i] < 0)
            size = fmax(size, fabs(polygamma(order, 0.5)));
        double error = fabs(y[i] - want) / size / epsilon;
        bool overflows = isinf(y[i]) && copysign(1, y[i]) * want > most;
        if (!(error <= 8 + 2 * order) && !overflows && !(isnan(want) && isnan(y[i])))
            ck_abort_msg("polygamma(%d, %a), f%d, %d lanes: got %a, want %a (%.1f epsilon)", order,
                         x[i], target->f64 ? 64 : 32, target->lanes, y[i], want, error);
    }
}

static void check_accuracy(const struct target *target, bool cpu, const double *x, const double *y)
{
    for (size_t i = 0; i < ROUTINE_COUNT * SAMPLE_COUNT; i++) {
        const struct routine *routine = &routines[i / SAMPLE_COUNT];
        double at = x[i % SAMPLE_COUNT];
        long double want = routine->reference(at);
        double ulps = ulps_between(y[i], want, target->f64);
        bool too_large = (routine->traits & WITHIN_ONE) && fabs(y[i]) > 1;
        bool wrong_zero =
            !(routine->traits & UNSIGNED_ZERO) && y[i] == 0 && !signbit(y[i]) != !signbit(want);
        if (ulps > allowed_ulps(routine, target, cpu, at) || too_large || wrong_zero)
            ck_abort_msg("%s, f%d, %d lanes, x = %a: got %a, want %La (%.2f ulp)", routine->call,
                         target->f64 ? 64 : 32, target->lanes, at, y[i], want, ulps);
    }
    check_polygamma(target, x, y + ROUTINE_COUNT * SAMPLE_COUNT);
}

static struct device *open_device(struct target *target, bool f64)
{
    struct device *device = open_for(f64);
    if (!device)
        return NULL;
    const struct device_info *info = device_describe(device);
    int lanes = f64 ? info->f64_lanes : info->f32_lanes;
    *target = (struct target){ .f64 = f64,
                               .lanes = lanes > 1 ? lanes : 2,
                               .fma = info->has_fma,
                               .nvidia_capability = info->nvidia_capability };
    return device;
}

/* One lane and many take different instructions, and only many have neighbours. */
START_TEST(routines_meet_their_bounds_and_agree_across_lane_counts)
{
    struct target wide;
    struct device *device = open_device(&wide, _i);
    if (!device)
        return;
    struct target single = wide;
    single.lanes = 1;
    struct samples *samples = make_samples(wide.f64);
    double *y = run(device, &wide, samples->x), *alone = run(device, &single, samples->x);

    bool cpu = device_describe(device)->kind == DEVICE_CPU;
    check_accuracy(&wide, cpu, samples->x, y);
    check_accuracy(&single, cpu, samples->x, alone);
    for (size_t i = 0; wide.fma && i < ROUTINE_COUNT * SAMPLE_COUNT; i++)
        if (y[i] != alone[i] && !isnan(y[i]))
            ck_abort_msg("%s, x = %a: %a in a vector, %a alone", routines[i / SAMPLE_COUNT].call,
                         samples->x[i % SAMPLE_COUNT], y[i], alone[i]);
    free(y);
    free(alone);
    free(samples);
    device_close(device);
}
END_TEST

START_TEST(routines_meet_their_bounds_without_fma)
{
    struct target target;
    struct device *device = open_device(&target, _i);
    if (!device)
        return;
    target.lanes = target.f64 ? 2 : 4;
    target.fma = false;
    struct samples *samples = make_samples(target.f64);
    double *y = run(device, &target, samples->x);
    check_accuracy(&target, device_describe(device)->kind == DEVICE_CPU, samples->x, y);
    free(y);
    free(samples);
    device_close(device);
}
END_TEST

static int occurrences(const struct text *text, const char *part)
{
    int count = 0;
    for (const char *at = strstr(text_string(text), part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

START_TEST(only_the_needed_files_are_emitted_and_each_once)
{
    const char *names[] = { "scree_tanh", NULL, "scree_exp", "scree_tanh" };
    struct text text = { 0 };
    emit_routines(&text, names, 0);
    ck_assert_uint_eq(text.length, 0);
    emit_routines(&text, names, COUNT_OF(names));
    ck_assert_int_eq(occurrences(&text, "vreal scree_tanh("), 1);
    ck_assert_int_eq(occurrences(&text, "vreal scree_exp_series("), 2); /* f32 and f64 */
    ck_assert_int_eq(occurrences(&text, "vreal scree_sin("), 0);
    ck_assert_int_eq(occurrences(&text, "#error"), 0);
    text_free(&text);
}
END_TEST

START_TEST(an_unknown_routine_is_named_in_an_error)
{
    const char *name = "scree_zeta";
    struct text text = { 0 };
    emit_routines(&text, &name, 1);
    ck_assert_str_eq(text_string(&text), "#error there is no routine named scree_zeta\n");
    text_free(&text);
}
END_TEST

START_TEST(every_routine_of_the_operation_table_exists)
{
    const char *names[OP_COUNT];
    for (int op = 0; op < OP_COUNT; op++)
        names[op] = op_table[op].routine;
    struct text text = { 0 };
    emit_routines(&text, names, OP_COUNT);
    ck_assert_int_eq(occurrences(&text, "#error"), 0);
    text_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, routines_meet_their_bounds_and_agree_across_lane_counts, 0, 2);
    tcase_add_loop_test(tests, routines_meet_their_bounds_without_fma, 0, 2);
    tcase_add_test(tests, only_the_needed_files_are_emitted_and_each_once);
    tcase_add_test(tests, every_routine_of_the_operation_table_exists);
    tcase_add_test(tests, an_unknown_routine_is_named_in_an_error);
}
