/* The second-order kernels: each finds a known answer, wherever and whenever its job runs. */
#include "optim/rounds/dispatch.h"
#include "optim/rounds/job.h"
#include "optim/rounds/moves.h"
#include "tests/support/problems.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOBS 75
#define STEPS 3000

/* In each, the answer is x[0] = 0.25, on its bound or its constraint, and x[i] = 1/(i + 1). Where
 * x[1] < -0.8 they are NaN, and near that steep, so that lanes hold all manner of leftovers. */
#define CHAIN "sum((x[i] - 1/(i + 1))^2*i + (x[i] - x[i - 1] + 1/(i*(i + 1)))^4 for i in 2..n-1)"
#define BOWL "minimize (x[0] - 1)^2 + (x[1] - 0.5)^2/sqrt(x[1] + 0.8) + " CHAIN
#define BOUNDED "var x[i] in [-1, if(i == 0, 0.25, 2)] for i in 0..n-1; "
#define FREE "var x[n] in [-1, 2]; "
#define CONSTRAINED FREE BOWL "; subject to 4*x[0] <= 1; subject to x[2] = 1/3"
#define SYSTEM                                                                                     \
    BOUNDED "solve 1e-9*x[0] = 0.25e-9; solve sqrt(x[1] + 0.8) = sqrt(1.3); "                      \
            "solve x[i] + x[i]^3 + x[i - 1]/4 = 1/(i + 1) + 1/(i + 1)^3 + 1/(4*i) for i in 2..n-1"

/* Between them: each method, each kind of memory for H and for the state, and several lane counts.
 */
static const struct {
    const char *source;
    int variables, lanes;
    bool solve, f64;
} cases[] = {
    { BOUNDED BOWL, 3, 0, false, false },   { BOUNDED BOWL, 5, 1, false, true },
    { BOUNDED BOWL, 30, 0, false, false },  { BOUNDED BOWL, 30, 4, false, true },
    { BOUNDED BOWL, 300, 0, false, false }, { CONSTRAINED, 4, 0, false, true },
    { CONSTRAINED, 70, 2, false, true },    { CONSTRAINED, 3, 1, false, false },
    { SYSTEM, 4, 0, true, true },           { SYSTEM, 20, 1, true, false },
};

struct trial {
    struct problem problem;
    struct search_options options;
    struct search search;
    struct dispatch dispatch;
    size_t width;
    double *starts, *ends;
};

static void begin_trial(struct trial *t, int which)
{
    char source[1024];
    (void)snprintf(source, sizeof source, "const n = %d; %s", cases[which].variables,
                   cases[which].source);
    *t = (struct trial){ .options = search_defaults() };
    load_problem(&t->problem, source);
    struct search *search = &t->search;
    *search = (struct search){ .options = &t->options,
                               .device = open_test_device(),
                               .watch = watch_start(&t->options) };
    const struct device_info *device = device_describe(search->device);
    t->options.method = cases[which].solve ? METHOD_LM : METHOD_BFGS;
    t->options.lanes = device->kind == DEVICE_CPU ? cases[which].lanes : 0;
    t->options.precision = cases[which].f64 && device->has_f64 ? PRECISION_F64 : PRECISION_F32;

    struct error error = { 0 };
    struct mover mover;
    ck_assert_msg(goal_make(&search->goal, &t->problem, cases[which].solve, NAN, NAN, &error) &&
                      plan_search(&search->plan, &search->goal, device, &t->options, &error) &&
                      dispatch_plan(&t->dispatch, search, &error) &&
                      dispatch_open(&t->dispatch, JOBS, &error),
                  "%s", error.message);
    t->width = job_width(&search->goal);
    t->starts = ALLOCATE(double, t->width * 2 * JOBS);
    ck_assert(t->starts && mover_make(&mover, search));
    t->ends = t->starts + JOBS * t->width;
    for (size_t k = 0; k < JOBS; k++) {
        mover_begin(&mover, k);
        make_fresh_job(&mover, t->starts + k * t->width);
    }
    mover_free(&mover);
}

static void run_jobs(struct trial *t, double *jobs, size_t count)
{
    struct error error = { 0 };
    size_t finished = count;
    ck_assert_msg(dispatch_run(&t->dispatch, jobs, &finished, STEPS, &error), "%s", error.message);
    ck_assert_uint_eq(finished, count);
}

static void end_trial(struct trial *t)
{
    dispatch_close(&t->dispatch);
    goal_free(&t->search.goal);
    device_close(t->search.device);
    problem_free(&t->problem);
    free(t->starts);
}

static bool is_answer(const struct trial *t, const double *x)
{
    double tolerance = t->search.plan.f64 ? 1e-4 : 1e-2;
    for (size_t i = 0; i < t->search.goal.box.count; i++)
        if (!(fabs(x[i] - (i ? 1 / ((double)i + 1) : 0.25)) <= tolerance))
            return false;
    return true;
}

static void check_answers(const struct trial *t)
{
    const struct search_goal *goal = &t->search.goal;
    size_t defined = 0;
    size_t answers = 0;
    for (size_t k = 0; k < JOBS; k++) {
        const double *end = t->ends + k * t->width;
        bool undefined = t->starts[k * t->width + 1] < -0.8;
        ck_assert_int_eq(job_outcome(goal, end) == OUTCOME_UNDEFINED, undefined);
        defined += !undefined;
        answers += job_outcome(goal, end) == OUTCOME_CONVERGED && is_answer(t, end) &&
                   job_standing(goal, end).violation == 0;
    }
    ck_assert_uint_lt(defined, JOBS);
    /* Starts try penalties of many strengths, and with many variables the stiffest are slow. */
    bool slow = goal->penalty_count && goal->box.count > 10;
    ck_assert_uint_ge(answers, defined * (slow ? 6 : 9) / 10);
}

START_TEST(a_job_finds_the_answer_and_is_the_same_anywhere)
{
    struct trial t;
    begin_trial(&t, _i);
    size_t bytes = t.width * sizeof(double);
    memcpy(t.ends, t.starts, JOBS * bytes);
    run_jobs(&t, t.ends, JOBS);
    check_answers(&t);

    /* Backward, a few at a time, and in the shortest slices. */
    enum { FEW = 25 };
    double *few = ALLOCATE(double, FEW *t.width);
    ck_assert_ptr_nonnull(few);
    for (size_t done = 0; done < JOBS; done += FEW) {
        for (size_t k = 0; k < FEW; k++)
            memcpy(few + k * t.width, t.starts + (JOBS - 1 - done - k) * t.width, bytes);
        t.dispatch.pool.turns = 1;
        run_jobs(&t, few, FEW);
        for (size_t k = 0; k < FEW; k++) {
            const double *before = t.ends + (JOBS - 1 - done - k) * t.width;
            for (size_t i = 0;
                 job_outcome(&t.search.goal, before) != OUTCOME_UNDEFINED && i < t.width; i++)
                ck_assert_msg(few[k * t.width + i] == before[i], "job %zu differs at %zu", done + k,
                              i);
        }
    }
    free(few);
    end_trial(&t);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_job_finds_the_answer_and_is_the_same_anywhere, 0, COUNT_OF(cases));
}
