/* Once it has done its least work, a search for a minimum stops when enough tribes have reached the
 * best value and that has stood for half of the search; when most fresh starts reach it; when the
 * formula can go no lower; or when nothing is feasible and nothing has come nearer for two thirds
 * of the search. A search for roots stops when the last five sixths of it found no new one. */
#include "optim/rounds/budget.h"

#include "launch/launch.h"
#include "optim/rounds/job.h"

#include <math.h>

#define MAX_ROUND_REALS ((size_t)1 << 23)
#define MAX_CPU_GROWN_REALS ((size_t)1 << 19)
#define GROWN_HOP_ROUNDS 128 /* Hops need generations. */
#define GROWN_ROUNDS 16
#define MIN_ROUNDS 12
#define ROUND_SECONDS 1e-4
#define GPU_CACHED_ROWS 10000 /* Past this, a descent on a GPU waits longer for its state. */
#define CACHE_BYTES 4e7       /* A CPU slows as a pack's state outgrows this. */

#define LM_STEPS 150
#define NAMED_STEPS 2000
#define STEPS_BEFORE_NEWTON 100
#define LEAST_STEPS 60
#define MANY_CUT 0.2 /* of a round's descents, by the limit on their steps */

#define VOTES 24
#define LEAST_INFEASIBLE 0.4 /* seconds */
#define MAX_RARITY 10

struct device_model {
    double speed;      /* times guess_speed */
    double lane_speed; /* instructions a second */
    double seconds;    /* the most that a search takes by default */
    size_t least_round, most_round, tribe_jobs;
    uint64_t least_starts;
};

static const struct device_model cpu_model = { .speed = 3,
                                               .lane_speed = 3e9,
                                               .seconds = 5,
                                               .least_round = 32,
                                               .most_round = 1024,
                                               .tribe_jobs = 32,
                                               .least_starts = 8192 };
static const struct device_model gpu_model = { .speed = 1,
                                               .lane_speed = 1e8,
                                               .seconds = 2.5,
                                               .least_round = 1024,
                                               .most_round = 65536,
                                               .tribe_jobs = 128,
                                               .least_starts = 32768 };

static const struct device_model *model_of(const struct search *search)
{
    return device_describe(search->device)->kind == DEVICE_CPU ? &cpu_model : &gpu_model;
}

/* A larger round keeps more devices busy. A count of starts must give the same bits on any number
 * of them, so it alone sets the size; only a search by time may look at the crew. */
static size_t grow_round(const struct search *search, size_t size)
{
    const struct search_options *options = search->options;
    size_t most_reals = model_of(search) == &cpu_model ? MAX_CPU_GROWN_REALS : MAX_ROUND_REALS;
    bool by_time = !isnan(options->time_limit);
    if (!isnan(options->target) || (by_time && options->starts))
        return size; /* It may end at any round, so they stay short. */
    uint64_t wanted =
        by_time ? size * cluster_size(options->crew)
                : options->starts / (search_hops(search) ? GROWN_HOP_ROUNDS : GROWN_ROUNDS);
    while (2 * size <= wanted && 2 * size * job_width(&search->goal) <= most_reals)
        size *= 2;
    return size;
}

static void choose_round_size(struct budget *budget, double usual_steps)
{
    const struct search *search = budget->search;
    const struct device_model *model = model_of(search);
    double job_seconds = usual_steps * budget->step_seconds + budget->job_seconds;
    double rounds = MIN_ROUNDS + fmin((double)search->goal.box.count, 100) / 3;
    /* A round cannot be quicker than one descent, so it may as well fill the device for that long.
     */
    double seconds = fmax(budget->limit / rounds, usual_steps * budget->latency_seconds);
    if (model == &gpu_model)
        seconds = fmin(seconds, fmax(usual_steps * budget->latency_seconds * 2, 0.002));
    size_t size = model->most_round;
    while (size > 16 && (size * job_width(&search->goal) > MAX_ROUND_REALS ||
                         (size > model->least_round && (double)size * job_seconds > seconds)))
        size /= 2;
    budget->round_size = grow_round(search, size);
    budget->tribes = divide_up(budget->round_size, model->tribe_jobs);
}

void budget_plan(struct budget *budget, const struct search *search, const struct pool_shape *shape)
{
    const struct device_model *model = model_of(search);
    const struct search_options *options = search->options;
    double n = (double)search->goal.box.count;
    double state_bytes = (double)(shape->rows * shape->lanes * real_size(search->plan.f64));
    double work =
        shape->turn_work * (model == &cpu_model ? fmin(1 + state_bytes / CACHE_BYTES, 4) : 1);
    double speed = model->speed * guess_speed(device_describe(search->device));
    *budget = (struct budget){
        .search = search,
        .step_seconds = work * (search->plan.f64 ? 2 : 1) / speed,
        .latency_seconds = work / model->lane_speed *
                           (model == &gpu_model && shape->rows > GPU_CACHED_ROWS ? 3 : 1),
        .job_seconds = 5e-7 + 2e-8 * (double)job_width(&search->goal),
        .limit = fmax(model->seconds, options->time_limit),
        .host_work = search->goal.spent,
    };

    bool marquardt = search->plan.method == METHOD_LM;
    double usual_steps = marquardt ? 30 : (30 + n) * (search->goal.penalty_count ? 5 : 1);
    double affordable = fmax(LEAST_STEPS, budget->limit / 2 / budget->latency_seconds);
    double most = fmin(marquardt ? LM_STEPS : fmax(NAMED_STEPS, 20 * usual_steps), affordable);
    budget->cuts_short =
        search_hops(search) && !search->goal.solve && options->steps < 0 && options->tolerance != 0;
    if (search->goal.solve && !marquardt && options->method == METHOD_AUTO &&
        newton_fits(&search->goal))
        most = fmin(most, STEPS_BEFORE_NEWTON);
    double first = budget->cuts_short ? fmin(4 * usual_steps, most) : most;
    if (options->steps >= 0)
        first = most = (double)options->steps;
    budget->steps = (int32_t)fmin(first, MAX_JOB_STEPS);
    budget->most_steps = (int32_t)fmin(most, MAX_JOB_STEPS);
    choose_round_size(budget, fmin(usual_steps, most));
}

/* The slowest descents would keep the rest waiting. Those that matter are resumed. */
static void adjust_steps(struct budget *budget, double share_cut)
{
    double factor = share_cut > MANY_CUT ? 1.3 : share_cut < MANY_CUT / 4 ? 0.85 : 1;
    budget->steps = (int32_t)fmin(fmax(factor * budget->steps, LEAST_STEPS), budget->most_steps);
}

void budget_charge(struct budget *budget, const double *jobs, size_t count, bool gained)
{
    const struct search *search = budget->search;
    const struct search_goal *goal = &search->goal;
    double steps = 0;
    double longest = 0;
    size_t cut = 0;
    size_t defined = 0;
    for (size_t k = 0; k < count; k++, jobs += job_width(goal)) {
        steps += JOB_FIELD(goal, jobs, JOB_STEPS);
        longest = fmax(longest, JOB_FIELD(goal, jobs, JOB_STEPS));
        cut += job_outcome(goal, jobs) == OUTCOME_RUNNING;
        defined += JOB_FIELD(goal, jobs, JOB_STEPS) > 1;
    }
    budget->spent += ROUND_SECONDS + steps * budget->step_seconds +
                     longest * budget->latency_seconds / 2 + (double)count * budget->job_seconds +
                     (goal->spent - budget->host_work) / HOST_SPEED;
    budget->host_work = goal->spent;
    if (gained) {
        budget->spent_at_gain = budget->spent;
        budget->starts_at_gain = search->watch.starts;
    }
    if (defined && budget->cuts_short)
        adjust_steps(budget, (double)cut / (double)defined);
}

double budget_for_roots(const struct budget *budget)
{
    /* After Levenberg-Marquardt nearly every try is a new root. After BFGS few are. */
    return budget->limit / (budget->search->plan.method == METHOD_LM ? 4 : 50);
}

/* A narrow well shows no sign of itself, so some work is always done; more where there are many
 * minima, or no answer yet. */
static double least_seconds(const struct search *search)
{
    const struct census *census = &search->census;
    bool answered = search->goal.solve ? census->roots > 0 : census->count > 0;
    if (!answered)
        return 0.3;
    return census->count > 100 && !search->goal.solve ? 0.1 : 0.02;
}

bool budget_is_content(const struct budget *budget, struct poll poll)
{
    const struct search *search = budget->search;
    const struct census *census = &search->census;
    double starts = (double)search->watch.starts;
    if (search->goal.solve && census->roots > census->top)
        return true;
    bool enough =
        starts >= (double)model_of(search)->least_starts || budget->spent >= budget->limit / 4;
    if (!enough || budget->spent < least_seconds(search))
        return false;
    if (search->goal.solve && census->roots > 0)
        return starts >= 6 * (double)budget->starts_at_gain;
    if (poll.is_infeasible)
        return budget->spent >= fmax(LEAST_INFEASIBLE, 3 * budget->spent_at_gain);
    bool is_plain = poll.fresh_votes >= VOTES && 2 * poll.fresh_votes >= poll.fresh;
    if (census->count == 0 || poll.is_certain || is_plain)
        return true;
    /* Where few tribes find the best, a better point that fewer still would find is likelier. */
    double votes = (double)poll.votes;
    double rarity = fmin(1 + (double)poll.dissents / fmax(votes, 1), MAX_RARITY);
    return votes >= rarity * fmin(VOTES, 3 * (double)budget->tribes + 3) &&
           budget->spent >= 2 * budget->spent_at_gain;
}
