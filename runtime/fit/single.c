/* One data set on its own: a search, on a sample if the set is long, and then the refinement of the
 * best ends on all its rows. */
#include "fit/hunt.h"
#include "optim/goal.h"
#include "support/clock.h"
#include "support/sizes.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE_ROWS 2048
#define SAMPLE_ROWS_FOR_EACH_VARIABLE 128
#define USUAL_STEPS 40
#define DEFAULT_TOP 10
#define MOST_KEPT 1000

#define HOST_PASS_SECONDS 0.005 /* A longer pass over the rows is worth a kernel. */
#define REFINE_SECONDS 10       /* on the host, for the best */
#define RIVALS_SECONDS 0.2      /* and for all the others */
#define SAMPLED_RIVALS 2
#define CLOSE_RIVAL 1.25 /* times the best value, which a sample may misjudge */
#define RIVAL_STEPS 40
#define BEST_STEPS 1000
#define USUAL_FLOOR 1e-20 /* of the measured squares: the most that plain rounding gives */
#define LEVEL_GAIN 1e-6   /* of a rival's value */

struct room room_for_one_set(const struct fitting *fitting)
{
    const struct device_info *device = device_describe(fitting->device);
    size_t rows = SAMPLE_ROWS_FOR_EACH_VARIABLE * fitting->model.n;
    rows = lesser(fitting->data->longest, rows > SAMPLE_ROWS ? rows : SAMPLE_ROWS);
    size_t jobs = device->kind == DEVICE_CPU ? 256 : 4096;
    while (jobs > 32 && (double)jobs * USUAL_STEPS * step_seconds(fitting, rows) > SLICE_SECONDS)
        jobs /= 2;
    return shrink_room(fitting, (struct room){ jobs, rows, rows });
}

static size_t listed_minima(const struct search_options *options)
{
    return options->top ? lesser(options->top, MOST_KEPT) : DEFAULT_TOP;
}

static struct effort effort_for_one_set(const struct worker *worker)
{
    const struct fitting *fitting = worker->fitting;
    size_t round = worker->descents.room.jobs;
    size_t top = listed_minima(fitting->options);
    return (struct effort){ .first_round = round,
                            .widest_round = round,
                            .least = round > 2048 ? round : 2048,
                            .seconds = fitting->data->is_batch ? 0.005 : 0.05,
                            .patience = 16,
                            .votes = 4,
                            .kept = top > DEFAULT_TOP ? top : DEFAULT_TOP };
}

static double host_pass_seconds(const struct fitting *fitting, size_t set)
{
    return (double)dataset_rows(fitting->data, set) * fitting->model.host_work / HOST_SPEED;
}

static bool choose_polisher(struct worker *worker, size_t set, struct error *error)
{
    struct fitting *fitting = worker->fitting;
    struct long_set *long_set = &fitting->long_set;
    bool on_device = host_pass_seconds(fitting, set) > HOST_PASS_SECONDS &&
                     device_describe(fitting->device)->has_f64 &&
                     fitting->model.n <= MAX_KERNEL_VARIABLES && !fitting->model.reads_all_rows;
    worker->polisher.long_set = on_device ? long_set : NULL;
    worker->polisher.watch = &fitting->watch;
    if (!on_device || long_set->model)
        return true;
    double began = clock_seconds();
    *long_set = (struct long_set){ .model = &fitting->model,
                                   .data = fitting->data,
                                   .device = fitting->device };
    bool ok = long_set_open(long_set, fitting->options->lanes, error);
    watch_built(&fitting->watch, began);
    return ok;
}

static int refinement_steps(const struct worker *worker, size_t set, int most)
{
    const struct fitting *fitting = worker->fitting;
    if (!fitting->options->polish || fitting->interrupted ||
        fitting->model.problem->constraints.count)
        return 0;
    double seconds = worker->polisher.long_set
                         ? step_seconds(fitting, dataset_rows(fitting->data, set))
                         : host_pass_seconds(fitting, set);
    return (int)fmin(most, fmax(RIVAL_STEPS, REFINE_SECONDS / seconds));
}

/* Takes over its x, and keeps the list in order. Of equal values, the earlier point stands. */
static bool list_point(struct search_result *found, struct found_point point, double floor)
{
    for (size_t k = 0; k < found->points.count; k++) {
        if (same_value(point.value, found->points.items[k].value, floor)) {
            found->points.items[k].hits += point.hits;
            free(point.x);
            return true;
        }
    }
    if (!LIST_PUSH(&found->points, point)) {
        free(point.x);
        return false;
    }
    for (struct found_point *at = &found->points.items[found->points.count - 1];
         at > found->points.items && point.value < at[-1].value; at--) {
        *at = at[-1];
        at[-1] = point;
    }
    return true;
}

static double least_value(const struct search_result *found)
{
    return found->points.count ? found->points.items[0].value : INFINITY;
}

/* Refines an end, and lists it if it is the best so far or a minimum. */
static bool refine_end(struct worker *worker, const struct hunt *hunt, struct candidate candidate,
                       struct search_result *found, struct error *error)
{
    const struct model *model = &worker->fitting->model;
    double best = least_value(found);
    struct refinement task = { .set = hunt->set,
                               .max_steps = refinement_steps(
                                   worker, hunt->set, isinf(best) ? BEST_STEPS : RIVAL_STEPS),
                               .known = isinf(best) ? 0 : best };
    if (!polish_fit(&worker->polisher, candidate.end, &task, error))
        return false;
    bool converged =
        task.outcome == OUTCOME_CONVERGED ||
        (task.max_steps == 0 && END_FIELD(model, candidate.end, END_OUTCOME) == OUTCOME_CONVERGED);
    if (task.outcome == OUTCOME_UNDEFINED || !(converged || task.value < best))
        return true;
    double floor = rounding_floor(&worker->polisher, candidate.end);
    double usual_floor = USUAL_FLOOR * worker->polisher.here.size;
    /* Far out, where huge terms cancel, rounding alone can hold a descent on a slope. */
    if (task.value > best && task.full_gain > LEVEL_GAIN * task.value + usual_floor)
        return true;
    worker_mirror(worker, hunt->set, hunt->guess, candidate.end);
    struct found_point point = { .x = ALLOCATE(double, model->n),
                                 .value = task.value,
                                 .gradient_norm = task.gradient_norm,
                                 .hits = candidate.hits,
                                 .converged = converged };
    if (point.x)
        memcpy(point.x, candidate.end, model->n * sizeof *point.x);
    return (point.x && list_point(found, point, fmin(floor, usual_floor))) || fail_memory(error);
}

static bool is_worth_refining(const struct worker *worker, const struct hunt *hunt, size_t k)
{
    const struct fitting *fitting = worker->fitting;
    const struct model *model = &fitting->model;
    const double *end = hunt->kept[k].end;
    if (k == 0 || fitting->interrupted || END_FIELD(model, end, END_OUTCOME) == OUTCOME_RUNNING)
        return k == 0;
    if (hunt->placed.rows < dataset_rows(fitting->data, hunt->set))
        return k <= SAMPLED_RIVALS &&
               END_FIELD(model, end, END_SQUARES) <
                   CLOSE_RIVAL * END_FIELD(model, hunt->kept->end, END_SQUARES);
    return !fitting->data->is_batch && k < listed_minima(fitting->options) &&
           (fitting->options->top ||
            (double)k * RIVAL_STEPS * host_pass_seconds(fitting, hunt->set) < RIVALS_SECONDS);
}

/* A sample may hide what the guess points at, such as a narrow peak. */
static bool refine_guess(struct worker *worker, struct hunt *hunt, struct search_result *found,
                         struct error *error)
{
    const struct model *model = &worker->fitting->model;
    if (!hunt->guess || hunt->placed.rows == dataset_rows(worker->fitting->data, hunt->set) ||
        model->all_linear || !refinement_steps(worker, hunt->set, 1))
        return true;
    struct drawer drawer = { model, hunt->scales, hunt->placed.rows, 0 };
    complete_guess(&drawer, hunt->guess, hunt->guessed.end);
    hunt->guessed.hits = 1;
    return refine_end(worker, hunt, hunt->guessed, found, error);
}

static bool explain_undefined(struct worker *worker, size_t set, const double *x,
                              struct search_result *found, struct error *error)
{
    bool bad_weight = false;
    found->status = SEARCH_UNDEFINED;
    if (!find_undefined_row(worker, set, x, &found->cause, &bad_weight, error))
        return false;
    if (bad_weight && !worker->fitting->data->is_batch)
        *error = found->cause;
    return !bad_weight || worker->fitting->data->is_batch;
}

static bool take_best(struct worker *worker, struct hunt *hunt, struct search_result *found,
                      struct error *error)
{
    const struct model *model = &worker->fitting->model;
    if (found->points.count == 0) {
        struct drawer drawer = { model, hunt->scales, hunt->placed.rows, 0 };
        complete_guess(&drawer, hunt->count ? hunt->kept->end : hunt->guess, hunt->guessed.end);
        return explain_undefined(worker, hunt->set, hunt->guessed.end, found, error);
    }
    while (found->points.count > listed_minima(worker->fitting->options))
        free(found->points.items[--found->points.count].x);
    found->best = found->points.items[0];
    found->best.x = ALLOCATE(double, model->n);
    if (!found->best.x)
        return fail_memory(error);
    memcpy(found->best.x, found->points.items[0].x, model->n * sizeof(double));
    found->status = found->best.converged ? SEARCH_CONVERGED : SEARCH_NOT_CONVERGED;
    return true;
}

static bool search_by_kernel(struct worker *worker, size_t set, struct search_result *found,
                             struct error *error)
{
    struct party party;
    bool ok = party_make(&party, worker, effort_for_one_set(worker), 1) || fail_memory(error);
    if (ok)
        party_add(&party, set, guess_for(worker->fitting, set), NULL);
    struct hunt *hunt = party.hunts;
    ok = ok && party_run(&party, error);
    bool crowded = ok && is_crowded(hunt, &worker->fitting->model);
    bool refines[MOST_KEPT] = { false };
    for (size_t k = 0; ok && k < hunt->count; k++)
        refines[k] = is_worth_refining(worker, hunt, k);
    for (size_t k = 0; ok && k < hunt->count; k++)
        ok = !refines[k] || refine_end(worker, hunt, hunt->kept[k], found, error);
    double searched = least_value(found);
    ok = ok && refine_guess(worker, hunt, found, error) && take_best(worker, hunt, found, error);
    if (ok && crowded && found->best.x && found->best.value == searched)
        note_crowd(hunt->placed.rows, dataset_rows(worker->fitting->data, set), &found->advice);
    party_free(&party);
    return ok;
}

/* The best may have been mirrored, or have had only a rival's steps. */
static bool conclude(struct worker *worker, size_t set, struct search_result *found,
                     struct error *error)
{
    struct fitting *fitting = worker->fitting;
    struct found_point *best = &found->best;
    struct refinement task = { .set = set };
    if (fitting->general || !best->converged)
        task.max_steps = refinement_steps(worker, set, BEST_STEPS);
    if (!polish_fit(&worker->polisher, best->x, &task, error))
        return false;
    if (task.outcome == OUTCOME_UNDEFINED) {
        bool ok = explain_undefined(worker, set, best->x, found, error);
        free(best->x);
        best->x = NULL;
        return ok;
    }
    if (task.max_steps) {
        *best = (struct found_point){ best->x, task.value, .gradient_norm = task.gradient_norm,
                                      .hits = best->hits,
                                      .converged = task.outcome == OUTCOME_CONVERGED };
        found->status = best->converged ? SEARCH_CONVERGED : SEARCH_NOT_CONVERGED;
        if (found->points.count) {
            double *x = memcpy(found->points.items[0].x, best->x, fitting->model.n * sizeof *x);
            found->points.items[0] = *best;
            found->points.items[0].x = x;
        }
    }
    struct pins pins = { 0 };
    bool ok = find_pins(fitting->model.problem, best->x, &pins, error);
    if (ok)
        estimate_errors(&worker->estimate, &worker->polisher, best->x, pins);
    found->dimension = worker->estimate.flat_directions;
    free(pins.slopes);
    return ok;
}

bool fit_one_set(struct worker *worker, size_t set, struct search_result *found,
                 struct error *error)
{
    return choose_polisher(worker, set, error) &&
           (worker->fitting->general ? search_in_general : search_by_kernel)(worker, set, found,
                                                                             error) &&
           (!found->best.x || conclude(worker, set, found, error));
}
