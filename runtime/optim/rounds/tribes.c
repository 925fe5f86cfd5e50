#include "optim/rounds/tribes.h"

#include "optim/census/lagrange.h"
#include "optim/rounds/job.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAME_PLACE 1e-3   /* in units */
#define COLLECTOR_TURN 16 /* The first tribe makes one job in this many. */

/* Descents without a gain, after which a tribe begins afresh. */
#define PATIENCE 150
#define PATIENCE_PER_VARIABLE 4

#define EVEN_SHARE 0.4        /* of the moves, however they have fared */
#define MEMORY 0.8            /* of their record, from one round to the next */
#define USUAL_ROUNDING 0.125  /* of its bound */
#define CONSTRAINT_ERROR 1e-8 /* of its terms: what the device cannot make up for */
#define NOISE_ABOVE 1e-6
#define FRESH_FOR_ROOTS 0.5
#define WITNESS_SHARE 0.3
#define RESUMED_SHARE 0.2

static void share_out_moves(struct tribes *tribes)
{
    double rates[MOVE_RESUME];
    double total = 0;
    for (int move = 0; move < MOVE_RESUME; move++) {
        rates[move] = (tribes->successes[move] + 1e-3) / (tribes->costs[move] + 1);
        total += rates[move];
        tribes->successes[move] *= MEMORY;
        tribes->costs[move] *= MEMORY;
    }
    for (int move = 0; move < MOVE_RESUME; move++)
        tribes->shares[move] = EVEN_SHARE / MOVE_RESUME + (1 - EVEN_SHARE) * rates[move] / total;
}

bool tribes_make(struct tribes *tribes, struct search *search, struct mover *mover, size_t count,
                 size_t jobs)
{
    size_t width = job_width(&search->goal);
    *tribes = (struct tribes){ .search = search,
                               .mover = mover,
                               .count = count + 1,
                               .all = ALLOCATE(struct tribe, count + 1),
                               .rows = allocate((count + 1) * MAX_MEMBERS, width * sizeof(double)),
                               .births = ALLOCATE(struct birth, jobs) };
    if (!tribes->all || !tribes->rows || !tribes->births)
        return false;
    for (size_t k = 0; k < tribes->count * MAX_MEMBERS; k++)
        tribes->all[k / MAX_MEMBERS].members[k % MAX_MEMBERS] = tribes->rows + k * width;
    share_out_moves(tribes);
    return true;
}

void tribes_free(struct tribes *tribes)
{
    free(tribes->all);
    free(tribes->rows);
    free(tribes->births);
    *tribes = (struct tribes){ 0 };
}

const double *tribes_best(const struct tribes *tribes)
{
    return tribes->all[0].count ? tribes->all[0].members[0] : NULL;
}

static struct tribe *tribe_of(const struct tribes *tribes, size_t k)
{
    if (k % COLLECTOR_TURN == COLLECTOR_TURN - 1 && tribes->all[0].count)
        return tribes->all;
    return tribes->all + 1 + (k - k / COLLECTOR_TURN) % (tribes->count - 1);
}

static enum move choose_move(struct tribes *tribes, const double *parent)
{
    const struct search_goal *goal = &tribes->search->goal;
    if (goal->solve && mover_uniform(tribes->mover) < FRESH_FOR_ROOTS)
        return MOVE_FRESH;
    /* While fresh starts keep reaching the best, they are the cheapest witnesses. */
    if (2 * tribes->poll.fresh_votes + 2 >= tribes->poll.fresh &&
        mover_uniform(tribes->mover) < WITNESS_SHARE)
        return MOVE_FRESH;
    if (job_outcome(goal, parent) == OUTCOME_RUNNING &&
        mover_uniform(tribes->mover) < RESUMED_SHARE)
        return MOVE_RESUME;
    double left = mover_uniform(tribes->mover);
    int move = 0;
    while (move < MOVE_RESUME - 1 && (left -= tribes->shares[move]) >= 0)
        move++;
    return (enum move)move;
}

void tribes_propose(struct tribes *tribes, size_t k, double *job)
{
    const struct search_goal *goal = &tribes->search->goal;
    struct mover *mover = tribes->mover;
    const struct tribe *tribe = tribe_of(tribes, k);
    struct birth *birth = &tribes->births[k];
    *birth = (struct birth){ MOVE_FRESH, { INFINITY, INFINITY } };
    if (tribe->count == 0) {
        make_fresh_job(mover, job);
        return;
    }
    double rank = mover_uniform(mover);
    rank = goal->solve ? rank : rank * rank * rank;
    struct parents parents = { tribe->members[(size_t)(rank * (double)tribe->count)], NULL, NULL };
    parents.mate = tribe->members[mover_choose(mover, tribe->count)];
    parents.other_mate = tribe->members[mover_choose(mover, tribe->count)];
    *birth = (struct birth){ choose_move(tribes, parents.own), job_standing(goal, parents.own) };
    if (birth->move == MOVE_FRESH)
        make_fresh_job(mover, job);
    else
        make_hop(mover, birth->move, parents, job);
}

/* By more than noise. */
static bool gains_on(const struct tribes *tribes, struct standing a, struct standing b)
{
    if (a.violation != b.violation)
        return a.violation < 0.99 * b.violation;
    if (tribes->search->goal.solve)
        return (a.violation > 0 || tribes->search->plan.method != METHOD_LM) &&
               a.value < 0.99 * b.value;
    /* The noise was measured at the best, and is greater at greater values. */
    double above = tribes->has_record ? fabs(b.value - tribes->record.value) : 0;
    return a.value < b.value - tribes->noise - (isfinite(above) ? NOISE_ABOVE * above : 0);
}

static bool are_level(const struct tribes *tribes, struct standing a, struct standing b)
{
    return !gains_on(tribes, a, b) && !gains_on(tribes, b, a);
}

/* Puts the job in place of member k, and keeps the order. */
static void replace_member(const struct search_goal *goal, struct tribe *tribe, size_t k,
                           const double *job)
{
    double *row = tribe->members[k];
    memcpy(row, job, job_width(goal) * sizeof *job);
    for (; k + 1 < tribe->count; k++)
        tribe->members[k] = tribe->members[k + 1];
    for (; k > 0 && !outranks(job_standing(goal, tribe->members[k - 1]), job_standing(goal, job));
         k--)
        tribe->members[k] = tribe->members[k - 1];
    tribe->members[k] = row;
}

/* A copy of a member, or a return to the parent's value, takes no second place. */
static bool admit(const struct tribes *tribes, struct tribe *tribe, const double *job,
                  struct standing parent)
{
    const struct search_goal *goal = &tribes->search->goal;
    struct standing standing = job_standing(goal, job);
    if (tribe->count == MAX_MEMBERS &&
        outranks(job_standing(goal, tribe->members[MAX_MEMBERS - 1]), standing))
        return false;
    for (size_t k = 0; k < tribe->count; k++) {
        struct standing other = job_standing(goal, tribe->members[k]);
        if (!are_level(tribes, standing, other))
            continue;
        bool is_parent = other.value == parent.value && !goal->solve;
        if (!is_parent && !box_is_near(&goal->box, tribe->members[k], job, SAME_PLACE))
            continue;
        if (!outranks(other, standing))
            replace_member(goal, tribe, k, job);
        return false;
    }
    tribe->count += tribe->count < MAX_MEMBERS;
    replace_member(goal, tribe, tribe->count - 1, job);
    return true;
}

void tribes_absorb(struct tribes *tribes, size_t k, const double *job, bool is_new_root)
{
    const struct search_goal *goal = &tribes->search->goal;
    struct tribe *tribe = tribe_of(tribes, k);
    struct birth birth = tribes->births[k];
    struct standing standing = job_standing(goal, job);
    bool has_parent = isfinite(birth.parent.violation);
    tribe->age++;
    tribes->costs[birth.move] += has_parent ? JOB_FIELD(goal, job, JOB_STEPS) + 5 : 0;
    if (isnan(standing.value))
        return;
    if (birth.move == MOVE_FRESH && tribes->has_record &&
        job_outcome(goal, job) == OUTCOME_CONVERGED) {
        tribes->poll.fresh++;
        tribes->poll.fresh_votes += !gains_on(tribes, tribes->record, standing);
    }

    if (is_new_root || !tribe->count ||
        gains_on(tribes, standing, job_standing(goal, tribe->members[0])))
        tribe->last_gain = tribe->age;
    bool success = is_new_root;
    if (is_new_root && tribe->count == MAX_MEMBERS)
        replace_member(goal, tribe, tribe->age % MAX_MEMBERS, job);
    else if (admit(tribes, tribe, job, birth.parent))
        success |= gains_on(tribes, standing, birth.parent);
    tribes->successes[birth.move] += success && has_parent;
}

/* What the device's rounding and its tolerance leave of doubt in a value. */
static double noise_at(struct search *search, const double *job, double tolerance)
{
    struct search_goal *goal = &search->goal;
    bool f64 = search->plan.f64;
    double rounding = goal_rounding(goal, job);
    double of_constraints = goal->penalty_count ? goal_point_rounding(goal, job) - rounding : 0;
    double noise = rounding * (f64 ? 1 : USUAL_ROUNDING * FLT_EPSILON / DBL_EPSILON) +
                   fabs(of_constraints) * (CONSTRAINT_ERROR / DBL_EPSILON) +
                   goal_value_noise(goal, job, f64 ? 1e-9 : 1e-5, search->census.examiner.scratch) +
                   fmax(20 * tolerance, goal->penalty_count ? 1e-7 : 1e-9) *
                       fabs(JOB_FIELD(goal, job, JOB_VALUE));
    return isfinite(noise) ? noise : 0;
}

static void collect_best(struct tribes *tribes)
{
    const struct search_goal *goal = &tribes->search->goal;
    for (struct tribe *tribe = tribes->all + 1; tribe < tribes->all + tribes->count; tribe++)
        if (tribe->count)
            admit(tribes, tribes->all, tribe->members[0], job_standing(goal, tribe->members[0]));
}

static bool is_spent(const struct tribes *tribes, const struct tribe *tribe)
{
    double patience = PATIENCE + PATIENCE_PER_VARIABLE * (double)tribes->search->goal.box.count;
    return (double)(tribe->age - tribe->last_gain) > fmax(patience, (double)tribe->last_gain / 2);
}

bool tribes_review(struct tribes *tribes, double tolerance)
{
    const struct search_goal *goal = &tribes->search->goal;
    collect_best(tribes);
    share_out_moves(tribes);
    const double *best = tribes_best(tribes);
    if (!best)
        return false;
    struct standing standing = job_standing(goal, best);
    if (!tribes->has_record || outranks(standing, tribes->record))
        tribes->noise = noise_at(tribes->search, best, tolerance);
    bool gained = !tribes->has_record || gains_on(tribes, standing, tribes->record);
    if (gained) {
        tribes->record = standing;
        tribes->has_record = true;
        tribes->poll =
            (struct poll){ .dissents = tribes->retired, .fresh = tribes->poll.fresh / 2 };
    }

    double floor = node_at(&goal->problem->graph, goal->objective)->range.low;
    tribes->poll.is_infeasible = !goal->solve && standing.violation > 0;
    tribes->poll.is_certain = !goal->relations.size && standing.value <= floor + tribes->noise;

    double near = SAME_PLACE * (goal->penalty_count
                                    ? zoom_of_constraints(&tribes->search->census.examiner, best)
                                    : box_zoom_at(&goal->box, best));
    for (struct tribe *tribe = tribes->all + 1; tribe < tribes->all + tribes->count; tribe++) {
        tribe->has_voted &= !gained;
        if (!tribe->count)
            continue;
        bool agrees = !gains_on(tribes, standing, job_standing(goal, tribe->members[0])) ||
                      box_is_near(&goal->box, best, tribe->members[0], near);
        tribes->poll.votes += agrees && !tribe->has_voted;
        tribe->has_voted |= agrees;
        if (is_spent(tribes, tribe)) {
            tribe->count = tribe->age = tribe->last_gain = 0;
            tribes->poll.dissents += !tribe->has_voted;
            tribe->has_voted = false;
            tribes->retired++;
        }
    }
    return gained;
}
