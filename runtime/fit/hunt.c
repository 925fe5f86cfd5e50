#include "fit/hunt.h"

#include "support/sizes.h"

#include <stdlib.h>
#include <string.h>

/* The slowest descents would keep the rest waiting. Good ones are resumed. */
#define ROUND_STEPS 80
#define WHOLE_STEPS 500     /* where none is */
#define MOST_STEPS 2000     /* that one descent is resumed for */
#define MOST_EFFORT 5       /* times the patient effort, while there are gains */
#define STARTS_AFTER_GAIN 3 /* times those before it */
/* The starts of a set in a batch, after which the guess and the pilots have failed. */
#define GUIDED_STARTS 48
#define STRAY_STARTS 1024

enum origin { FROM_GUESS, FROM_BEST, FROM_DRAW, FROM_HOP };

bool party_make(struct party *party, struct worker *worker, struct effort effort, size_t most_sets)
{
    const struct model *model = &worker->fitting->model;
    size_t jobs = worker->descents.room.jobs;
    effort.widest_round = lesser(effort.widest_round, jobs);
    effort.first_round = lesser(effort.first_round, effort.widest_round);
    size_t capacity = lesser(most_sets, jobs / effort.widest_round);
    *party = (struct party){
        .worker = worker,
        .effort = effort,
        .capacity = capacity,
        .hunts = ALLOCATE(struct hunt, capacity),
        .candidates = allocate(capacity, effort.kept * sizeof(struct candidate)),
        .ends = allocate(capacity * (effort.kept + 1), END_WIDTH(model) * sizeof(double)),
        .scales = allocate(capacity, model->columns * sizeof(struct column_scale)),
        .origins = ALLOCATE(uint8_t, jobs),
    };
    return party->hunts && party->candidates && party->ends && party->scales && party->origins;
}

void party_free(struct party *party)
{
    free(party->hunts);
    free(party->candidates);
    free(party->ends);
    free(party->scales);
    free(party->origins);
    *party = (struct party){ 0 };
}

static size_t placed_rows(const struct party *party, size_t set)
{
    return lesser(dataset_rows(party->worker->fitting->data, set),
                  party->worker->descents.room.set_rows);
}

bool party_has_room(const struct party *party, size_t set)
{
    return party->count < party->capacity &&
           party->rows + placed_rows(party, set) <= party->worker->descents.room.rows;
}

uint64_t fixed_starts(const struct fitting *fitting)
{
    return fitting->data->is_batch && fitting->options->initial ? 0 : fitting->options->starts;
}

static void absorb(struct party *party, struct hunt *hunt, enum origin origin, const double *end,
                   double earlier_steps)
{
    const struct model *model = &party->worker->fitting->model;
    struct candidate found = { .end = (double *)end,
                               .hits = 1,
                               .votes = origin == FROM_GUESS || origin == FROM_DRAW,
                               .steps = earlier_steps + END_FIELD(model, end, END_STEPS),
                               .from_guess = origin == FROM_GUESS };
    hunt->starts++;
    if (origin == FROM_GUESS || !hunt->guess)
        memcpy(hunt->guessed.end, end, END_WIDTH(model) * sizeof *end);
    if (origin == FROM_GUESS) {
        hunt->guessed.hits = 1;
        hunt->guessed.steps = found.steps;
    }
    if (END_FIELD(model, end, END_OUTCOME) != OUTCOME_UNDEFINED &&
        keep_end(hunt, model, party->effort.kept, found))
        hunt->starts_at_gain = hunt->starts;
}

void party_add(struct party *party, size_t set, const double *guess, const double *first_end)
{
    const struct model *model = &party->worker->fitting->model;
    size_t kept = party->effort.kept;
    double *ends = party->ends + party->count * (kept + 1) * END_WIDTH(model);
    struct hunt *hunt = &party->hunts[party->count];
    *hunt = (struct hunt){ .set = set,
                           .guess = guess,
                           .kept = party->candidates + party->count * kept,
                           .guessed.end = ends,
                           .scales = party->scales + party->count * model->columns };
    for (size_t k = 0; k < kept; k++)
        hunt->kept[k].end = ends + (k + 1) * END_WIDTH(model);
    party->count++;
    party->rows += placed_rows(party, set);
    if (first_end)
        absorb(party, hunt, FROM_GUESS, first_end, 0);
}

static bool hops(const struct fitting *fitting)
{
    return fitting->options->method == METHOD_AUTO &&
           (fitting->data->is_batch || !fitting->options->initial);
}

static bool resumes(const struct fitting *fitting)
{
    return hops(fitting) && fitting->options->steps < 0 && !fixed_starts(fitting);
}

static bool is_unfinished(const struct fitting *fitting, const struct candidate *candidate)
{
    return resumes(fitting) && candidate->hits && candidate->steps < MOST_STEPS &&
           END_FIELD(&fitting->model, candidate->end, END_OUTCOME) == OUTCOME_RUNNING;
}

static void add_job_at(struct party *party, const struct hunt *hunt, const double *x, bool opens)
{
    struct descents *descents = &party->worker->descents;
    memcpy(descents_add_job(descents, hunt->placed, opens), x, descents->model->n * sizeof *x);
}

/* Adds the round's job number k. */
static enum origin propose(struct party *party, struct hunt *hunt, size_t k)
{
    const struct fitting *fitting = party->worker->fitting;
    const struct model *model = &fitting->model;
    const struct screen *screen = party->effort.screen;
    struct descents *descents = &party->worker->descents;
    struct drawer drawer = { model, hunt->scales, hunt->placed.rows,
                             scramble(scramble(scramble(fitting->options->seed) + hunt->set) +
                                      hunt->starts + k) };
    if (fitting->options->initial && !fitting->data->is_batch) {
        add_job_at(party, hunt, fitting->options->initial + (hunt->starts + k) * model->n, false);
        return FROM_DRAW;
    }
    if (k == 0 && hunt->guess && !hunt->guessed.hits) {
        complete_guess(&drawer, hunt->guess,
                       descents_add_job(descents, hunt->placed, !is_complete(model, hunt->guess)));
        return FROM_GUESS;
    }
    if (k == 0 && is_unfinished(fitting, &hunt->guessed)) {
        add_job_at(party, hunt, hunt->guessed.end, false);
        return FROM_GUESS;
    }
    if (k == 1 && hunt->count && !hunt->kept->from_guess && is_unfinished(fitting, hunt->kept)) {
        add_job_at(party, hunt, hunt->kept->end, false);
        return FROM_BEST;
    }
    double kind = draw_fraction(&drawer);
    double pick = draw_fraction(&drawer);
    bool guided = !screen || hunt->starts < GUIDED_STARTS || draw_fraction(&drawer) < 0.25;
    if (guided && screen && screen->example_count && kind < 0.4) {
        add_job_at(party, hunt,
                   screen->examples + (size_t)(pick * (double)screen->example_count) * model->n,
                   true);
        return FROM_DRAW;
    }
    double *x = descents_add_job(descents, hunt->placed, draw_fraction(&drawer) < 0.9);
    if (hops(fitting) && hunt->count && kind > (screen ? 0.8 : 0.5)) {
        draw_hop(&drawer, hunt->kept[(size_t)(pick * pick * (double)hunt->count)].end, hunt->guess,
                 x);
        return FROM_HOP;
    }
    draw_start(&drawer, guided ? guess_for(fitting, hunt->set) : NULL, x);
    return FROM_DRAW;
}

static bool is_content(const struct party *party, const struct hunt *hunt)
{
    const struct model *model = &party->worker->fitting->model;
    const struct effort *effort = &party->effort;
    double spent =
        fmax((double)hunt->starts / (double)effort->least, hunt->seconds / effort->seconds);
    if (hunt->count == 0)
        return spent >= effort->patience;
    const struct candidate *best = hunt->kept;
    if (end_freedom(model, best->end) < 0)
        return true;
    /* Votes are no help here: a broad false minimum gets the most. */
    if (effort->screen && is_stray(effort->screen, model, best->end))
        return hunt->starts >= STRAY_STARTS;
    if (spent >= MOST_EFFORT * effort->patience)
        return true;
    if (is_unfinished(party->worker->fitting, best))
        return false;
    if (model->all_linear || (best->from_guess && is_exact(model, best->end)) ||
        (effort->trusts_screen && screen_passes(effort->screen, model, best->end)))
        return true;
    bool is_plain = best->votes >= effort->votes && leaves_only_noise(model, best->end) &&
                    !is_crowded(hunt, model);
    return spent >= (is_plain ? 1 : effort->patience) &&
           hunt->starts >= STARTS_AFTER_GAIN * hunt->starts_at_gain;
}

static bool is_done(const struct party *party, const struct hunt *hunt)
{
    const struct fitting *fitting = party->worker->fitting;
    const struct search_options *options = fitting->options;
    double target = options->target + 1e-6 * fabs(options->target);
    if (hunt->count && END_FIELD(&fitting->model, hunt->kept->end, END_SQUARES) <= target &&
        hunt->placed.rows == dataset_rows(fitting->data, hunt->set))
        return true;
    if (fixed_starts(fitting))
        return hunt->starts >= fixed_starts(fitting);
    return (isnan(options->time_limit) || fitting->data->is_batch) && is_content(party, hunt);
}

/* Returns the next job. */
static size_t absorb_round(struct party *party, struct hunt *hunt, size_t job)
{
    struct worker *worker = party->worker;
    const struct model *model = &worker->fitting->model;
    double best_steps = hunt->count ? hunt->kept->steps : 0;
    double steps = 0;
    double longest = 0;
    for (size_t last = job + hunt->jobs; job < last; job++) {
        const double *end = descents_end(&worker->descents, job);
        enum origin origin = (enum origin)party->origins[job];
        absorb(party, hunt, origin, end,
               origin == FROM_GUESS  ? hunt->guessed.steps
               : origin == FROM_BEST ? best_steps
                                     : 0);
        tally_end(&worker->tally, model, end);
        steps += END_FIELD(model, end, END_STEPS);
        longest = fmax(longest, END_FIELD(model, end, END_STEPS));
    }
    hunt->seconds += steps * step_seconds(worker->fitting, hunt->placed.rows) +
                     longest * step_latency(worker->fitting, hunt->placed.rows);
    hunt->done = is_done(party, hunt);
    return job;
}

/* For one data set, the user may want every end. The ends are spoilt. */
static bool report_round(struct party *party, size_t count, struct error *error)
{
    struct fitting *fitting = party->worker->fitting;
    const struct search_options *options = fitting->options;
    const struct model *model = &fitting->model;
    if (fitting->data->is_batch)
        return true;
    fitting->watch.starts = party->hunts->starts;
    if (options->starts)
        fitting->watch.fraction = (double)party->hunts->starts / (double)options->starts;
    else if (isnan(options->time_limit))
        fitting->watch.fraction =
            party->hunts->seconds / (MOST_EFFORT * party->effort.patience * party->effort.seconds);
    double *points = descents_end(&party->worker->descents, 0);
    for (size_t job = 0; options->end_points && job < count; job++) {
        const double *end = descents_end(&party->worker->descents, job);
        bool undefined = END_FIELD(model, end, END_OUTCOME) == OUTCOME_UNDEFINED;
        for (size_t i = 0; i < model->n; i++)
            points[job * model->n + i] = undefined ? NAN : end[i];
    }
    return !options->end_points || options->end_points(options->context, points, count, error);
}

/* Returns how many jobs there are. */
static size_t propose_round(struct party *party)
{
    const struct effort *effort = &party->effort;
    uint64_t fixed = fixed_starts(party->worker->fitting);
    size_t count = 0;
    for (struct hunt *hunt = party->hunts; hunt < party->hunts + party->count; hunt++) {
        hunt->jobs = hunt->starts > effort->first_round ? lesser(hunt->starts, effort->widest_round)
                                                        : effort->first_round;
        hunt->jobs = hunt->done ? 0 : fixed ? lesser(hunt->jobs, fixed - hunt->starts) : hunt->jobs;
        for (size_t k = 0; k < hunt->jobs; k++)
            party->origins[count++] = (uint8_t)propose(party, hunt, k);
    }
    return count;
}

bool party_run(struct party *party, struct error *error)
{
    struct worker *worker = party->worker;
    const struct fitting *fitting = worker->fitting;
    const struct search_options *options = fitting->options;
    int32_t steps = options->steps >= 0 ? (int32_t)options->steps
                    : resumes(fitting)  ? ROUND_STEPS
                                        : WHOLE_STEPS;
    descents_clear(&worker->descents);
    for (struct hunt *hunt = party->hunts; hunt < party->hunts + party->count; hunt++) {
        hunt->placed = descents_place(&worker->descents, hunt->set);
        measure_columns(hunt->scales, &worker->descents, hunt->set, hunt->placed.rows);
        hunt->done = hunt->starts && (fitting->out_of_time || is_done(party, hunt));
    }
    for (size_t count = propose_round(party); count;
         count = worker_must_stop(worker) ? 0 : propose_round(party)) {
        if (!descents_run(&worker->descents, steps, options->tolerance, error))
            return false;
        size_t job = 0;
        for (struct hunt *hunt = party->hunts; hunt < party->hunts + party->count; hunt++)
            job = hunt->jobs ? absorb_round(party, hunt, job) : job;
        if (!report_round(party, count, error))
            return false;
    }
    return true;
}
